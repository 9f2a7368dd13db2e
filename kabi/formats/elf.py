"""ELF headers, sections, symbols, relocations and notes, over borrowed bytes."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import compress, repeat
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import c_string, take, text, unpack, unpack_table
from kabi.model.errors import Damaged

MAGIC = b"\x7fELF"

ELFCLASS32 = 1
ELFCLASS64 = 2
ELFDATA2LSB = 1
ELFDATA2MSB = 2

ET_REL = 1
ET_EXEC = 2
ET_DYN = 3

EM_386 = 3
EM_PPC64 = 21
EM_S390 = 22
EM_ARM = 40
EM_X86_64 = 62
EM_AARCH64 = 183
EM_CUDA = 190
EM_INTELGT = 205
EM_AMDGPU = 224
EM_RISCV = 243
MACHINES = {
    EM_386: "i386",
    EM_PPC64: "ppc64",
    EM_S390: "s390x",
    EM_ARM: "arm",
    EM_X86_64: "x86_64",
    EM_AARCH64: "aarch64",
    EM_RISCV: "riscv",
}

PT_LOAD = 1
PT_DYNAMIC = 2
PT_NOTE = 4

PF_W = 0x2

SHT_PROGBITS = 1
SHT_SYMTAB = 2
SHT_RELA = 4
SHT_DYNAMIC = 6
SHT_NOTE = 7
SHT_NOBITS = 8
SHT_DYNSYM = 11
SHT_SYMTAB_SHNDX = 18

SHF_WRITE = 0x1
SHF_ALLOC = 0x2
SHF_EXECINSTR = 0x4
SHF_TLS = 0x400

SHN_UNDEF = 0
SHN_LORESERVE = 0xFF00
SHN_XINDEX = 0xFFFF

STB_LOCAL = 0
STB_GLOBAL = 1
STB_WEAK = 2

STT_OBJECT = 1
STT_FUNC = 2

DT_NEEDED = 1
DT_SONAME = 14
DT_RPATH = 15
DT_RUNPATH = 29
_DYNAMIC_TAGS = {"needed": DT_NEEDED, "soname": DT_SONAME, "rpath": DT_RPATH, "runpath": DT_RUNPATH}

# e_ident: the class, the byte order, the OS ABI and its version.
_IDENTIFICATION = Struct("4xBBxBB7x")
# Where a row of the section table has its 32-bit sh_type, in either class.
_SECTION_TYPE_OFFSET = 4
# The place of st_other among the fields of `symbol_rows`, and among the bytes of a 64-bit symbol.
_OTHER_FIELD = 2
_WIDE_OTHER_OFFSET = 5
_BYTE_MASK = 0xFF
_BINDING_SHIFT = 4
_TYPE_MASK = 0xF


def symbol_binding(info: int) -> int:
    """The STB_ value in a symbol's st_info."""
    return info >> _BINDING_SHIFT


def symbol_type(info: int) -> int:
    """The STT_ value in a symbol's st_info."""
    return info & _TYPE_MASK


class Section(NamedTuple):
    name_offset: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class Segment(NamedTuple):
    type: int
    flags: int
    offset: int
    address: int
    # In the file, not in memory.
    size: int
    alignment: int


class Symbol(NamedTuple):
    name: str
    type: int
    section: int
    value: int
    size: int


class Relocation(NamedTuple):
    offset: int
    type: int
    symbol: int
    addend: int


class Note(NamedTuple):
    owner: bytes
    type: int
    data: memoryview


class _Header(NamedTuple):
    type: int
    machine: int
    version: int
    entry_point: int
    segment_table: int
    section_table: int
    flags: int
    header_size: int
    segment_entry_size: int
    segment_count: int
    section_entry_size: int
    section_count: int
    names_index: int


class _Records(NamedTuple):
    """How each record is laid out in files of one class and byte order."""

    header: Struct
    section: Struct
    segment: Struct
    symbol: Struct
    relocation: Struct
    dynamic: Struct
    word: Struct
    note: Struct


@cache
def _records(*, wide: bool, little_endian: bool) -> _Records:
    order = "<" if little_endian else ">"

    def record(elf32: str, elf64: str) -> Struct:
        return Struct(order + (elf64 if wide else elf32))

    return _Records(
        header=record("16xHHIIIIIHHHHHH", "16xHHIQQQIHHHHHH"),
        section=record("IIIIIIIIII", "IIQQQQIIQQ"),
        segment=record("III4xI4xII", "IIQQ8xQ8xQ"),
        symbol=record("IIIBBH", "IBBHQQ"),
        relocation=record("IIi", "QQq"),
        dynamic=record("iI", "qQ"),
        word=Struct(order + "I"),
        note=Struct(order + "III"),
    )


class Elf:
    """One ELF file. Only the header is read at once, and the section table is checked to be there."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        identification: tuple[int, ...] = unpack(_IDENTIFICATION, data, 0, "the ELF header")
        word_class, encoding, self.os_abi, self.abi_version = identification
        if word_class not in (ELFCLASS32, ELFCLASS64) or encoding not in (ELFDATA2LSB, ELFDATA2MSB):
            raise Damaged(f"the ELF header has class {word_class} and encoding {encoding}; each must be 1 or 2")
        self.wide = word_class == ELFCLASS64
        self.little_endian = encoding == ELFDATA2LSB
        self._records = _records(wide=self.wide, little_endian=self.little_endian)

        self._header = _Header._make(unpack(self._records.header, data, 0, "the ELF header"))
        self.type = self._header.type
        self.machine = self._header.machine
        self.version = self._header.version
        self.flags = self._header.flags

        # A cubin has several sections for each kernel. Unpacking only the rows that are asked for saves two thirds.
        self._section_table = bytes(self._find_section_table()) if self._header.section_table else b""
        self._section_count = len(self._section_table) // self._records.section.size

    def _find_section_table(self) -> memoryview:
        header = self._header
        record = self._records.section
        if header.section_entry_size != record.size:
            raise Damaged(f"e_shentsize is {header.section_entry_size}, not {record.size}")
        count = header.section_count
        if count == 0 or header.names_index == SHN_XINDEX:
            # Numbers too large for the header are kept in the first section.
            first = Section._make(unpack(record, self.data, header.section_table, "the section table"))
            count = count or first.size
        return take(self.data, header.section_table, count * record.size, "the section table")

    @cached_property
    def sections(self) -> list[Section]:
        """Every row of the section table."""
        return _as_sections(self._records.section.iter_unpack(self._section_table))

    def segments(self) -> list[Segment]:
        """The rows of the program header table."""
        header = self._header
        record = self._records.segment
        if not header.segment_count:
            return []
        if header.segment_entry_size != record.size:
            raise Damaged(f"e_phentsize is {header.segment_entry_size}, not {record.size}")
        table = take(self.data, header.segment_table, header.segment_count * record.size, "the segment table")
        rows = record.iter_unpack(table)
        if self.wide:
            return list(map(Segment._make, rows))
        return [
            Segment(type, flags, offset, address, size, align) for type, offset, address, size, flags, align in rows
        ]

    @property
    def processor(self) -> str | None:
        """The host processor as a triple names it, or None for any other machine."""
        if self.machine == EM_RISCV:
            return "riscv64" if self.wide else "riscv32"
        if self.machine == EM_PPC64 and self.little_endian:
            return "ppc64le"
        return MACHINES.get(self.machine)

    @property
    def size(self) -> int:
        """How many bytes the file takes, for one that lies inside other data."""
        header = self._header
        section_table_end = header.section_table + header.section_entry_size * len(self.sections)
        segment_table_end = header.segment_table + header.segment_entry_size * header.segment_count
        if self.sections:
            ends = [section.offset + section.size for section in self.sections if section.type != SHT_NOBITS]
        else:
            ends = [segment.offset + segment.size for segment in self.segments()]
        return max(self._records.header.size, section_table_end, segment_table_end, *ends)

    def section(self, index: int, what: str) -> Section:
        """The section at an index that the file gave. `what` names it if there is none."""
        if index >= self._section_count:
            raise Damaged(f"{what} is section {index}, but there are only {self._section_count}")
        record = self._records.section
        return Section._make(record.unpack_from(self._section_table, index * record.size))

    @property
    def name_table(self) -> memoryview:
        """The string table that holds the names of the sections."""
        if not self._section_count:
            return self.data[:0]
        index = self._header.names_index
        if index == SHN_XINDEX:
            index = self.sections[0].link
        return self.contents(self.section(index, "the table of section names"))

    @cached_property
    def names(self) -> list[str]:
        """The name of each section."""
        table = self.name_table
        return [c_string(table, section.name_offset, "a section's name") for section in self.sections]

    def named(self, *names: str) -> list[Section]:
        """The sections that have one of the names."""
        return [section for section, name in zip(self.sections, self.names, strict=True) if name in names]

    def of_type(self, kind: int) -> list[Section]:
        """The sections of one SHT_ type."""
        return [section for section in _as_sections(self._rows_like(kind)) if section.type == kind]

    def contents_by_info(self, kind: int) -> dict[int, memoryview]:
        """The bytes of the sections of one SHT_ type, by their sh_info. A cubin has thousands."""
        return {
            info: take(self.data, offset, size, "a section")
            for _, type, _, _, offset, size, _, info, _, _ in self._rows_like(kind)
            if type == kind
        }

    def _rows_like(self, kind: int) -> Iterator[tuple[int, ...]]:
        """The rows of the section table whose type has the same low byte as this one."""
        record = self._records.section
        low_byte = _SECTION_TYPE_OFFSET + (0 if self.little_endian else self._records.word.size - 1)
        offsets = _rows_where(self._section_table, record.size, low_byte, _equal_to(kind & _BYTE_MASK))
        return map(record.unpack_from, repeat(self._section_table), offsets)

    def linking_tables(self) -> list[Section]:
        """The symbol tables through which the file imports and exports."""
        return self.of_type(SHT_SYMTAB if self.type == ET_REL else SHT_DYNSYM)

    def contents(self, section: Section) -> memoryview:
        """The bytes that the file holds for a section."""
        if section.type == SHT_NOBITS:
            return self.data[:0]
        return take(self.data, section.offset, section.size, "a section")

    def symbol_rows(self, table: Section) -> list[tuple[int, int, int, int, int, int]]:
        """Each symbol's name offset, st_info, st_other, section, value and size.

        Bare tuples spare a caller that wants few of the symbols a record and a decoded name for each of the others.
        """
        rows = unpack_table(self._records.symbol, self.contents(table), "the symbol table")
        if self.wide:
            ordered = list(rows)
        else:
            ordered = [(name, info, other, section, value, size) for name, value, size, info, other, section in rows]
        if self._section_count < SHN_LORESERVE:
            return ordered
        # Section numbers too large for a symbol are kept in a table beside the symbols.
        for extension in self.of_type(SHT_SYMTAB_SHNDX):
            indices = unpack_table(self._records.word, self.contents(extension), "the section index table")
            if self.section(extension.link, "an index table's symbols") == table:
                pairs = zip(ordered, indices, strict=False)
                ordered = [
                    (name, info, other, large_section or section, value, size)
                    for (name, info, other, section, value, size), (large_section,) in pairs
                ]
        return ordered

    def marked_symbol_rows(self, table: Section, mark: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """The index and the row of each symbol that has a bit of `mark` in its st_other."""
        record = self._records.symbol
        data = bytes(self.contents(table))
        is_usual = self.wide and self._section_count < SHN_LORESERVE and not len(data) % record.size
        if not is_usual:
            return ((index, row) for index, row in enumerate(self.symbol_rows(table)) if row[_OTHER_FIELD] & mark)
        # Four of a cubin's five symbols are not marked, and are never unpacked.
        offsets = _rows_where(data, record.size, _WIDE_OTHER_OFFSET, _having_bits(mark))
        return ((offset // record.size, record.unpack_from(data, offset)) for offset in offsets)

    def strings(self, table: Section) -> memoryview:
        """The string table that a symbol table or the dynamic table refers to."""
        return self.contents(self.section(table.link, "a string table"))

    def symbols(self, table: Section) -> list[Symbol]:
        """Every symbol of one table, with its name."""
        strings = self.strings(table)
        # The mask stands in for symbol_type, to save a call for each symbol.
        return [
            Symbol(c_string(strings, name, "a symbol's name"), info & _TYPE_MASK, section, value, size)
            for name, info, _, section, value, size in self.symbol_rows(table)
        ]

    @cached_property
    def defined_symbols(self) -> dict[str, Symbol]:
        """The symbols that the file defines, by name, from both tables: stripping leaves only the dynamic one."""
        defined = {}
        for table in self.of_type(SHT_DYNSYM) + self.of_type(SHT_SYMTAB):
            for symbol in self.symbols(table):
                if symbol.section != SHN_UNDEF:
                    defined[symbol.name] = symbol
        return defined

    def relocations(self, section: Section) -> Iterator[Relocation]:
        """The entries of an SHT_RELA section."""
        # r_info holds the symbol's index above the type.
        type_bits = 32 if self.wide else 8
        type_mask = (1 << type_bits) - 1
        rows = unpack_table(self._records.relocation, self.contents(section), "a relocation table")
        return (Relocation(offset, info & type_mask, info >> type_bits, addend) for offset, info, addend in rows)

    def relocated_symbols(self, section: Section) -> set[int]:
        """The symbols of an SHT_RELA section's entries, without a record for each of up to a million."""
        type_bits = 32 if self.wide else 8
        rows = unpack_table(self._records.relocation, self.contents(section), "a relocation table")
        return {info >> type_bits for _, info, _ in rows}

    def notes(self) -> Iterator[Note]:
        """The notes of every SHT_NOTE section or, in a file without sections, of every PT_NOTE segment."""
        for section in self.of_type(SHT_NOTE):
            yield from self.notes_of(section)
        if self._section_count:
            return
        for segment in self.segments():
            if segment.type == PT_NOTE:
                data = take(self.data, segment.offset, segment.size, "a segment of notes")
                yield from self._notes_in(data, segment.alignment)

    def notes_of(self, section: Section) -> Iterator[Note]:
        """The notes of one section."""
        return self._notes_in(self.contents(section), section.alignment)

    def _notes_in(self, data: memoryview, stated_alignment: int) -> Iterator[Note]:
        header = self._records.note
        alignment = 8 if stated_alignment == 8 else 4
        offset = 0
        while offset + header.size <= len(data):
            owner_size, size, kind = unpack(header, data, offset, "a note")
            owner_start = offset + header.size
            owner = bytes(take(data, owner_start, owner_size, "a note's owner")).rstrip(b"\0")
            start = _padded(owner_start + owner_size, alignment)
            yield Note(owner, kind, take(data, start, size, "a note"))
            offset = _padded(start + size, alignment)

    def dynamic_strings(self, name: str) -> list[str]:
        """The strings of the dynamic table's "needed", "soname", "rpath" or "runpath" entries."""
        wanted = _DYNAMIC_TAGS[name]
        found = []
        for section in self.of_type(SHT_DYNAMIC):
            for tag, value in unpack_table(self._records.dynamic, self.contents(section), "the dynamic table"):
                if tag == wanted:
                    found.append(c_string(self.strings(section), value, f"a DT_{name.upper()} string"))
        return found

    def comments(self) -> list[str]:
        """What the tools that made the file wrote into `.comment`."""
        lines = []
        for section in self.named(".comment"):
            lines += text(self.contents(section)).split("\0")
        return [line for line in lines if line]


def _as_sections(rows: Iterable[tuple[int, ...]]) -> list[Section]:
    # This makes them all in C; Section._make is a Python call.
    return list(map(tuple.__new__, repeat(Section), rows))


def _rows_where(table: bytes, row_size: int, column: int, passes: bytes) -> Iterator[int]:
    """The offsets of the rows whose byte in a column passes a test, which is given as its answer for each byte."""
    return compress(range(0, len(table), row_size), table[column::row_size].translate(passes))


@cache
def _equal_to(wanted: int) -> bytes:
    return bytes(byte == wanted for byte in range(_BYTE_MASK + 1))


@cache
def _having_bits(bits: int) -> bytes:
    return bytes(bool(byte & bits) for byte in range(_BYTE_MASK + 1))


def _padded(offset: int, alignment: int) -> int:
    return offset + -offset % alignment
