"""Small writers for the odd inputs that no compiler makes."""

import io
import struct
import zipfile
from typing import NamedTuple


class Section(NamedTuple):
    data: bytes
    type: int = 1
    flags: int = 2
    link: int = 0
    info: int = 0


def elf(machine=62, **sections):
    """An object file. Keywords are section names without their dot; a value is bytes, or a `Section`."""
    names = b"\0" + b"".join(f".{name}\0".encode() for name in (*sections, "shstrtab"))
    body, table = b"", bytes(64)
    for name, section in (*sections.items(), ("shstrtab", Section(names, type=3))):
        data, kind, flags, link, info = section if isinstance(section, Section) else Section(section)
        place = 64 + len(body), len(data)
        table += struct.pack("<IIQQQQII16x", names.index(f".{name}\0".encode()), kind, flags, 0, *place, link, info)
        body += data + bytes(-len(data) % 8)
    count = len(sections) + 2
    header = struct.pack("<HHIQQQIHHHHHH", 1, machine, 1, 0, 0, 64 + len(body), 0, 64, 0, 0, 64, count, count - 1)
    return b"\x7fELF\2\1\1" + bytes(9) + header + body + table


def launching(machine, code):
    """An object whose one function runs the code, and then calls the runtime's launch function."""
    code += bytes(-len(code) % 4 * (machine == 183))
    ending, field, kind, addend = {62: ("e800000000 c3", 1, 4, -4), 183: ("00000094 c0035fd6", 0, 283, 0)}[machine]
    text = code + bytes.fromhex(ending)
    symbols = bytes(24) + struct.pack("<IBxHQQ", 1, 0x12, 1, 0, len(text)) + struct.pack("<IB19x", 3, 0x10)
    return elf(
        machine,
        text=Section(text, flags=6),
        symtab=Section(symbols, type=2, flags=0, link=3),
        strtab=Section(b"\0f\0__tgt_target_kernel\0", type=3, flags=0),
        rela=Section(struct.pack("<QQq", len(code) + field, 2 << 32 | kind, addend), type=4, flags=0, link=2, info=1),
    )


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def archived(members):
    entries = (
        f"{name + '/':<48}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)
        for name, data in members.items()
    )
    return b"!<arch>\n" + b"".join(entries)


def fatbin(*entries):
    """Each entry is (kind, SM, payload, flags, plain size)."""
    body = b"".join(
        struct.pack("<HHIQI4xHHI8xQ8xQ", kind, 0x101, 64, len(data), len(data), 0, 8, sm, flags, plain) + data
        for kind, sm, data, flags, plain in entries
    )
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def offload_binary(payload, copies=1):
    """Version 2, whose entries all point at the one payload."""
    start = 32 + 40 * copies
    entries = struct.pack("<HHIQQQQ", 1, 1, 0, 0, 0, start, len(payload)) * copies
    return b"\x10\xff\x10\xad" + struct.pack("<IQQQ", 2, start + len(payload), 32, copies) + entries + payload


def ptx(*kernels, target="sm_80"):
    return "".join(
        [f".version 8.0\n.target {target}\n", *(f".entry {kernel} {{ ret; }}\n" for kernel in kernels)]
    ).encode()
