"""ELF headers, sections, symbols, relocations and notes, over borrowed bytes."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import compress, repeat
from operator import itemgetter
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import c_string, take, text, unpack, unpack_table
from kabi.model.errors import KabiError

MAGIC = b"\x7fELF"
ET_REL, ET_EXEC, ET_DYN = 1, 2, 3
EM_X86_64, EM_AARCH64, EM_CUDA, EM_AMDGPU = 62, 183, 190, 224
MACHINES = {3: "i386", 21: "ppc64", 22: "s390x", 40: "arm", 62: "x86_64", 183: "aarch64", 243: "riscv"}
SHT_SYMTAB, SHT_RELA, SHT_DYNAMIC, SHT_NOTE, SHT_NOBITS, SHT_DYNSYM = 2, 4, 6, 7, 8, 11
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR, SHF_TLS = 0x1, 0x2, 0x4, 0x400
STT_OBJECT, STT_FUNC = 1, 2
SHN_UNDEF, SHN_LORESERVE, SHN_XINDEX = 0, 0xFF00, 0xFFFF
SHT_PROGBITS = 1
STB_LOCAL = 0
STB_GLOBAL = 1
STB_WEAK = 2
_SHT_SYMTAB_SHNDX = 18
_DYNAMIC_TAGS = {"needed": 1, "soname": 14, "rpath": 15, "runpath": 29}


def symbol_binding(info: int) -> int:
    """The STB_ value in a symbol's st_info."""
    return info >> 4


def symbol_type(info: int) -> int:
    """The STT_ value in a symbol's st_info."""
    return info & 0xF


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


class _Records(NamedTuple):
    header: Struct
    section: Struct
    symbol: Struct
    relocation: Struct
    dynamic: Struct
    word: Struct
    note: Struct


@cache
def _records(wide: bool, order: str) -> _Records:
    if wide:
        layouts = ("16xHHIQQQIHHHHHH", "IIQQQQIIQQ", "IBBHQQ", "QQq", "qQ", "I", "III")
    else:
        layouts = ("16xHHIIIIIHHHHHH", "IIIIIIIIII", "IIIBBH", "IIi", "iI", "I", "III")
    return _Records(*(Struct(order + layout) for layout in layouts))


class Elf:
    def __init__(self, data: memoryview) -> None:
        self.data = data
        word_class, encoding, _, self.os_abi, self.abi_version = take(data, 0, 16, "the ELF header")[4:9]
        if word_class not in (1, 2) or encoding not in (1, 2):
            raise KabiError(f"the ELF header has class {word_class} and encoding {encoding}; each must be 1 or 2")
        self.wide, self.little_endian = word_class == 2, encoding == 1
        self._records = _records(self.wide, "<" if self.little_endian else ">")
        header: tuple[int, ...] = unpack(self._records.header, data, 0, "the ELF header")
        self.type, self.machine, self.version, _, segments, table, self.flags = header[:7]
        segment_size, segment_count, entry_size, count, self._names_index = header[8:]
        self.sections = self._read_sections(table, entry_size, count) if table else []
        self._types = list(map(itemgetter(1), self.sections))
        self._tables_end = max(table + entry_size * len(self.sections), segments + segment_size * segment_count)

    def _read_sections(self, table: int, entry_size: int, count: int) -> list[Section]:
        record = self._records.section
        if entry_size != record.size:
            raise KabiError(f"e_shentsize is {entry_size}, not {record.size}")
        if count == 0 or self._names_index == SHN_XINDEX:
            first = Section._make(unpack(record, self.data, table, "the section table"))
            count = count or first.size
            self._names_index = first.link if self._names_index == SHN_XINDEX else self._names_index
        rows = record.iter_unpack(take(self.data, table, count * record.size, "the section table"))
        return list(map(tuple.__new__, repeat(Section), rows))

    @property
    def processor(self) -> str | None:
        name = MACHINES.get(self.machine)
        if name == "riscv":
            return name + ("64" if self.wide else "32")
        return "ppc64le" if name == "ppc64" and self.little_endian else name

    @property
    def size(self) -> int:
        """How many bytes the file takes, for one that lies inside other data."""
        ends = (section.offset + section.size for section in self.sections if section.type != SHT_NOBITS)
        return max([self._records.header.size, self._tables_end, *ends])

    def section(self, index: int, what: str) -> Section:
        if index >= len(self.sections):
            raise KabiError(f"{what} is section {index}, but there are only {len(self.sections)}")
        return self.sections[index]

    @property
    def name_table(self) -> memoryview:
        return (
            self.contents(self.section(self._names_index, "the table of section names"))
            if self.sections
            else self.data[:0]
        )

    @cached_property
    def names(self) -> list[str]:
        """The name of each section."""
        table = self.name_table
        return [c_string(table, section.name_offset, "a section's name") for section in self.sections]

    def named(self, *names: str) -> list[Section]:
        return [section for section, name in zip(self.sections, self.names, strict=True) if name in names]

    def of_type(self, kind: int) -> list[Section]:
        return list(compress(self.sections, map(kind.__eq__, self._types)))

    def linking_tables(self) -> list[Section]:
        """The symbol tables through which the file imports and exports."""
        return self.of_type(SHT_SYMTAB if self.type == ET_REL else SHT_DYNSYM)

    def contents(self, section: Section) -> memoryview:
        if section.type == SHT_NOBITS:
            return self.data[:0]
        return take(self.data, section.offset, section.size, "a section")

    def symbol_rows(self, table: Section) -> list[tuple[int, int, int, int, int, int]]:
        """Name offset, st_info, st_other, section, value and size, for callers that want few of the names."""
        rows = unpack_table(self._records.symbol, self.contents(table), "the symbol table")
        ordered = list(rows if self.wide else map(itemgetter(0, 3, 4, 5, 1, 2), rows))
        if len(self.sections) >= SHN_LORESERVE:
            for extension in self.of_type(_SHT_SYMTAB_SHNDX):
                indices = unpack_table(self._records.word, self.contents(extension), "the section index table")
                if self.section(extension.link, "an index table's symbols") == table:
                    pairs = zip(ordered, indices, strict=False)
                    ordered = [(*row[:3], index or row[3], *row[4:]) for row, (index,) in pairs]
        return ordered

    def strings(self, table: Section) -> memoryview:
        return self.contents(self.section(table.link, "a string table"))

    def symbols(self, table: Section) -> list[Symbol]:
        strings = self.strings(table)
        return [
            Symbol(c_string(strings, name, "a symbol's name"), info & 0xF, section, value, size)
            for name, info, _, section, value, size in self.symbol_rows(table)
        ]

    @cached_property
    def defined_symbols(self) -> dict[str, Symbol]:
        """Of both tables, since stripping leaves only the dynamic one."""
        tables = self.of_type(SHT_DYNSYM) + self.of_type(SHT_SYMTAB)
        symbols = (symbol for table in tables for symbol in self.symbols(table))
        return {symbol.name: symbol for symbol in symbols if symbol.section != SHN_UNDEF}

    def relocations(self, section: Section) -> Iterator[Relocation]:
        shift = 32 if self.wide else 8
        rows = unpack_table(self._records.relocation, self.contents(section), "a relocation table")
        return (Relocation(offset, info % (1 << shift), info >> shift, addend) for offset, info, addend in rows)

    def notes(self) -> Iterator[tuple[bytes, int, memoryview]]:
        """The owner, type and data of every note."""
        for section in self.of_type(SHT_NOTE):
            data, offset = self.contents(section), 0
            alignment = 8 if section.alignment == 8 else 4
            while offset + self._records.note.size <= len(data):
                owner_size, size, kind = unpack(self._records.note, data, offset, "a note")
                offset += self._records.note.size
                owner = bytes(take(data, offset, owner_size, "a note's owner")).rstrip(b"\0")
                offset += owner_size + -(offset + owner_size) % alignment
                yield owner, kind, take(data, offset, size, "a note")
                offset += size + -size % alignment

    def dynamic_strings(self, name: str) -> list[str]:
        return [
            c_string(self.strings(section), value, f"a DT_{name.upper()} string")
            for section in self.of_type(SHT_DYNAMIC)
            for tag, value in unpack_table(self._records.dynamic, self.contents(section), "the dynamic table")
            if tag == _DYNAMIC_TAGS[name]
        ]

    def comments(self) -> list[str]:
        """What the tools that made the file wrote into `.comment`."""
        lines = (text(self.contents(section)).split("\0") for section in self.named(".comment"))
        return [line for group in lines for line in group if line]
