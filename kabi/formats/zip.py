"""Wheels and zips, read in memory."""

import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kabi.formats.compression import zstd
from kabi.model.errors import KabiError
from kabi.model.limits import MAX_ZIP_MEMBER

_BLOCK = 1 << 20
# zipfile bounds what one read of deflate may give. With other methods it is the input that must be small.
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_SMALL_READ = 64
# zipfile reports an encrypted member as RuntimeError, and lets each codec's own error through.
_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, RuntimeError, ValueError, OSError)


class _View(io.RawIOBase):
    """A file over borrowed bytes, which io.BytesIO would copy."""

    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._position = 0
        self._largest_read = len(data)

    @contextmanager
    def limiting_reads(self, method: int) -> Iterator[None]:
        """Keeps reads small while a member is read whose method of compression needs that."""
        if method not in _BOUNDED_METHODS:
            self._largest_read = _SMALL_READ
        try:
            yield
        finally:
            self._largest_read = len(self._data)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: len(self._data)}
        self._position = max(0, origins[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        chunk = self._data[self._position : self._position + len(buffer)]
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)

    def read(self, size: int = -1) -> bytes:
        if size < 0 or size > self._largest_read:
            size = self._largest_read
        return super().read(size) or b""


@contextmanager
def _translated() -> Iterator[None]:
    """Turns the errors of zipfile and its codecs into a KabiError."""
    try:
        yield
    except (*_FAULTS, zstd().ZstdError) as error:
        cause = str(error) or "it ends early"
        raise KabiError(f"truncated, damaged or unsupported zip data ({cause})") from None


class Zip:
    """An open archive. `members` lists its files, without the folders."""

    def __init__(self, data: memoryview) -> None:
        self._view = _View(data)
        with _translated():
            self._file = zipfile.ZipFile(self._view)
        self.members = [member for member in self._file.infolist() if not member.filename.endswith("/")]

    def read(self, member: zipfile.ZipInfo, head: int, wanted: Callable[[memoryview], bool]) -> memoryview | None:
        """The member's bytes, or None if `wanted` turns down the first `head` of them."""
        with _translated(), self._file.open(member) as stream, self._view.limiting_reads(member.compress_type):
            start = stream.read(head)
            if not wanted(memoryview(start)):
                return None
            if member.file_size > MAX_ZIP_MEMBER:
                raise KabiError(f"it has {member.file_size:,} bytes, and kabi's limit is {MAX_ZIP_MEMBER >> 30} GiB")
            contents = bytearray(start)
            while block := stream.read(_BLOCK):
                contents += block
            return memoryview(contents)
