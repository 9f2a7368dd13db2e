"""The sections that hold DWARF's entries, out of an ELF or a PE file: unpacked, and relocated in an object."""

from struct import Struct
from typing import NamedTuple

from kabi.formats import compression, elf, pe
from kabi.formats.cursor import contains, starts_with, take, unpack
from kabi.formats.dwarf.forms import ByteOrder
from kabi.formats.elf import Elf
from kabi.model.errors import Damaged, Unsupported

# What the reader uses, each without its ".debug_".
USED = ("info", "types", "abbrev", "str", "str_offsets", "line_str")
_PREFIX = ".debug_"
# GNU's older way to mark a compressed section, whose header is a magic and a size.
_GNU_PREFIX = ".zdebug_"
_GNU_HEADER = Struct(">4xQ")
_SHF_COMPRESSED = 0x800
_ELFCOMPRESS_ZLIB = 1
_ELFCOMPRESS_ZSTD = 2

# How many bytes each absolute relocation writes. The others give only addresses, which kabi does not use.
_RELOCATION_SIZES = {
    elf.EM_X86_64: {10: 4, 1: 8},
    elf.EM_AARCH64: {258: 4, 257: 8},
    elf.EM_PPC64: {1: 4, 38: 8},
    elf.EM_S390: {4: 4, 22: 8},
    elf.EM_RISCV: {1: 4, 2: 8},
    elf.EM_AMDGPU: {6: 4, 3: 8},
    # A cubin has its offsets in place.
    elf.EM_CUDA: {},
}


class Sections(NamedTuple):
    """The contents of the sections of each name in `USED`. An object has one for each type unit."""

    contents: dict[str, list[bytes]]
    order: ByteOrder
    # Whether they are those of a .dwo file.
    is_split: bool = False

    def first(self, name: str) -> bytes:
        return next(iter(self.contents[name]), b"")


def short_name(name: str) -> str | None:
    """What follows the prefix in the name of a debug section; None for any other section."""
    for prefix in (_PREFIX, _GNU_PREFIX):
        if name.startswith(prefix):
            return name.removeprefix(prefix)
    return None


def has_dwarf(data: memoryview) -> bool:
    """Whether the bytes are an ELF or a PE file with entries of DWARF."""
    if starts_with(data, elf.MAGIC):
        file = Elf(data)
        # The test of the name table spares decoding the names of a cubin's many sections.
        if not contains(file.name_table, b"debug_info\0"):
            return False
        return any(file.contents(section) for section in file.named(".debug_info", ".zdebug_info"))
    return pe.is_image(data) and any(section.name == ".debug_info" for section in pe.read(data)[1])


def sections_of(data: memoryview) -> Sections:
    """The sections of a file that `has_dwarf`."""
    return _of_elf(Elf(data)) if starts_with(data, elf.MAGIC) else _of_pe(data)


def split_sections_of(data: memoryview) -> Sections:
    """The sections that -gsplit-dwarf writes."""
    return _of_elf(Elf(data), suffix=".dwo")._replace(is_split=True)


def _of_pe(data: memoryview) -> Sections:
    contents: dict[str, list[bytes]] = {name: [] for name in USED}
    for section in pe.read(data)[1]:
        name = short_name(section.name)
        if name in contents:
            contents[name].append(bytes(take(data, section.offset, section.size, section.name)))
    return Sections(contents, "little")


def _of_elf(file: Elf, suffix: str = "") -> Sections:
    order: ByteOrder = "little" if file.little_endian else "big"
    tables = {table.info: table for table in file.of_type(elf.SHT_RELA)} if file.type == elf.ET_REL else {}
    symbol_values: list[int] = []
    contents: dict[str, list[bytes]] = {name: [] for name in USED}
    for index, full_name in enumerate(file.names):
        name = short_name(full_name.removesuffix(suffix))
        if name not in contents or not full_name.endswith(suffix):
            continue
        data = _unpacked(file, file.sections[index], full_name)
        if index in tables:
            symbol_values = symbol_values or _symbol_values(file, tables[index])
            data = _relocated(data, file, tables[index], symbol_values, order)
        contents[name].append(bytes(data))
    return Sections(contents, order)


def _unpacked(file: Elf, section: elf.Section, name: str) -> memoryview:
    data = file.contents(section)
    if name.startswith(_GNU_PREFIX):
        (size,) = unpack(_GNU_HEADER, data, 0, name)
        return compression.stream("zlib", data[_GNU_HEADER.size :], size)[0]
    if not section.flags & _SHF_COMPRESSED:
        return data
    order = "<" if file.little_endian else ">"
    header = Struct(order + ("I4xQ8x" if file.wide else "II4x"))
    method, size = unpack(header, data, 0, name)
    if method == _ELFCOMPRESS_ZLIB:
        return compression.stream("zlib", data[header.size :], size)[0]
    if method == _ELFCOMPRESS_ZSTD:
        return _zstd_frames(data[header.size :], size)
    raise Unsupported(f"{name} is compressed by method {method}, which kabi does not know")


def _zstd_frames(data: memoryview, size: int) -> memoryview:
    """What the frames hold: lld writes one for each megabyte."""
    compression.check_limit(size)
    plain = bytearray()
    while data and len(plain) < size:
        frame, _ = compression.zstd_frame(data, 0)
        plain += compression.whole_frame(frame)
        data = data[len(frame) :]
    if len(plain) != size:
        raise Damaged(f"the zstd data should hold {size:,} bytes, but holds {len(plain):,}")
    return memoryview(plain)


def _symbol_values(file: Elf, table: elf.Section) -> list[int]:
    symbols = file.section(table.link, "a relocation table's symbols")
    return [value for _, _, _, _, value, _ in file.symbol_rows(symbols)]


def _relocated(data: memoryview, file: Elf, table: elf.Section, values: list[int], order: ByteOrder) -> memoryview:
    if file.machine not in _RELOCATION_SIZES:
        raise Unsupported(f"kabi does not know the relocations of machine {file.machine}")
    sizes = _RELOCATION_SIZES[file.machine]
    patched = bytearray(data)
    for offset, kind, symbol, addend in file.relocations(table):
        if kind not in sizes:
            continue
        size = sizes[kind]
        if symbol >= len(values) or offset + size > len(patched):
            raise Damaged(f"the relocation at {offset:#x} lies outside its section, or has no symbol")
        value = (values[symbol] + addend) % (1 << 8 * size)
        patched[offset : offset + size] = value.to_bytes(size, order)
    return memoryview(patched)
