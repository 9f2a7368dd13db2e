"""Tar archives, read once from front to back."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from kabi.formats.cursor import at, skip_zeros, starts_with
from kabi.formats.entries import Entry, EntryType
from kabi.formats.streams import Stream, Stretch, check_member_size
from kabi.model.errors import Damaged, PastLimit, Unsupported, located

if TYPE_CHECKING:
    from tarfile import TarFile, TarInfo

_BLOCK = 512
_MAGIC_OFFSET = 257
_MAGICS = (b"ustar\0", b"ustar  \0")
_CHECKSUM = slice(148, 156)
_OCTAL = re.compile(rb" *([0-7]+)[\0 ]+")
# tarfile holds long names, attributes and maps of holes in memory, whatever size they claim.
_MOST_HEADER_BYTES = 16 << 20
# Before Python 3.11.10, tarfile's search of an extended header is quadratic in a run of digits. No name has this many.
_MOST_DIGITS = 256
_TOO_MANY_DIGITS = rb"(?<!\d)\d{%d}" % (_MOST_DIGITS + 1)


class MissingEnd(Damaged):
    """The archive stops after a whole member, without the zeros that close it."""


def is_tar(data: memoryview) -> bool:
    if any(starts_with(data, magic, _MAGIC_OFFSET) for magic in _MAGICS):
        return True
    # The oldest form has no magic. Its checksum counts its own field as spaces.
    stated = _OCTAL.fullmatch(data[_CHECKSUM])
    if stated is None or len(data) < _BLOCK:
        return False
    return int(stated[1], 8) == sum(data[:_BLOCK]) - sum(data[_CHECKSUM]) + sum(b" " * 8)


def is_empty_tar(data: memoryview) -> bool:
    return len(data) >= _BLOCK and not len(data) % _BLOCK and skip_zeros(data, 0) == len(data)


class _Forward:
    """The file that tarfile reads. It notes the last read, since tarfile ends quietly at a bad header."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self.last_read = b""
        # None while a member's own bytes are read.
        self.allowance: int | None = _MOST_HEADER_BYTES

    def tell(self) -> int:
        return self._stream.position

    def seek(self, position: int) -> None:
        if position < self._stream.position:
            raise Damaged("a tar header points backwards", at(self._stream.position))
        self._stream.skip_to(position, "a member")

    def read(self, size: int) -> bytes:
        if size < 0:
            raise Damaged("a tar header gives a negative size", at(self._stream.position))
        if self.allowance is None:
            return self._stream.read(size)
        self.allowance -= size
        if self.allowance < 0:
            raise PastLimit(f"a member's headers pass kabi's limit of {_MOST_HEADER_BYTES >> 20} MiB")
        self.last_read = self._stream.read(size)
        if size > _BLOCK and re.search(_TOO_MANY_DIGITS, self.last_read):
            raise PastLimit(f"an extended header has more than {_MOST_DIGITS} digits in a row, which is kabi's limit")
        return self.last_read


@contextmanager
def _translated(stream: Stream) -> Iterator[None]:
    import tarfile

    try:
        yield
    # The last three escape from the map of a sparse file, and from a chain of extended headers.
    except (tarfile.TarError, ValueError, IndexError, RecursionError) as error:
        raise Damaged(f"a tar header is truncated or damaged ({error})", at(stream.position)) from None


class _Sparse:
    """A member whose holes tarfile fills in."""

    def __init__(self, file: Any, stream: Stream) -> None:
        self._file = file
        self._stream = stream

    def read(self, size: int, /) -> bytes:
        with _translated(self._stream):
            return bytes(self._file.read(size))


def entries(stream: Stream) -> Iterator[Entry]:
    """Each entry in turn. Damage is raised where it is met, after the entries before it."""
    import tarfile

    source: Any = _Forward(stream)
    with _translated(stream):
        archive = tarfile.TarFile(fileobj=source, encoding="utf-8", errors="backslashreplace")
    while True:
        source.allowance = _MOST_HEADER_BYTES
        with _translated(stream):
            member = archive.next()
        if member is None:
            break
        source.allowance = None
        with located(member.name):
            check_member_size(member.size)
            if member.size < 0:
                raise Damaged("its tar header gives a negative size")
        entry = _entry(archive, member, stream)
        yield entry
        if not member.issparse():
            stream.skip_to(member.offset_data + entry.size, f"the member {member.name}")
            # Some tools stop here, without even the member's padding.
            if stream.position < archive.offset and not stream.read(1):
                raise _missing_end(stream)
        # tarfile keeps every header that it has read.
        vars(archive)["members"].clear()
    _check_end(stream, source.last_read)


def _entry(archive: "TarFile", member: "TarInfo", stream: Stream) -> Entry:
    if member.isdir():
        return Entry(member.name, EntryType.FOLDER)
    if member.issym():
        return Entry(member.name, EntryType.SYMBOLIC_LINK, target=member.linkname)
    if member.islnk():
        return Entry(member.name, EntryType.HARD_LINK, target=member.linkname)
    if member.isdev():
        return Entry(member.name, EntryType.SPECIAL)
    if member.issparse():
        return Entry(member.name, EntryType.FILE, member.size, data=_Sparse(archive.extractfile(member), stream))
    at_hand = stream.at_hand(member.size)
    data = Stretch(stream, member.size) if at_hand is None else at_hand
    return Entry(member.name, EntryType.FILE, member.size, data=data)


def _missing_end(stream: Stream) -> MissingEnd:
    return MissingEnd("truncated: the tar lacks its closing block, so members may be lost", at(stream.position))


def _check_end(stream: Stream, last_block: bytes) -> None:
    if not last_block:
        raise _missing_end(stream)
    if any(last_block) or len(last_block) < _BLOCK:
        # A failure of the stream beneath is the better explanation.
        stream.read(1)
        raise Damaged("a tar header is truncated or damaged", at(stream.position - len(last_block)))
    for block in stream.blocks():
        if any(magic in block for magic in _MAGICS):
            raise Unsupported("more members follow the tar's closing block; repack it as one archive")
