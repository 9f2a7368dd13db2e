"""cpio archives in the "new ASCII" form, which is what an rpm holds."""

import re
import stat
from collections.abc import Iterator
from typing import NamedTuple

from kabi.formats.cursor import at, text
from kabi.formats.entries import Entry, EntryType
from kabi.formats.streams import Stream, Stretch, check_member_size
from kabi.model.errors import Damaged, Unsupported

_MAGIC_SIZE = 6
_FIELD_SIZE = 8
_FIELDS = 13
_HEADER = rb"07070[12][0-9a-fA-F]{%d}" % (_FIELDS * _FIELD_SIZE)
_LARGE_FILES = b"07070X"
_LAST_NAME = "TRAILER!!!"
_ALIGNMENT = 4
_LONGEST_PATH = 1 << 16


class _Header(NamedTuple):
    inode: int
    mode: int
    user: int
    group: int
    links: int
    time: int
    size: int
    device_major: int
    device_minor: int
    special_major: int
    special_minor: int
    name_size: int
    checksum: int


def is_cpio(data: memoryview) -> bool:
    return bool(re.match(_HEADER, data)) or data[:_MAGIC_SIZE] == _LARGE_FILES


def entries(stream: Stream) -> Iterator[Entry]:
    """Each entry in turn. Damage is raised where it is met, after the entries before it."""
    # Of a file's hard links, only the last has the bytes. The others wait here for it.
    waiting: dict[tuple[int, int, int], list[str]] = {}
    while True:
        header = _header(stream)
        name = _path(stream, header.name_size, "a member's name")
        _skip_padding(stream, stream.position, name)
        if name == _LAST_NAME:
            break
        end = stream.position + header.size
        identity = (header.device_major, header.device_minor, header.inode)
        if not stat.S_ISREG(header.mode):
            yield _other_entry(stream, name, header)
        elif header.links > 1 and not header.size:
            waiting.setdefault(identity, []).append(name)
        else:
            check_member_size(header.size)
            yield Entry(name, EntryType.FILE, header.size, data=Stretch(stream, header.size))
            yield from (Entry(link, EntryType.HARD_LINK, target=name) for link in waiting.pop(identity, []))
        _skip_padding(stream, end, name)
    for names in waiting.values():
        yield from (Entry(empty, EntryType.FILE, data=memoryview(b"")) for empty in names)
    # An initial RAM disk is several archives in a row.
    if any(block.strip(b"\0") for block in stream.blocks()):
        raise Unsupported("more data follows the cpio archive's last entry")


def _header(stream: Stream) -> _Header:
    start = stream.position
    magic = stream.exactly(_MAGIC_SIZE, "a cpio header")
    if magic == _LARGE_FILES:
        raise Unsupported("this rpm has a file of over 4 GiB, and kabi cannot read that form; unpack it first")
    fields = stream.exactly(_FIELDS * _FIELD_SIZE, "a cpio header")
    if not re.match(_HEADER, magic + fields):
        raise Damaged("a cpio header is damaged", at(start))
    return _Header(*(int(fields[offset : offset + _FIELD_SIZE], 16) for offset in range(0, len(fields), _FIELD_SIZE)))


def _other_entry(stream: Stream, name: str, header: _Header) -> Entry:
    if stat.S_ISLNK(header.mode):
        return Entry(name, EntryType.SYMBOLIC_LINK, target=_path(stream, header.size, "a link's target"))
    return Entry(name, EntryType.FOLDER if stat.S_ISDIR(header.mode) else EntryType.SPECIAL)


def _path(stream: Stream, size: int, what: str) -> str:
    if size > _LONGEST_PATH:
        raise Damaged(f"a cpio header gives {what} {size:,} bytes", at(stream.position))
    return text(stream.exactly(size, what).rstrip(b"\0"))


def _skip_padding(stream: Stream, end: int, name: str) -> None:
    stream.skip_to(end + -end % _ALIGNMENT, f"the member {name}")
