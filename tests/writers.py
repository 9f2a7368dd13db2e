"""Small writers for the odd inputs that no compiler makes."""

import io
import struct
import zipfile
from typing import NamedTuple

ET_REL = 1
EV_CURRENT = 1
EM_X86_64 = 62
EM_AARCH64 = 183
SHT_PROGBITS = 1
SHT_SYMTAB = 2
SHT_STRTAB = 3
SHT_RELA = 4
SHF_ALLOC = 2
SHF_EXECINSTR = 4
GLOBAL_UNTYPED = 0x10
GLOBAL_FUNCTION = 0x12
R_X86_64_PLT32 = 4
R_AARCH64_CALL26 = 283

FATBIN_PTX = 1
FATBIN_CUBIN = 2
FATBIN_ZSTD = 0x8000

# 64 bits, little-endian, version 1.
_ELF_IDENTITY = b"\x7fELF\2\1\1".ljust(16, b"\0")
# e_type, e_machine, e_version, e_shoff, e_ehsize, e_shentsize, e_shnum, e_shstrndx
_ELF_HEADER = struct.Struct("<HHI16xQ4xH4xHHH")
_ELF_HEADER_SIZE = len(_ELF_IDENTITY) + _ELF_HEADER.size
# sh_name, sh_type, sh_flags, sh_offset, sh_size, sh_link, sh_info
_SECTION_HEADER = struct.Struct("<IIQ8xQQII16x")
# st_name, st_info, st_shndx, st_size
_SYMBOL = struct.Struct("<IBxH8xQ")
# r_offset, type, symbol, r_addend
_RELOCATION = struct.Struct("<QIIq")

_FATBIN_MAGIC = 0xBA55ED50
# magic, version, header size, body size
_FATBIN_HEADER = struct.Struct("<IHHQ")
# kind, version, header size, padded size, stored size, ISA minor, ISA major, SM, flags, plain size
_FATBIN_ENTRY = struct.Struct("<HHIQI4xHHI8xQ8xQ")
_FATBIN_ENTRY_VERSION = 0x101

_OFFLOAD_MAGIC = b"\x10\xff\x10\xad"
# magic, version, size, offset of the entries, count of the entries
_OFFLOAD_HEADER = struct.Struct("<4sIQQQ")
# image kind, offload kind, image offset, image size
_OFFLOAD_ENTRY = struct.Struct("<HH20xQQ")
_OBJECT_IMAGE = 1
_OPENMP_OFFLOAD = 1


class Section(NamedTuple):
    data: bytes
    type: int = SHT_PROGBITS
    flags: int = SHF_ALLOC
    link: int = 0
    info: int = 0


def elf(machine=EM_X86_64, **sections):
    """An object file. Keywords are section names without their dot; a value is bytes, or a `Section`."""
    names = b"\0" + b"".join(f".{name}\0".encode() for name in (*sections, "shstrtab"))
    body = b""
    headers = [bytes(_SECTION_HEADER.size)]
    for name, section in (*sections.items(), ("shstrtab", Section(names, type=SHT_STRTAB))):
        data, kind, flags, link, info = section if isinstance(section, Section) else Section(section)
        name_offset = names.index(f".{name}\0".encode())
        offset = _ELF_HEADER_SIZE + len(body)
        headers.append(_SECTION_HEADER.pack(name_offset, kind, flags, offset, len(data), link, info))
        body += _padded(data, 8)
    table_offset = _ELF_HEADER_SIZE + len(body)
    names_index = len(headers) - 1
    header = _ELF_HEADER.pack(
        ET_REL, machine, EV_CURRENT, table_offset, _ELF_HEADER_SIZE, _SECTION_HEADER.size, len(headers), names_index
    )
    return _ELF_IDENTITY + header + body + b"".join(headers)


def _padded(data, alignment, filler=b"\0"):
    return data + filler * (-len(data) % alignment)


class _CallAndReturn(NamedTuple):
    code: str
    alignment: int
    field_offset: int
    relocation: int
    addend: int


_ENDINGS = {
    EM_X86_64: _CallAndReturn("e800000000 c3", alignment=1, field_offset=1, relocation=R_X86_64_PLT32, addend=-4),
    EM_AARCH64: _CallAndReturn("00000094 c0035fd6", alignment=4, field_offset=0, relocation=R_AARCH64_CALL26, addend=0),
}


def launching(machine, code):
    """An object whose one function runs the code, and then calls the runtime's launch function."""
    # The indexes that `elf` gives to the sections below, and that of the last symbol.
    text_index, symtab_index, strtab_index = range(1, 4)
    callee_index = 2

    ending = _ENDINGS[machine]
    code = _padded(code, ending.alignment)
    text = code + bytes.fromhex(ending.code)
    names = b"\0f\0__tgt_target_kernel\0"
    symbols = [
        bytes(_SYMBOL.size),
        _SYMBOL.pack(names.index(b"f"), GLOBAL_FUNCTION, text_index, len(text)),
        _SYMBOL.pack(names.index(b"__tgt"), GLOBAL_UNTYPED, 0, 0),
    ]
    relocation = _RELOCATION.pack(len(code) + ending.field_offset, ending.relocation, callee_index, ending.addend)
    return elf(
        machine,
        text=Section(text, flags=SHF_ALLOC | SHF_EXECINSTR),
        symtab=Section(b"".join(symbols), type=SHT_SYMTAB, flags=0, link=strtab_index),
        strtab=Section(names, type=SHT_STRTAB, flags=0),
        rela=Section(relocation, type=SHT_RELA, flags=0, link=symtab_index, info=text_index),
    )


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """A zip of the members, which are given by name."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def archived(members):
    """A static library of the members, which are given by name."""
    parts = [b"!<arch>\n"]
    for name, data in members.items():
        parts.append(f"{name + '/':<48}{len(data):<10}`\n".encode())
        parts.append(_padded(data, 2, b"\n"))
    return b"".join(parts)


def fatbin(*entries):
    """A fatbin. Each entry is (kind, SM, payload, flags, plain size)."""
    isa_major = 8
    body = b""
    for kind, sm, payload, flags, plain_size in entries:
        size = len(payload)
        body += _FATBIN_ENTRY.pack(
            kind, _FATBIN_ENTRY_VERSION, _FATBIN_ENTRY.size, size, size, 0, isa_major, sm, flags, plain_size
        )
        body += payload
    return _FATBIN_HEADER.pack(_FATBIN_MAGIC, 1, _FATBIN_HEADER.size, len(body)) + body


def offload_binary(payload, copies=1):
    """An offload binary of version 2, whose entries all point at the one payload."""
    start = _OFFLOAD_HEADER.size + _OFFLOAD_ENTRY.size * copies
    header = _OFFLOAD_HEADER.pack(_OFFLOAD_MAGIC, 2, start + len(payload), _OFFLOAD_HEADER.size, copies)
    entry = _OFFLOAD_ENTRY.pack(_OBJECT_IMAGE, _OPENMP_OFFLOAD, start, len(payload))
    return header + entry * copies + payload


def ptx(*kernels, target="sm_80"):
    """A PTX module of empty kernels, each given by its signature."""
    entries = "".join(f".entry {kernel} {{ ret; }}\n" for kernel in kernels)
    return f".version 8.0\n.target {target}\n{entries}".encode()


def zstd_of_zeros(blocks, stated_size=None):
    """A zstd frame in which each block of four bytes stands for 128 KiB of zeros."""
    magic = b"\x28\xb5\x2f\xfd"
    window_of_128_kib = b"\x38"
    block = b"\x02\x00\x10\x00"
    last_block = b"\x03\x00\x10\x00"
    if stated_size is None:
        header = b"\x00" + window_of_128_kib
    else:
        has_size_of_four_bytes = b"\x80"
        header = has_size_of_four_bytes + window_of_128_kib + struct.pack("<I", stated_size)
    return magic + header + block * (blocks - 1) + last_block
