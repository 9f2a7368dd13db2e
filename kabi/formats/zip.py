"""Wheels and zips, read in memory."""

import stat
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from kabi.formats.compression import zstd
from kabi.formats.cursor import starts_with, take, text, unpack
from kabi.formats.streams import Stream, View
from kabi.model.errors import Damaged, KabiError, Unsupported

# zipfile bounds what one read of deflate may give. With other methods it is the input that must be small.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_SMALL_READ = 64
_FAULTS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, ValueError, OSError)
_IS_ENCRYPTED = 0x1
# The Unix mode is the upper half of a member's external attributes.
_MODE_SHIFT = 16
_LOCAL_MAGIC = b"PK\x03\x04"
# The method, the stored size, and the lengths of the name and of the extra fields.
_LOCAL_HEADER = struct.Struct("<8xH8xI4xHH")
_ZIP64_SIZES = struct.Struct("<H10xQ")
_ZIP64_TAG = 1


def _faults() -> tuple[type[Exception], ...]:
    """The errors of zipfile and of its codecs."""
    # zipfile has imported lzma if this Python has it.
    lzma = sys.modules.get("lzma")
    return (*_FAULTS, zstd().ZstdError, *([lzma.LZMAError] if lzma else []))


def _translated(error: Exception) -> KabiError:
    # That is a method which zipfile does not know, or whose module this Python lacks.
    if isinstance(error, RuntimeError):
        return Unsupported(f"kabi cannot read this zip data ({error})")
    cause = str(error) or "it ends early"
    return Damaged(f"truncated or damaged zip data ({cause})")


class _Member(Stream):
    def __init__(self, file: Any, view: View, method: int) -> None:
        super().__init__(file)
        self._view = view
        self._is_bounded = method in _BOUNDED_METHODS

    def _read_source(self, size: int) -> bytes:
        if not self._is_bounded:
            self._view.largest_read = _SMALL_READ
        try:
            return self._source.read(size)
        except _faults() as error:
            raise _translated(error) from None
        finally:
            self._view.largest_read = len(self._view.data)


class Zip:
    """An open archive. `members` lists its files and folders."""

    def __init__(self, data: memoryview) -> None:
        self._view: Any = View(data)
        try:
            self._file = zipfile.ZipFile(self._view)
        except _faults() as error:
            raise _translated(error) from None
        self.members = self._file.infolist()

    def open(self, member: zipfile.ZipInfo) -> Stream:
        if member.flag_bits & _IS_ENCRYPTED:
            raise Unsupported("it is encrypted")
        try:
            return _Member(self._file.open(member), self._view, member.compress_type)
        except _faults() as error:
            raise _translated(error) from None


def is_link(member: zipfile.ZipInfo) -> bool:
    """Whether the member is a symbolic link, whose bytes are its target."""
    return stat.S_ISLNK(member.external_attr >> _MODE_SHIFT)


def stored_members(data: memoryview) -> Iterator[tuple[str, memoryview]]:
    """The uncompressed members at the start of a zip that has lost its directory. The last may be cut short."""
    offset = 0
    while starts_with(data, _LOCAL_MAGIC, offset):
        method, size, name_size, extra_size = unpack(_LOCAL_HEADER, data, offset, "a zip member's header")
        if method != zipfile.ZIP_STORED:
            return
        offset += _LOCAL_HEADER.size
        name = text(take(data, offset, name_size, "a zip member's name"))
        extra = take(data, offset + name_size, extra_size, "a zip member's extra fields")
        if len(extra) >= _ZIP64_SIZES.size:
            tag, long_size = _ZIP64_SIZES.unpack_from(extra)
            size = long_size if tag == _ZIP64_TAG else size
        offset += name_size + extra_size
        yield name, data[offset : offset + size]
        offset += size
