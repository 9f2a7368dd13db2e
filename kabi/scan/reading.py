"""Reads one image, as far as the question needs it."""

from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

from kabi import images
from kabi.model.binary import Binary, Image
from kabi.model.errors import Problem, collected, nested
from kabi.scan.debug import add_image_debug
from kabi.scan.node import FoundImage, Unread
from kabi.scan.question import Question, Seen

Digest = TypeVar("Digest")
# Gets an image, and its bytes if they were read. It may run in a worker, so its result is small.
Digester = Callable[[Image, memoryview | None], Digest]


class Digested(NamedTuple, Generic[Digest]):
    """What the caller's function made of an image."""

    digest: Digest


def read_image(
    found: FoundImage, question: Question, digest: Digester[Digest]
) -> Iterator[Binary | Unread | Problem | Seen | Digested[Digest]]:
    image = found.image
    faults: list[Problem] = []
    data = None
    if _needs_reading(image, question):
        with collected(faults):
            data = _read(found, question, faults)
    problems = [Problem(found.place.path, nested(image.where, fault.where), fault.message) for fault in faults]
    if found.whole_file:
        if problems and data is None:
            yield Unread(found.place, problems[0])
            return
        yield found.whole_file
    yield from problems
    seen = Seen()
    is_wanted = question.narrow_image(image, seen, is_damaged=bool(problems))
    if question.narrows:
        yield seen
    if is_wanted:
        yield Digested(digest(image, data))


def _needs_reading(image: Image, question: Question) -> bool:
    if not images.FORMATS[image.format].reader:
        return False
    # Only reading it tells what it is for.
    if not image.arch:
        return True
    wants_kernels = bool(question.kernel) or not question.targets_only
    return wants_kernels and question.wants(image.arch)


def _read(found: FoundImage, question: Question, faults: list[Problem]) -> memoryview:
    data = found.load()
    images.read(data, found.image, faults)
    if question.image_debug:
        add_image_debug(found.image, data)
    return data
