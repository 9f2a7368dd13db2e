"""The sections of Windows binaries and COFF objects."""

from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import c_string, starts_with, take, text, unpack
from kabi.model.errors import KabiError

MACHINES = {0x14C: "i386", 0x8664: "x86_64", 0xAA64: "aarch64"}
_OBJECT_HEADER = Struct("<HH4xIIHH")
_SECTION = Struct("<8s8xII12xI")
_SYMBOL_SIZE = 18
_IS_DLL, _EXECUTABLE = 0x2000, 0x20000000


class Section(NamedTuple):
    name: str
    offset: int
    size: int
    executable: bool


def is_image(data: memoryview) -> bool:
    return starts_with(data, b"MZ") and starts_with(data, b"PE\0\0", int.from_bytes(data[0x3C:0x40], "little"))


def is_object(data: memoryview) -> bool:
    """An object has no magic: only a known machine, no optional header, and a section name after it."""
    if len(data) < _OBJECT_HEADER.size + _SECTION.size:
        return False
    machine, count, _, _, optional_size, _ = _OBJECT_HEADER.unpack_from(data)
    return machine in MACHINES and count > 0 and optional_size == 0 and data[_OBJECT_HEADER.size] in b"./"


def read(data: memoryview) -> tuple[str, list[Section]]:
    """What kind of file it is, and its sections."""
    return _image(data) if is_image(data) else _object(data)


def _image(data: memoryview) -> tuple[str, list[Section]]:
    import pefile

    try:
        file = pefile.PE(data=bytes(data), fast_load=True)
    except pefile.PEFormatError as error:
        raise KabiError(f"truncated or damaged PE file: {error.value}") from None
    header = file.FILE_HEADER
    if len(file.sections) != header.NumberOfSections:
        raise KabiError(f"truncated or damaged PE file: {len(file.sections)} of {header.NumberOfSections} sections")
    sections = [
        # The raw data is padded past the section's true size.
        Section(
            _name(data, section.Name, header.PointerToSymbolTable, header.NumberOfSymbols),
            section.PointerToRawData,
            min(section.SizeOfRawData, section.Misc_VirtualSize or section.SizeOfRawData),
            bool(section.Characteristics & _EXECUTABLE),
        )
        for section in file.sections
    ]
    kind = "DLL" if header.Characteristics & _IS_DLL else "executable"
    return f"{MACHINES.get(header.Machine, 'PE')} Windows {kind}", sections


def _object(data: memoryview) -> tuple[str, list[Section]]:
    """pefile reads only linked files."""
    machine, count, symbols, symbol_count, _, _ = unpack(_OBJECT_HEADER, data, 0, "the COFF header")
    sections = []
    for raw_name, size, offset, flags in _SECTION.iter_unpack(
        take(data, _OBJECT_HEADER.size, count * _SECTION.size, "the section table")
    ):
        name = _name(data, raw_name, symbols, symbol_count)
        sections.append(Section(name, offset, size if offset else 0, bool(flags & _EXECUTABLE)))
    return f"{MACHINES[machine]} Windows object", sections


def _name(data: memoryview, raw: bytes, symbols: int, symbol_count: int) -> str:
    """A long name is an offset into the strings that follow the symbols."""
    name = raw.rstrip(b"\0")
    if name[:1] == b"/" and name[1:].isdigit() and symbols:
        return c_string(data, symbols + _SYMBOL_SIZE * symbol_count + int(name[1:]), "a section's name")
    return text(name)
