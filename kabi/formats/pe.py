"""The sections of Windows binaries and COFF objects."""

from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import c_string, starts_with, take, text, unpack
from kabi.model.errors import Damaged

IMAGE_FILE_MACHINE_I386 = 0x14C
IMAGE_FILE_MACHINE_AMD64 = 0x8664
IMAGE_FILE_MACHINE_ARM64 = 0xAA64
MACHINES = {IMAGE_FILE_MACHINE_I386: "i386", IMAGE_FILE_MACHINE_AMD64: "x86_64", IMAGE_FILE_MACHINE_ARM64: "aarch64"}
_IMAGE_FILE_DLL = 0x2000
_IMAGE_SCN_MEM_EXECUTE = 0x20000000

_DOS_MAGIC = b"MZ"
_PE_MAGIC = b"PE\0\0"
# The bytes of the DOS header that say where the PE header is.
_E_LFANEW = slice(0x3C, 0x40)
_OBJECT_HEADER = Struct("<HH4xIIH2x")
# The name, the size and offset of the raw data, and the flags.
_SECTION = Struct("<8s8xII12xI")
_SYMBOL_SIZE = 18


class Section(NamedTuple):
    name: str
    offset: int
    size: int
    executable: bool


class _ObjectHeader(NamedTuple):
    machine: int
    section_count: int
    symbol_table: int
    symbol_count: int
    optional_header_size: int


def is_image(data: memoryview) -> bool:
    """Whether the data is a linked file: an executable or a DLL."""
    pe_header = int.from_bytes(data[_E_LFANEW], "little")
    return starts_with(data, _DOS_MAGIC) and starts_with(data, _PE_MAGIC, pe_header)


def is_object(data: memoryview) -> bool:
    """Whether the data looks like a COFF object, which has no magic."""
    if len(data) < _OBJECT_HEADER.size + _SECTION.size:
        return False
    header = _object_header(data)
    first_letter_of_a_section = data[_OBJECT_HEADER.size]
    return (
        header.machine in MACHINES
        and header.section_count > 0
        and header.optional_header_size == 0
        and first_letter_of_a_section in b"./"
    )


def read(data: memoryview) -> tuple[str, list[Section]]:
    """What kind of file it is, and its sections."""
    return _image(data) if is_image(data) else _object(data)


def _image(data: memoryview) -> tuple[str, list[Section]]:
    import pefile

    try:
        file = pefile.PE(data=bytes(data), fast_load=True)
    except pefile.PEFormatError as error:
        raise Damaged(f"truncated or damaged PE file: {error.value}") from None
    header = file.FILE_HEADER
    if len(file.sections) != header.NumberOfSections:
        raise Damaged(f"truncated or damaged PE file: {len(file.sections)} of {header.NumberOfSections} sections")
    sections = []
    for section in file.sections:
        name = _name(data, section.Name, header.PointerToSymbolTable, header.NumberOfSymbols)
        size = section.SizeOfRawData
        if section.Misc_VirtualSize:
            # The raw data is padded past the section's true size.
            size = min(size, section.Misc_VirtualSize)
        executable = bool(section.Characteristics & _IMAGE_SCN_MEM_EXECUTE)
        sections.append(Section(name, section.PointerToRawData, size, executable))
    machine = MACHINES.get(header.Machine, "PE")
    kind = "DLL" if header.Characteristics & _IMAGE_FILE_DLL else "executable"
    return f"{machine} Windows {kind}", sections


def _object_header(data: memoryview) -> _ObjectHeader:
    return _ObjectHeader._make(unpack(_OBJECT_HEADER, data, 0, "the COFF header"))


def _object(data: memoryview) -> tuple[str, list[Section]]:
    """Reads an object's section table, since pefile reads only linked files."""
    header = _object_header(data)
    table = take(data, _OBJECT_HEADER.size, header.section_count * _SECTION.size, "the section table")
    sections = []
    for raw_name, size, offset, flags in _SECTION.iter_unpack(table):
        name = _name(data, raw_name, header.symbol_table, header.symbol_count)
        # A section of zeros has a size but no bytes in the file.
        stored_size = size if offset else 0
        executable = bool(flags & _IMAGE_SCN_MEM_EXECUTE)
        sections.append(Section(name, offset, stored_size, executable))
    return f"{MACHINES[header.machine]} Windows object", sections


def _name(data: memoryview, raw: bytes, symbol_table: int, symbol_count: int) -> str:
    """A section's name. A long one is written as "/" and an offset into the strings that follow the symbols."""
    name = raw.rstrip(b"\0")
    digits = name.removeprefix(b"/")
    if name.startswith(b"/") and digits.isdigit() and symbol_table:
        string_table = symbol_table + _SYMBOL_SIZE * symbol_count
        return c_string(data, string_table + int(digits), "a section's name")
    return text(name)
