"""What device code costs in bytes, and the result of `size`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from kabi.model.codec import OPTIONAL, PRIVATE
from kabi.model.errors import Problem

Grouping = Literal["target", "file", "kernel", "template"]
GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)


class Footprint(NamedTuple):
    """The bytes of one image."""

    stored: int
    # None where a container compresses it without saying to what length.
    unpacked: int | None
    # How much shorter its file would be without it, which takes in its header and its padding.
    freed: int
    # Whether `stored` is its share of a compressed stream that holds other images too.
    is_apportioned: bool = False


class Packing(NamedTuple):
    """How many stored bytes the compressed streams around some data spend on how many plain ones."""

    stored: int = 1
    plain: int = 1

    def of(self, size: int) -> int:
        """The stored bytes that fall to this many plain ones."""
        return size * self.stored // max(self.plain, 1)

    def around(self, stored: int, plain: int) -> "Packing":
        """The packing of what a further stream holds."""
        return Packing(self.stored * stored, self.plain * plain)

    def footprint(self, size: int, freed: int | None = None) -> Footprint:
        """That of an image which lies here as it is."""
        is_shared = self.stored not in (0, self.plain) and size != self.plain
        return Footprint(self.of(size), size, self.of(size if freed is None else freed), is_shared)


def apportioned(amount: int, weights: Sequence[int]) -> list[int]:
    """Whole numbers in proportion to the weights, which add up to the amount unless all weights are 0."""
    whole = sum(weights) or 1
    shares = []
    running = 0
    given = 0
    for weight in weights:
        running += weight
        due = amount * running // whole
        shares.append(due - given)
        given = due
    return shares


@dataclass(slots=True, frozen=True)
class SizeRow:
    """The bytes of one target, file, kernel or template. None is a figure that was not read, or cannot be."""

    name: str
    stored: int
    unpacked: int | None
    # How many distinct kernels the bytes are of.
    kernels: int | None
    # Whether some of `stored` is a share of a compressed stream, by unpacked size.
    apportioned: bool = False
    # Whether it gathers what belongs to no other row. Its name is then in parentheses.
    rest: bool = False
    symbol: str | None = field(default=None, metadata=OPTIONAL)
    saved: int | None = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True)
class Size:
    """The result of `size`. The `stored` of its rows add up to its own, and so do their `saved`."""

    by: Grouping
    # The bytes of the input's files. For a package, those of the files in it.
    total: int
    # Those of them that are device code, with its containers.
    stored: int
    rows: list[SizeRow]
    problems: list[Problem] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    # The input's bytes on disk, if a package makes them differ from `total`.
    packed: int | None = field(default=None, metadata=OPTIONAL)
    # Under `keep`: the bytes that a build for those GPUs alone would lack, its options, and the GPUs' faults.
    saved: int | None = field(default=None, metadata=OPTIONAL)
    build_with: list[str] | None = field(default=None, metadata=OPTIONAL)
    warnings: list[str] | None = field(default=None, metadata=OPTIONAL)
    error: Problem | None = field(default=None, metadata=OPTIONAL)
    # The GPUs of `keep`, as they were typed.
    gpus: list[str] = field(default_factory=list, metadata=PRIVATE, repr=False)
