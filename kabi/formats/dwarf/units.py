"""Units and their entries. An attribute is decoded only when it is asked for."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kabi.formats.cursor import at, take, text
from kabi.formats.dwarf import codes, forms
from kabi.formats.dwarf.abbreviations import Abbreviation, read_table
from kabi.formats.dwarf.forms import LEB128_MORE, Encoding, Meaning, leb128, span
from kabi.formats.dwarf.sections import Sections
from kabi.model.errors import Damaged, Elsewhere, Unsupported

_VERSIONS = range(2, 6)
# In place of a unit's length, this says that its offsets have 64 bits.
_DWARF64 = 0xFFFFFFFF
_SIGNATURE_SIZE = 8
IN_SUPPLEMENT = "part of it is in a supplementary file, as dwz leaves it"
# The entries that can be found by name, those whose names qualify others, and parameters.
_OUTLINED = codes.STRUCT_TAGS | {
    codes.TAG_SUBPROGRAM,
    codes.TAG_NAMESPACE,
    codes.TAG_TYPEDEF,
    codes.TAG_ENUMERATION_TYPE,
    codes.TAG_FORMAL_PARAMETER,
}


class Dwarf:
    """The units of one file."""

    def __init__(self, sections: Sections) -> None:
        self.sections = sections
        self.strings = sections.first("str")
        self.string_offsets = sections.first("str_offsets")
        self.units: list[Unit] = []
        # For each signature, its type unit and the offset of the type.
        self.types: dict[int, tuple[Unit, int]] = {}
        self._tables: dict[tuple[int, Encoding], dict[int, Abbreviation]] = {}
        for name in ("info", "types"):
            for data in sections.contents[name]:
                self._add_units(data, are_types=name == "types")

    def table(self, offset: int, encoding: Encoding) -> dict[int, Abbreviation]:
        """A table of abbreviations, which several units may share."""
        if (offset, encoding) not in self._tables:
            self._tables[offset, encoding] = read_table(self.sections.first("abbrev"), offset, encoding)
        return self._tables[offset, encoding]

    def _add_units(self, data: bytes, *, are_types: bool) -> None:
        neighbours: list[Unit] = []
        offset = 0
        while offset < len(data):
            unit = Unit(self, data, offset, neighbours, is_type=are_types)
            neighbours.append(unit)
            offset = unit.end
        self.units += neighbours


class Unit:
    def __init__(self, dwarf: Dwarf, data: bytes, start: int, neighbours: list["Unit"], *, is_type: bool) -> None:
        self.dwarf = dwarf
        self.data = data
        self.start = start
        # The units of the same section, in order.
        self.neighbours = neighbours
        self.first_entry = start
        self._split_id: int | None = None

        offset_size = 4
        length = self._header_field(offset_size)
        if length == _DWARF64:
            offset_size = 8
            length = self._header_field(offset_size)
        take(memoryview(data), self.first_entry, length, "a unit")
        self.end = self.first_entry + length
        version = self._header_field(2)
        if version not in _VERSIONS:
            raise Unsupported(f"a unit has version {version}, and kabi reads 2 to 5", at(start))
        if version == 5:
            kind = self._header_field(1)
            address_size = self._header_field(1)
            self._table_offset = self._header_field(offset_size)
        else:
            kind = codes.UT_TYPE if is_type else codes.UT_COMPILE
            self._table_offset = self._header_field(offset_size)
            address_size = self._header_field(1)
        self.encoding = Encoding(version, offset_size, address_size, dwarf.sections.order)
        if kind in (codes.UT_TYPE, codes.UT_SPLIT_TYPE):
            signature = self._header_field(_SIGNATURE_SIZE)
            dwarf.types[signature] = (self, start + self._header_field(offset_size))
        elif kind in (codes.UT_SKELETON, codes.UT_SPLIT_COMPILE):
            self._split_id = self._header_field(_SIGNATURE_SIZE)
        if self.first_entry > self.end:
            raise Damaged("a unit is shorter than its header", at(start))

    def _header_field(self, size: int) -> int:
        field = take(memoryview(self.data), self.first_entry, size, "a unit's header")
        self.first_entry += size
        return int.from_bytes(field, self.dwarf.sections.order)

    @cached_property
    def _table(self) -> dict[int, Abbreviation]:
        return self.dwarf.table(self._table_offset, self.encoding)

    @cached_property
    def _string_base(self) -> int:
        if self.dwarf.sections.is_split and self.encoding.version == 5:
            # No attribute says so: the offsets follow their table's header, which is as long as two of them.
            return 2 * self.encoding.offset_size
        return self.root.number(codes.AT_STR_OFFSETS_BASE) or 0

    @property
    def root(self) -> "Entry":
        return self.entry(self.first_entry)

    @property
    def split_id(self) -> int | None:
        """The number that a skeleton shares with its unit in a .dwo file."""
        return self.root.number(codes.AT_GNU_DWO_ID) if self._split_id is None else self._split_id

    def entry(self, offset: int) -> "Entry":
        if not self.first_entry <= offset < self.end:
            raise Damaged("a reference leads out of its unit", at(offset))
        code, values = leb128(self.data, offset)
        if code not in self._table:
            raise _no_abbreviation(code, offset)
        return Entry(self, offset, values, self._table[code])

    @cached_property
    def outline(self) -> dict[int, dict[int, int]]:
        """By tag, the offset of each entry that a search may want, and that of its parent.

        This loop is all that most entries cost, so it calls as little as it can.
        """
        data = self.data
        end = self.end
        encoding = self.encoding
        outline: dict[int, dict[int, int]] = {tag: {} for tag in _OUTLINED}
        steps = {
            code: (each.size, each.widths, each.has_children, outline.get(each.tag))
            for code, each in self._table.items()
        }
        offset = self.first_entry
        parents = [offset]
        while offset < end:
            start = offset
            code = data[offset]
            offset += 1
            if not code:
                # Zeros may also pad the unit.
                if len(parents) > 1:
                    parents.pop()
                continue
            if code >= LEB128_MORE:
                code, offset = leb128(data, start)
            if code not in steps:
                raise _no_abbreviation(code, start)
            size, widths, has_children, found = steps[code]
            if size is not None:
                offset += size
            else:
                for width in widths:
                    if width >= 0:
                        offset += width
                    elif width == forms.LEB128 and offset < end and data[offset] < LEB128_MORE:
                        offset += 1
                    else:
                        _, offset = span(data, offset, width, encoding)
            if found is not None:
                found[start] = parents[-1]
            if has_children:
                parents.append(start)
        if offset > end:
            raise Damaged("an entry runs past the end of its unit", at(end))
        return outline

    def entries(self, *tags: int) -> Iterator["Entry"]:
        """The entries of the outline that have one of the tags."""
        for tag in tags:
            yield from map(self.entry, self.outline[tag])

    @cached_property
    def parameters(self) -> dict[int, list[int]]:
        """The offsets of each function's parameters, by that of the function. This spares a walk through its body."""
        parameters: dict[int, list[int]] = {}
        for offset, parent in self.outline[codes.TAG_FORMAL_PARAMETER].items():
            parameters.setdefault(parent, []).append(offset)
        return parameters

    def forget_outline(self) -> None:
        """Frees the outline, since those of a large library would fill the memory."""
        self.__dict__.pop("outline", None)
        self.__dict__.pop("parameters", None)

    def indexed_string_offset(self, index: int) -> int:
        size = self.encoding.offset_size
        start = self._string_base + index * size
        field = self.dwarf.string_offsets[start : start + size]
        if len(field) != size:
            raise Damaged(f"string {index} is not in the table of string offsets")
        return int.from_bytes(field, self.encoding.order)


def _no_abbreviation(code: int, offset: int) -> Damaged:
    return Damaged(f"an entry has abbreviation {code}, which its table lacks", at(offset))


class Entry(NamedTuple):
    unit: Unit
    offset: int
    # Where its attributes' values start.
    values: int
    abbreviation: Abbreviation

    @property
    def tag(self) -> int:
        return self.abbreviation.tag

    def has(self, attribute: int) -> bool:
        return attribute in self.abbreviation.attributes

    def value(self, name: int) -> tuple[Meaning, int | bytes] | None:
        """An attribute as it is stored; None if the entry lacks it."""
        attribute = self.abbreviation.attributes.get(name)
        if attribute is None:
            return None
        if attribute.constant is not None:
            return Meaning.NUMBER, attribute.constant
        data = self.unit.data
        encoding = self.unit.encoding
        form = attribute.form
        offset = self._after(attribute.after)
        if form.width == forms.INDIRECT:
            form, offset = forms.indirect_form(data, offset, encoding)
        start, end = span(data, offset, form.width, encoding)
        if end > self.unit.end:
            raise Damaged("an entry runs past the end of its unit", at(self.offset))
        if form.width >= 0:
            return form.meaning, int.from_bytes(data[start:end], encoding.order)
        if form.width in (forms.LEB128, forms.SIGNED_LEB128):
            return form.meaning, leb128(data, start, signed=form.width == forms.SIGNED_LEB128)[0]
        return form.meaning, data[start:end]

    def _after(self, widths: tuple[int, ...]) -> int:
        offset = self.values
        for width in widths:
            if width >= 0:
                offset += width
            else:
                _, offset = span(self.unit.data, offset, width, self.unit.encoding)
        return offset

    def number(self, name: int) -> int | None:
        """An attribute's value, if it is a constant."""
        match self.value(name):
            case Meaning.NUMBER, int(number):
                return number
        return None

    def string(self, name: int) -> str | None:
        """An attribute's value, if it is text."""
        dwarf = self.unit.dwarf
        match self.value(name):
            case Meaning.STRING_INDEX, int(index):
                return _string_at(dwarf.strings, self.unit.indexed_string_offset(index))
            case Meaning.STRING_OFFSET, int(offset):
                return _string_at(dwarf.strings, offset)
            case Meaning.STRING, bytes(terminated):
                return text(terminated[:-1])
            case Meaning.LINE_STRING_OFFSET, int(offset):
                return _string_at(dwarf.sections.first("line_str"), offset)
            case Meaning.SUPPLEMENT, _:
                raise Elsewhere(IN_SUPPLEMENT)
        return None

    def target(self, name: int) -> "Entry | None":
        """The entry that an attribute refers to."""
        unit = self.unit
        match self.value(name):
            case Meaning.UNIT_REFERENCE, int(offset):
                return unit.entry(unit.start + offset)
            case Meaning.SECTION_REFERENCE, int(offset):
                index = bisect_right(unit.neighbours, offset, key=lambda each: each.start) - 1
                return unit.neighbours[index].entry(offset)
            case Meaning.TYPE_SIGNATURE, int(signature):
                if signature not in unit.dwarf.types:
                    raise Elsewhere(f"the type unit with signature {signature:#x} is not in this file")
                unit, offset = unit.dwarf.types[signature]
                return unit.entry(offset)
            case Meaning.SUPPLEMENT, _:
                raise Elsewhere(IN_SUPPLEMENT)
        return None

    def parent(self) -> "Entry | None":
        """The entry around one that is in its unit's outline."""
        offset = self.unit.outline[self.tag].get(self.offset, self.offset)
        return None if offset == self.offset else self.unit.entry(offset)

    def children(self) -> Iterator["Entry"]:
        unit = self.unit
        depth = int(self.abbreviation.has_children)
        offset = self._after(self.abbreviation.widths)
        while depth and offset < unit.end:
            if not unit.data[offset]:
                depth -= 1
                offset += 1
                continue
            entry = unit.entry(offset)
            if depth == 1:
                yield entry
            depth += entry.abbreviation.has_children
            offset = entry._after(entry.abbreviation.widths)


def _string_at(data: bytes, offset: int) -> str:
    return text(data[offset : forms.string_end(data, offset)])
