"""The sections of Windows binaries and COFF objects."""

import string
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import c_string, starts_with, take, text, unpack
from kabi.model.errors import Damaged, Unsupported

IMAGE_FILE_MACHINE_I386 = 0x14C
IMAGE_FILE_MACHINE_AMD64 = 0x8664
IMAGE_FILE_MACHINE_ARM64 = 0xAA64
IMAGE_FILE_MACHINE_ARM64EC = 0xA641
IMAGE_FILE_MACHINE_ARM64X = 0xA64E
MACHINES = {
    IMAGE_FILE_MACHINE_I386: "i386",
    IMAGE_FILE_MACHINE_AMD64: "x86_64",
    IMAGE_FILE_MACHINE_ARM64: "aarch64",
    IMAGE_FILE_MACHINE_ARM64EC: "arm64ec",
    IMAGE_FILE_MACHINE_ARM64X: "arm64x",
}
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

# An anonymous object starts so, and a class id says what it is. An import library's members have no such id.
_ANONYMOUS_MAGIC = b"\0\0\xff\xff"
_CLASS_ID = slice(12, 28)
_BIG_OBJECT = bytes.fromhex("c7a1bad1 eebaa94b af20faf6 6aa4dcb8")
_LINK_TIME_OBJECT = bytes.fromhex("38feb30c a5d9ab4d ac9bd6b6 222653c2")
# The machine, the number of sections, and the offset and number of the symbols.
_BIG_HEADER = Struct("<6xH36xIII")
_BIG_SYMBOL_SIZE = 20
_BASE64_DIGITS = (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode()


class Section(NamedTuple):
    name: str
    offset: int
    size: int
    executable: bool
    # Where a linked file prefers to have it in memory.
    address: int = 0


class _ObjectHeader(NamedTuple):
    machine: int
    section_count: int
    section_table: int
    string_table: int | None


def is_image(data: memoryview) -> bool:
    """Whether the data is a linked file: an executable or a DLL."""
    pe_header = int.from_bytes(data[_E_LFANEW], "little")
    return starts_with(data, _DOS_MAGIC) and starts_with(data, _PE_MAGIC, pe_header)


def is_object(data: memoryview) -> bool:
    """Whether the data looks like a COFF object, whose usual form has no magic."""
    if _class_id(data) in (_BIG_OBJECT, _LINK_TIME_OBJECT):
        return True
    if len(data) < _OBJECT_HEADER.size + _SECTION.size:
        return False
    machine, section_count, _, _, optional_header_size = _OBJECT_HEADER.unpack_from(data)
    first_letter_of_a_section = data[_OBJECT_HEADER.size]
    return (
        machine in MACHINES and section_count > 0 and optional_header_size == 0 and first_letter_of_a_section in b"./"
    )


def _class_id(data: memoryview) -> bytes | None:
    return bytes(data[_CLASS_ID]) if starts_with(data, _ANONYMOUS_MAGIC) else None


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
    if len(file.sections) == pefile.MAX_SECTIONS < header.NumberOfSections:
        raise Unsupported(f"it has {header.NumberOfSections:,} sections, and kabi reads {pefile.MAX_SECTIONS:,}")
    if len(file.sections) != header.NumberOfSections:
        raise Damaged(f"truncated or damaged PE file: {len(file.sections)} of {header.NumberOfSections} sections")
    string_table = _string_table(header.PointerToSymbolTable, header.NumberOfSymbols, _SYMBOL_SIZE)
    sections = []
    for section in file.sections:
        name = _name(data, section.Name, string_table)
        size = section.SizeOfRawData
        if section.Misc_VirtualSize:
            # The raw data is padded past the section's true size.
            size = min(size, section.Misc_VirtualSize)
        executable = bool(section.Characteristics & _IMAGE_SCN_MEM_EXECUTE)
        address = file.OPTIONAL_HEADER.ImageBase + section.VirtualAddress
        sections.append(Section(name, section.PointerToRawData, size, executable, address))
    machine = MACHINES.get(header.Machine, "PE")
    kind = "DLL" if header.Characteristics & _IMAGE_FILE_DLL else "executable"
    return f"{machine} Windows {kind}", sections


def _object_header(data: memoryview) -> _ObjectHeader:
    class_id = _class_id(data)
    if class_id == _LINK_TIME_OBJECT:
        raise Unsupported(
            "this object was compiled with /GL, so only Microsoft's linker reads it; give the linked file"
        )
    if class_id == _BIG_OBJECT:
        machine, section_count, symbol_table, symbol_count = unpack(_BIG_HEADER, data, 0, "the /bigobj header")
        strings = _string_table(symbol_table, symbol_count, _BIG_SYMBOL_SIZE)
        return _ObjectHeader(machine, section_count, _BIG_HEADER.size, strings)
    machine, section_count, symbol_table, symbol_count, _ = unpack(_OBJECT_HEADER, data, 0, "the COFF header")
    strings = _string_table(symbol_table, symbol_count, _SYMBOL_SIZE)
    return _ObjectHeader(machine, section_count, _OBJECT_HEADER.size, strings)


def _string_table(symbol_table: int, symbol_count: int, symbol_size: int) -> int | None:
    """Where the strings are, which follow the symbols. None in a file without symbols."""
    return symbol_table + symbol_count * symbol_size if symbol_table else None


def _object(data: memoryview) -> tuple[str, list[Section]]:
    """Reads an object's section table, since pefile reads only linked files."""
    header = _object_header(data)
    table = take(data, header.section_table, header.section_count * _SECTION.size, "the section table")
    sections = []
    for raw_name, size, offset, flags in _SECTION.iter_unpack(table):
        name = _name(data, raw_name, header.string_table)
        # A section of zeros has a size but no bytes in the file.
        stored_size = size if offset else 0
        executable = bool(flags & _IMAGE_SCN_MEM_EXECUTE)
        sections.append(Section(name, offset, stored_size, executable))
    machine = MACHINES.get(header.machine, "COFF")
    return f"{machine} Windows object", sections


def _name(data: memoryview, raw: bytes, string_table: int | None) -> str:
    """A section's name. A long one is kept among the strings."""
    name = raw.rstrip(b"\0")
    offset = _string_offset(name)
    if offset is None or string_table is None:
        return text(name)
    return c_string(data, string_table + offset, "a section's name")


def _string_offset(name: bytes) -> int | None:
    """The offset that stands for a long name: "/" and decimal digits or, past seven of those, "//" and base 64."""
    digits = name.removeprefix(b"/")
    if name.startswith(b"/") and digits.isdigit():
        return int(digits)
    digits = name.removeprefix(b"//")
    if not name.startswith(b"//") or any(digit not in _BASE64_DIGITS for digit in digits):
        return None
    offset = 0
    for digit in digits:
        offset = offset * len(_BASE64_DIGITS) + _BASE64_DIGITS.index(digit)
    return offset
