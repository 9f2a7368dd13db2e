"""References to device images. Finding them reads only headers; nothing is decompressed until it is loaded."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from kabi.formats.cursor import at
from kabi.model.binary import Binary, Image
from kabi.model.errors import KabiError, Problem, nested
from kabi.model.limits import MAX_CONTAINER_DEPTH

TOO_DEEP = f"containers are nested more than {MAX_CONTAINER_DEPTH} deep, which is kabi's limit"
# Copies at every level would make millions of such refusals, so an inner container is left after this many.
MOST_TOO_DEEP = 8
LEFT_UNREAD = f"the rest was not read: {TOO_DEEP}"


def count_too_deep(problems: Iterable[Problem]) -> int:
    return sum(problem.message == TOO_DEEP for problem in problems)


class Reference(NamedTuple):
    """An image as its container describes it, and the way to its bytes."""

    image: Image
    load: Callable[[], memoryview]


@dataclass(frozen=True)
class Part:
    """A piece of work. Opening it gives references, or raises where the container was damaged."""

    where: str | None
    size: int
    open: Callable[[], Iterable["Reference | Part"]]
    # Whether its container names its target, so that listing it takes no reading.
    is_described: bool = False
    unit: int = 0


@dataclass
class Opened:
    binary: Binary
    parts: list[Part] = field(default_factory=list)
    units: Iterator[int] = field(default_factory=count)
    # Whether the file is one image, and so cannot be read at all if that is damaged.
    is_bare: bool = False


@dataclass(frozen=True)
class Place:
    """Where some bytes lie, and what their surroundings say about them."""

    section: str | None = None
    offset: int = 0
    unit: int = 0
    relocatable: bool | None = None
    depth: int = 0

    @property
    def where(self) -> str | None:
        return nested(self.section, at(self.offset))

    def after(self, offset: int, unit: int | None = None) -> "Place":
        unit = self.unit if unit is None else unit
        return Place(self.section, self.offset + offset, unit, self.relocatable, self.depth)

    def inside(self, what: str) -> "Place":
        return Place(nested(self.where, what), 0, self.unit, self.relocatable, self.depth + 1)


def damaged(error: KabiError, where: str | None) -> Part:
    def fail() -> Iterable[Reference]:
        raise KabiError(error.problem.message)

    return Part(where, 0, fail)
