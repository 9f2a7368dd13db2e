"""The C rule for placing values one after another."""

from collections.abc import Iterable


def align_up(offset: int, alignment: int) -> int:
    """The first multiple of the alignment at or after the offset. An alignment of 0 counts as 1."""
    padding = -offset % max(alignment, 1)
    return offset + padding


def place(values: Iterable[tuple[int, int]], base: int = 0) -> list[int]:
    """The offset of each (size, alignment). It is the address `base + offset` that is aligned."""
    offsets = []
    end = base
    for size, alignment in values:
        start = align_up(end, alignment)
        offsets.append(start - base)
        end = start + size
    return offsets
