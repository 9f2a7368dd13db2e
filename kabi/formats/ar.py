"""`ar` archives, in the GNU, BSD and thin forms."""

from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import at, starts_with, take, text, unpack
from kabi.model.errors import Damaged

MAGIC = b"!<arch>\n"
THIN_MAGIC = b"!<thin>\n"
# The name, the size in decimal, and the end mark.
_HEADER = Struct("16s32x10s2s")
_END_MARK = b"`\n"
_SYMBOL_INDEXES = (b"/", b"/SYM64/", b"/<ECSYMBOLS>/", b"__.SYMDEF", b"__.SYMDEF SORTED", b"__.SYMDEF_64")
# GNU keeps long names in a member of their own. "/12" is the one at offset 12 of it.
_LONG_NAMES = b"//"
_GNU_PREFIX = b"/"
# BSD puts a long name before the member's bytes. "#1/12" is one of 12 bytes.
_BSD_PREFIX = b"#1/"


class Member(NamedTuple):
    name: str
    # None in a thin archive, whose names are paths.
    data: memoryview | None


def members(data: memoryview, *, gives_cut_member: bool = False) -> Iterator[Member]:
    """The files in an archive, without its own tables. A cut is raised, after what is left of its member if asked."""
    is_thin = starts_with(data, THIN_MAGIC)
    long_names = b""
    offset = len(MAGIC)
    while offset < len(data):
        name, size = _header(data, offset)
        offset += _HEADER.size
        is_stored = not is_thin or name == _LONG_NAMES or name in _SYMBOL_INDEXES
        if gives_cut_member and offset < len(data) < offset + size:
            yield Member(text(name).removesuffix("/"), data[offset:])
        body = take(data, offset, size if is_stored else 0, f"the member {text(name).rstrip('/')}")
        padding = len(body) % 2
        offset += len(body) + padding

        if name == _LONG_NAMES:
            # Microsoft's tools end each name with a NUL.
            long_names = bytes(body).replace(b"\0", b"\n")
            continue
        name_length = _number_after(_BSD_PREFIX, name)
        name_offset = _number_after(_GNU_PREFIX, name)
        if name_length is not None:
            name = bytes(take(body, 0, name_length, "a member's name")).rstrip(b"\0")
            body = body[name_length:]
        elif name_offset is not None:
            name = _line_at(long_names, name_offset) or name
        if name not in _SYMBOL_INDEXES:
            yield Member(text(name).removesuffix("/"), body if is_stored else None)


def _header(data: memoryview, offset: int) -> tuple[bytes, int]:
    """The name and the size in a member's header."""
    name, size, end_mark = unpack(_HEADER, data, offset, "a member's header")
    if end_mark != _END_MARK or not size.strip().isdigit():
        raise Damaged("a member's header is damaged", at(offset))
    return name.rstrip(), int(size)


def _number_after(prefix: bytes, name: bytes) -> int | None:
    digits = name.removeprefix(prefix)
    return int(digits) if name.startswith(prefix) and digits.isdigit() else None


def _line_at(lines: bytes, start: int) -> bytes:
    end = lines.find(b"\n", start)
    return lines[start:end] if end >= 0 else b""
