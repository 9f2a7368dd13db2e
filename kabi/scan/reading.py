"""Reads the images of one part, as far as the question needs them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from kabi import images
from kabi.model.binary import Image
from kabi.model.errors import KabiError, Problem, collected, nested
from kabi.scan.debug import read_debug
from kabi.scan.parts import LEFT_UNREAD, MOST_TOO_DEEP, Part, Reference, count_too_deep
from kabi.scan.question import Passed, Question

Digest = TypeVar("Digest")
# Gets an image, and its bytes if they were read. It may run in a worker, so its result is small.
Digester = Callable[[Image, memoryview | None], Digest]


@dataclass
class Reading(Generic[Digest]):
    """What one part gave."""

    digests: list[Digest] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    passed: Passed = field(default_factory=Passed)
    too_deep: int = 0
    # Why an image could not be read at all.
    failure: Problem | None = None


def read_part(part: Part, path: str, question: Question, digest: Digester[Digest], into: Reading[Digest]) -> None:
    with collected(into.problems, part.where, path):
        for item in part.open():
            if into.too_deep > MOST_TOO_DEEP:
                raise KabiError(LEFT_UNREAD)
            if isinstance(item, Part):
                read_part(item, path, question, digest, into)
                into.too_deep += count_too_deep(into.problems[-1:])
                continue
            problems: list[Problem] = []
            data = _read_image(item, question, problems)
            if problems:
                into.problems += [Problem(path, nested(item.image.where, p.where), p.message) for p in problems]
                into.failure = problems[0] if data is None else into.failure
            if question.narrow_image(item.image, into.passed, is_damaged=bool(problems)):
                into.digests.append(digest(item.image, data))


def _read_image(reference: Reference, question: Question, problems: list[Problem]) -> memoryview | None:
    image, names_only = reference.image, question.targets_only and not question.kernel
    if not images.FORMATS[image.format].reader or (image.arch and (names_only or not question.wants(image.arch))):
        return None
    with collected(problems):
        data = reference.load()
        images.read(data, image, problems)
        if question.image_debug and image.format in ("cubin", "amdgpu-elf"):
            with suppress(KabiError):
                image.debug = read_debug(data)
        return data
    return None
