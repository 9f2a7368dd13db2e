"""A call's entries as the runtime walks them: those of a mapper stand in the place of the one that names it."""

from collections.abc import Sequence
from typing import NamedTuple

from kabi.abi.openmp.bits import IMPLICIT, LITERAL, MEMBER_OF_SHIFT, PRIVATE
from kabi.model.launch import Arg


class Entry(NamedTuple):
    """A host range and its map type. `place` is the index, in the call's own list, of the entry that it comes from."""

    place: int
    map_type: int
    base: int
    start: int
    size: int
    name: str | None = None
    # Whether it is the first that a mapper added.
    opens_mapper: bool = False
    # Whether no clause names it, or the variable whose mapper added it.
    is_implied: bool = False

    @property
    def is_member(self) -> bool:
        return bool(self.map_type >> MEMBER_OF_SHIFT)


def is_plain_value(map_type: int) -> bool:
    """A literal that is a member is none: it is a pointer that a lambda captured."""
    return bool(map_type & LITERAL) and not map_type >> MEMBER_OF_SHIFT


def entries_of(args: Sequence[Arg] | None, *, at_end: bool = False) -> tuple[Entry, ...] | None:
    """The entries in the order of a begin, without plain values. None if a fact that the table needs is unknown."""
    if args is None:
        return None
    entries: list[Entry] = []
    for place, arg in enumerate(args):
        if arg.map_type is None:
            return None
        if is_plain_value(arg.map_type):
            continue
        has_mapper = bool(arg.mapper or arg.added) and not arg.map_type & (LITERAL | PRIVATE)
        parts = _added(arg, at_end=at_end) if has_mapper else (arg,)
        if parts is None:
            return None
        is_implied = bool(arg.map_type & IMPLICIT)
        for number, part in enumerate(parts):
            if part.map_type is None or part.base is None or part.ptr is None or part.size is None:
                return None
            opens_mapper = has_mapper and number == 0
            name = part.name or arg.name
            entries.append(Entry(place, part.map_type, part.base, part.ptr, part.size, name, opens_mapper, is_implied))
    return tuple(entries)


def _added(arg: Arg, *, at_end: bool) -> Sequence[Arg] | None:
    if at_end and arg.added_at_end is not None:
        return arg.added_at_end
    return arg.added
