"""Writes sections out as an x86-64 shared library, in which each address is also an offset in the file."""

from dataclasses import dataclass
from struct import Struct
from typing import NamedTuple

from kabi.abi.c.alignment import align_up
from kabi.formats import elf

SHT_STRTAB = 3

_PAGE = 0x1000
_SECTION_ALIGNMENT = 64
# The room before the first section, for the file header and the program headers.
_HEADERS_SIZE = 0x200

_FILE_HEADER = Struct("<4sBBB9xHHIQQQI6H")
_PROGRAM_HEADER = Struct("<IIQQQQQQ")
_SECTION_HEADER = Struct("<IIQQQQIIQQ")
_ELFCLASS64 = 2
_ELFDATA2LSB = 1
_EV_CURRENT = 1
_PT_LOAD = 1
_PT_DYNAMIC = 2
_PT_GNU_STACK = 0x6474E551
_PF_X = 0x1
_PF_W = 0x2
_PF_R = 0x4


@dataclass
class Section:
    name: str
    type: int
    flags: int
    data: bytearray
    # The name of the section that sh_link refers to.
    link: str = ""
    entry_size: int = 0
    address: int = 0

    @property
    def end(self) -> int:
        return self.address + len(self.data)

    @property
    def is_writable(self) -> bool:
        return bool(self.flags & elf.SHF_WRITE)


class _Segment(NamedTuple):
    type: int
    flags: int
    start: int
    size: int
    alignment: int

    def header(self) -> bytes:
        # The offset is the virtual and the physical address too, and all of the segment is in the file.
        return _PROGRAM_HEADER.pack(
            self.type, self.flags, self.start, self.start, self.start, self.size, self.size, self.alignment
        )


class Library:
    """Gives each section its address: the read-only ones first, then the writable ones from a new page."""

    def __init__(self, sections: list[Section]) -> None:
        read_only = [section for section in sections if not section.is_writable]
        writable = [section for section in sections if section.is_writable]
        self._writable_start = align_up(_place(read_only, _HEADERS_SIZE), _PAGE)
        self._end = _place(writable, self._writable_start)
        self.sections = {section.name: section for section in (*read_only, *writable)}

    def number_of(self, name: str) -> int:
        """A section's index in the file. The null section has the empty name."""
        return ["", *self.sections].index(name)

    def to_bytes(self) -> bytes:
        names = "\0".join(["", *self.sections, ".shstrtab", ""]).encode()
        listing = Section(".shstrtab", SHT_STRTAB, flags=0, data=bytearray(names), address=self._end)
        image = bytearray(align_up(listing.end, 8))
        section_headers = [bytes(_SECTION_HEADER.size)]
        for section in (*self.sections.values(), listing):
            image[section.address : section.end] = section.data
            section_headers.append(self._section_header(section, names))
        program_headers = [segment.header() for segment in self._segments()]
        file_header = _file_header(len(program_headers), len(section_headers), sections_offset=len(image))
        headers = b"".join([file_header, *program_headers])
        image[: len(headers)] = headers
        return b"".join([image, *section_headers])

    def _section_header(self, section: Section, names: bytes) -> bytes:
        name_offset = names.index(f"\0{section.name}\0".encode()) + 1
        loaded_at = section.address if section.flags & elf.SHF_ALLOC else 0
        # A symbol table's sh_info is its first global symbol, and only the null symbol is local.
        info = 1 if section.type == elf.SHT_DYNSYM else 0
        alignment = 1
        return _SECTION_HEADER.pack(
            name_offset,
            section.type,
            section.flags,
            loaded_at,
            section.address,
            len(section.data),
            self.number_of(section.link),
            info,
            alignment,
            section.entry_size,
        )

    def _segments(self) -> list[_Segment]:
        """Code, data, the dynamic table, and a stack that need not be executable."""
        dynamic = self.sections[".dynamic"]
        data_size = self._end - self._writable_start
        return [
            _Segment(_PT_LOAD, _PF_R | _PF_X, start=0, size=self._writable_start, alignment=_PAGE),
            _Segment(_PT_LOAD, _PF_R | _PF_W, start=self._writable_start, size=data_size, alignment=_PAGE),
            _Segment(_PT_DYNAMIC, _PF_R | _PF_W, start=dynamic.address, size=len(dynamic.data), alignment=8),
            _Segment(_PT_GNU_STACK, _PF_R | _PF_W, start=0, size=0, alignment=16),
        ]


def _place(sections: list[Section], start: int) -> int:
    """Lays the sections out from `start`, and returns where they end."""
    end = start
    for section in sections:
        section.address = align_up(end, _SECTION_ALIGNMENT)
        end = section.end
    return end


def _file_header(segments: int, sections: int, *, sections_offset: int) -> bytes:
    return _FILE_HEADER.pack(
        elf.MAGIC,
        _ELFCLASS64,
        _ELFDATA2LSB,
        _EV_CURRENT,
        elf.ET_DYN,
        elf.EM_X86_64,
        _EV_CURRENT,
        0,  # no entry point
        _FILE_HEADER.size,  # the program headers follow at once
        sections_offset,
        0,  # no flags
        _FILE_HEADER.size,
        _PROGRAM_HEADER.size,
        segments,
        _SECTION_HEADER.size,
        sections,
        sections - 1,  # the section of names is the last
    )
