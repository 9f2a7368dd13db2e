"""A 64-bit, little-endian host file as a loader leaves it: bytes by address, with their pointers filled in."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from struct import Struct
from typing import Any, NamedTuple

from kabi.formats import elf, pe
from kabi.formats.cursor import c_string, take, unpack_table
from kabi.formats.elf import Elf
from kabi.model.errors import Damaged, Unsupported

_POINTER = Struct("<Q")
POINTER_SIZE = _POINTER.size
_ADDRESS_MASK = (1 << 64) - 1
_DYNAMIC_ENTRY = Struct("<QQ")
_DT_RELA = 7
_DT_RELASZ = 8
# By machine, the relocation that writes an address within a linked file, and the one that writes a symbol's.
_RELATIVE = {elf.EM_X86_64: 8, elf.EM_AARCH64: 1027, elf.EM_RISCV: 3, elf.EM_PPC64: 22}
_ABSOLUTE = {elf.EM_X86_64: 1, elf.EM_AARCH64: 257, elf.EM_RISCV: 2, elf.EM_PPC64: 38}
_RELOCATION = Struct("<QQQ")
# An object's sections get made-up addresses, this far apart.
_SECTION_SPACING = 1 << 40
_LONGEST_SHARED_STRING = 40


class Area(NamedTuple):
    """A segment or a section at its address."""

    address: int
    # Where the file has its bytes.
    offset: int
    data: memoryview
    # Whether records with pointers can lie in it.
    has_pointers: bool


class Loaded:
    """The areas of one file. Every read is checked against the area that it starts in."""

    def __init__(self, areas: Iterable[Area]) -> None:
        self.areas = sorted((area for area in areas if area.data), key=lambda area: area.address)
        self._starts = [area.address for area in self.areas]
        self._ends = [area.address + len(area.data) for area in self.areas]
        # Thousands of images name the same few property sets.
        self._strings: dict[int, str] = {}

    def area_of(self, address: int, size: int, what: str) -> Area:
        """The area that holds all of a range."""
        index = bisect_right(self._starts, address) - 1
        if index >= 0 and size >= 0 and address + size <= self._ends[index]:
            return self.areas[index]
        raise Damaged(f"{what} runs from {address:#x} to {address + size:#x}, which is not in the file")

    def take(self, address: int, size: int, what: str) -> memoryview:
        base, _, data, _ = self.area_of(address, size, what)
        return data[address - base : address - base + size]

    def table(self, record: Struct, begin: int, end: int, what: str) -> Iterator[tuple[Any, ...]]:
        """The records between two pointers. An empty table may be two null pointers."""
        if begin == end:
            return iter(())
        return unpack_table(record, self.take(begin, end - begin, what), what)

    def string(self, address: int, what: str) -> str:
        string = self._strings.get(address)
        if string is None:
            area = self.area_of(address, 1, what)
            string = c_string(area.data, address - area.address, what)
            if len(string) <= _LONGEST_SHARED_STRING:
                self._strings[address] = string
        return string

    def offset_of(self, address: int) -> int | None:
        """Where the file has the byte at an address."""
        try:
            area = self.area_of(address, 1, "a byte")
        except Damaged:
            return None
        return area.offset + address - area.address

    def at_offset(self, offset: int, size: int, what: str) -> memoryview:
        """The loaded form of some of the file's bytes."""
        for area in self.areas:
            if area.offset <= offset < area.offset + len(area.data):
                return take(area.data, offset - area.offset, size, what)
        raise Damaged(f"{what} is not loaded with the file")


def of_elf(file: Elf) -> Loaded:
    """Only pointers into the file itself are filled in."""
    if not (file.wide and file.little_endian and file.machine in _RELATIVE):
        raise Unsupported(f"kabi does not follow pointers in {file.processor or 'such'} files")
    return _of_object(file) if file.type == elf.ET_REL else _of_linked(file)


def of_windows(data: memoryview, sections: list[pe.Section]) -> Loaded:
    """A linked file, whose pointers already hold for the address that it prefers."""
    if not pe.is_image(data):
        raise Unsupported("kabi does not follow pointers in Windows objects; give the linked file")
    return Loaded(
        Area(each.address, each.offset, data[each.offset :][: each.size], not each.executable) for each in sections
    )


def _of_linked(file: Elf) -> Loaded:
    segments = file.segments()
    # A program that is not position-independent has pointers among its constants too.
    is_fixed = file.type == elf.ET_EXEC
    # What a cut file still has can be read.
    areas = [
        Area(each.address, each.offset, file.data[each.offset :][: each.size], is_fixed or bool(each.flags & elf.PF_W))
        for each in segments
        if each.type == elf.PT_LOAD
    ]
    _check_apart(areas, file)
    tags: dict[int, int] = {}
    for segment in [each for each in segments if each.type == elf.PT_DYNAMIC][:1]:
        table = take(file.data, segment.offset, segment.size, "the dynamic table")
        tags = dict(unpack_table(_DYNAMIC_ENTRY, table, "the dynamic table"))
    stored = Loaded(areas)
    # lld leaves a pointer zero, and its value in the relocation. A packed relocation has its value in place.
    begin = tags.get(_DT_RELA, 0)
    relocations = stored.table(_RELOCATION, begin, begin + tags.get(_DT_RELASZ, 0), "the relocation table")
    return _relocated(stored, relocations, _RELATIVE[file.machine])


def _of_object(file: Elf) -> Loaded:
    areas = [
        Area(index * _SECTION_SPACING, each.offset, file.contents(each), not each.flags & elf.SHF_EXECINSTR)
        for index, each in enumerate(file.sections)
        if each.flags & elf.SHF_ALLOC
    ]
    _check_apart(areas, file)
    return _relocated(Loaded(areas), _object_relocations(file), _ABSOLUTE[file.machine])


def _object_relocations(file: Elf) -> Iterator[tuple[int, int, int]]:
    """The address, the type and the value of each relocation of data."""
    symbols = [
        section * _SECTION_SPACING + value
        for table in file.linking_tables()[:1]
        for _, _, _, section, value, _ in file.symbol_rows(table)
    ]
    tables = file.of_type(elf.SHT_RELA)
    if sum(table.size for table in tables) > len(file.data):
        raise Damaged("the relocation tables overlap")
    for table in tables:
        for each in file.relocations(table):
            if each.symbol < len(symbols):
                value = (symbols[each.symbol] + each.addend) & _ADDRESS_MASK
                yield table.info * _SECTION_SPACING + each.offset, each.type, value


def _check_apart(areas: list[Area], file: Elf) -> None:
    """Raises if areas share their bytes, each of which would be copied and searched."""
    if sum(len(area.data) for area in areas if area.has_pointers) > len(file.data):
        raise Damaged("the data of this ELF file overlaps itself")


def _relocated(stored: Loaded, relocations: Iterable[tuple[Any, ...]], kind: int) -> Loaded:
    """Writes the value of each relocation of one kind to its address, in a copy of that area."""
    areas = stored.areas
    starts = [area.address for area in areas]
    copies: dict[int, bytearray] = {}
    write = _POINTER.pack_into
    first, last, copy = 1, 0, bytearray()
    for address, its_kind, value in relocations:
        if its_kind != kind:
            continue
        # A library has a million, nearly all in one area.
        if not first <= address <= last:
            index = bisect_right(starts, address) - 1
            if index < 0 or not areas[index].has_pointers:
                continue
            if index not in copies:
                copies[index] = bytearray(areas[index].data)
            copy = copies[index]
            first = starts[index]
            last = first + len(copy) - POINTER_SIZE
        if address <= last:
            write(copy, address - first, value)
    return Loaded(
        area._replace(data=memoryview(copies[index])) if index in copies else area for index, area in enumerate(areas)
    )
