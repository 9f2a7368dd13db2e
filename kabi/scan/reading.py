"""Reads one image, as far as the question needs it."""

from collections.abc import Callable, Iterator

from kabi import images
from kabi.abi.vendors import registry
from kabi.model.binary import Image
from kabi.model.errors import Problem, collected
from kabi.scan.debug import ImageDebug
from kabi.scan.events import Begun, Digest, Digested, Event, Unread
from kabi.scan.node import FoundImage
from kabi.scan.question import Question, Seen

# Gets an image, and its bytes if they were read. It may run in a worker, so its result is small.
Digester = Callable[[Image, memoryview | None], Digest]


def read_image(found: FoundImage, question: Question, digest: Digester[object], debug: ImageDebug) -> Iterator[Event]:
    image = found.image
    faults: list[Problem] = []
    data = None
    if _needs_reading(image, question):
        with collected(faults):
            data = _read(found, faults)
            debug.add(image, data)
            if question.code_for:
                _add_code_facts(image, data, question)
    problems = [fault.at(image.where, found.place.path) for fault in faults]
    if found.whole_file:
        if problems and data is None:
            yield Unread(found.place, problems[0])
            return
        yield Begun(found.place, found.whole_file)
    yield from problems
    is_wanted = True
    if question.narrows:
        seen = Seen()
        is_wanted = question.narrow_image(image, seen, is_damaged=bool(problems))
        yield seen
    if question.sizes and image.footprint is None:
        from kabi.model.sizes import Packing

        image.footprint = Packing().footprint(found.size)
    if question.targets_only:
        image.kernels = None
    if is_wanted and debug.serves_host:
        yield debug.mentioned_by(image)
    if is_wanted:
        yield Digested(digest(image, data))


def _needs_reading(image: Image, question: Question) -> bool:
    if not images.FORMATS[image.format].reader:
        return False
    # Only reading it tells what it is for, unless it is SYCL's SPIR-V, which is for any GPU.
    if not image.arch and not (image.is_sycl and image.format == "spirv"):
        return True
    wants_kernels = bool(question.kernel) or not question.targets_only
    return wants_kernels and question.wants(image)


def _read(found: FoundImage, faults: list[Problem]) -> memoryview:
    data = found.load()
    if found.read:
        found.read(found.image, faults)
    else:
        images.read(data, found.image, faults)
    if found.properties:
        from kabi.images import sycl

        # Damage to these leaves the kernels, without the facts that they would add.
        with collected(faults):
            sycl.apply(found.properties(), found.image)
    return data


def _add_code_facts(image: Image, data: memoryview, question: Question) -> None:
    if any(registry.may_run(image, gpu) for gpu in question.code_for):
        from kabi.images.code import code_facts

        image.code = code_facts(data, image)
