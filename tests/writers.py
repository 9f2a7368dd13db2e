"""Small writers for the odd inputs that no compiler makes."""

import io
import struct
import zipfile


def elf(machine=62, **sections):
    """An object file. Keywords are section names without their dot."""
    names = b"\0" + b"".join(f".{name}\0".encode() for name in (*sections, "shstrtab"))
    body, table = b"", bytes(64)
    for name, data in (*sections.items(), ("shstrtab", names)):
        kind = 3 if name == "shstrtab" else 1
        table += struct.pack("<IIQQQQ24x", names.index(f".{name}\0".encode()), kind, 2, 0, 64 + len(body), len(data))
        body += data + bytes(-len(data) % 8)
    count = len(sections) + 2
    header = struct.pack("<HHIQQQIHHHHHH", 1, machine, 1, 0, 0, 64 + len(body), 0, 64, 0, 0, 64, count, count - 1)
    return b"\x7fELF\2\1\1" + bytes(9) + header + body + table


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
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


def ptx(*kernels, target="sm_80"):
    return "".join(
        [f".version 8.0\n.target {target}\n", *(f".entry {kernel} {{ ret; }}\n" for kernel in kernels)]
    ).encode()
