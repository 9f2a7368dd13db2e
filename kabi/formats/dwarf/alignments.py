"""The alignment of a type. DWARF records it only where the source states one; otherwise it follows from the members."""

from typing import NamedTuple

from kabi.formats.dwarf import codes
from kabi.formats.dwarf.units import Entry, Unit

_MAX_DEPTH = 64
_ADDRESSES = (codes.TAG_POINTER_TYPE, codes.TAG_REFERENCE_TYPE)
_NUMBERS = (codes.TAG_BASE_TYPE, codes.TAG_ENUMERATION_TYPE)
_MEMBERS = (codes.TAG_MEMBER, codes.TAG_INHERITANCE)


class Alignment(NamedTuple):
    """An upper bound, since nothing marks a packed struct. One that the source states is exact."""

    bytes: int
    is_stated: bool = False


class Alignments:
    """Works out each type's alignment once."""

    def __init__(self) -> None:
        self._known: dict[tuple[Unit, int], Alignment | None] = {}

    def of(self, entry: Entry | None, depth: int = 0) -> Alignment | None:
        """None if some part of the type is only declared, or is of a kind that kabi does not know."""
        if entry is None or depth >= _MAX_DEPTH:
            return None
        key = (entry.unit, entry.offset)
        if key not in self._known:
            # Set first, so that a type which holds itself is unknown.
            self._known[key] = None
            self._known[key] = self._work_out(entry, depth + 1)
        return self._known[key]

    def _work_out(self, entry: Entry, depth: int) -> Alignment | None:
        natural = self._natural(entry, depth)
        stated = entry.number(codes.AT_ALIGNMENT)
        if natural is None or not stated:
            return natural
        # An attribute that asks for less than the members need has no effect.
        return max(natural, Alignment(stated, is_stated=True))

    def _natural(self, entry: Entry, depth: int) -> Alignment | None:
        if entry.has(codes.AT_SIGNATURE):
            return self.of(entry.target(codes.AT_SIGNATURE), depth)
        if entry.tag in _ADDRESSES:
            return Alignment(entry.unit.encoding.address_size)
        if entry.tag in codes.STRUCT_TAGS:
            return self._of_members(entry, depth)
        if entry.tag in _NUMBERS or entry.has(codes.AT_GNU_VECTOR):
            size = entry.number(codes.AT_BYTE_SIZE)
            return Alignment(size) if size else None
        if entry.tag in (*codes.ALIAS_TAGS, *_MEMBERS, codes.TAG_ARRAY_TYPE):
            return self.of(entry.target(codes.AT_TYPE), depth)
        return None

    def _of_members(self, struct: Entry, depth: int) -> Alignment | None:
        if not struct.has(codes.AT_BYTE_SIZE):
            return None
        largest = 1
        for member in struct.children():
            is_static = member.has(codes.AT_DECLARATION)
            if member.tag not in _MEMBERS or is_static:
                continue
            alignment = self.of(member, depth)
            if alignment is None:
                return None
            largest = max(largest, alignment.bytes)
        # Packing overrides even what a member's type states.
        return Alignment(largest)
