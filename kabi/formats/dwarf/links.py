"""How an ELF file names the other files that hold its DWARF."""

from struct import Struct
from typing import NamedTuple

from kabi.formats import elf
from kabi.formats.cursor import c_string, starts_with, unpack
from kabi.formats.elf import Elf

_NT_GNU_BUILD_ID = 3


class DebugLink(NamedTuple):
    """The name of a separate debug file, and the CRC-32 of all of it."""

    name: str
    checksum: int


def build_id(file: Elf) -> str | None:
    """In hexadecimal. A file and its debug file have the same."""
    for note in file.notes():
        if note.owner == b"GNU" and note.type == _NT_GNU_BUILD_ID:
            return note.data.hex()
    return None


def debug_link(file: Elf) -> DebugLink | None:
    for section in file.named(".gnu_debuglink"):
        data = file.contents(section)
        name = c_string(data, 0, "the name in .gnu_debuglink")
        word = Struct("<I" if file.little_endian else ">I")
        # The checksum takes the first whole word after the name's NUL.
        offset = (bytes(data).index(0) // word.size + 1) * word.size
        (checksum,) = unpack(word, data, offset, "the checksum in .gnu_debuglink")
        return DebugLink(name, checksum)
    return None


def has_supplement(data: memoryview) -> bool:
    """Whether dwz has moved what several files share into another."""
    return starts_with(data, elf.MAGIC) and bool(Elf(data).named(".gnu_debugaltlink", ".debug_sup"))
