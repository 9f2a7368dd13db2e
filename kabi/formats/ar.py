"""`ar` archives, in the GNU, BSD and thin forms."""

from collections.abc import Iterator
from struct import Struct

from kabi.formats.cursor import at, starts_with, take, text, unpack
from kabi.model.errors import KabiError

MAGIC, THIN_MAGIC = b"!<arch>\n", b"!<thin>\n"
_HEADER = Struct("16s32x10s2s")
_INDEXES = ("/", "/SYM64/", "/<ECSYMBOLS>/", "__.SYMDEF", "__.SYMDEF SORTED", "__.SYMDEF_64")


def members(data: memoryview) -> Iterator[tuple[str, memoryview | None]]:
    """Each member's name and bytes. A thin archive has no bytes: its names are paths."""
    thin, long_names, offset = starts_with(data, THIN_MAGIC), b"", len(MAGIC)
    while offset < len(data):
        raw_name, raw_size, end_mark = unpack(_HEADER, data, offset, "a member's header")
        if end_mark != b"`\n" or not raw_size.strip().isdigit():
            raise KabiError("a member's header is damaged", at(offset))
        name, size = raw_name.rstrip(), int(raw_size)
        offset += _HEADER.size
        stored = not thin or name == b"//" or text(name) in _INDEXES
        body = take(data, offset, size if stored else 0, f"the member {text(name).rstrip('/')}")
        offset += len(body) + len(body) % 2
        if name == b"//":
            long_names = bytes(body).replace(b"\0", b"\n")
            continue
        if name.startswith(b"#1/") and name[3:].isdigit():
            length = int(name[3:])
            name, body = bytes(take(body, 0, length, "a member's name")).rstrip(b"\0"), body[length:]
        elif name.startswith(b"/") and name[1:].isdigit():
            start = int(name[1:])
            name = long_names[start : max(start, long_names.find(b"\n", start))] or name
        if text(name) not in _INDEXES:
            yield text(name).removesuffix("/"), body if stored else None
