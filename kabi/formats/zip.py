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
_BOUNDED, _SIP = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), 64
# zipfile reports an encrypted member as RuntimeError, and lets each codec's own error through.
_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, RuntimeError, ValueError, OSError)


class _View(io.RawIOBase):
    """io.BytesIO would copy the bytes."""

    def __init__(self, data: memoryview) -> None:
        self._data, self._position = data, 0
        self._most = len(data)

    @contextmanager
    def sipping(self, method: int) -> Iterator[None]:
        self._most = self._most if method in _BOUNDED else _SIP
        try:
            yield
        finally:
            self._most = len(self._data)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, len(self._data))[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        chunk = self._data[self._position : self._position + len(buffer)]
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)

    def read(self, size: int = -1) -> bytes:
        return super().read(self._most if size < 0 else min(size, self._most)) or b""


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (*_FAULTS, zstd().ZstdError) as error:
        raise KabiError(f"truncated, damaged or unsupported zip data ({str(error) or 'it ends early'})") from None


class Zip:
    def __init__(self, data: memoryview) -> None:
        self._view = _View(data)
        with _translated():
            self._file = zipfile.ZipFile(self._view)
        self.members = [member for member in self._file.infolist() if not member.filename.endswith("/")]

    def read(self, member: zipfile.ZipInfo, head: int, wanted: Callable[[memoryview], bool]) -> memoryview | None:
        """The member's bytes, if its first ones are wanted."""
        with _translated(), self._file.open(member) as stream, self._view.sipping(member.compress_type):
            start = stream.read(head)
            if not wanted(memoryview(start)):
                return None
            if member.file_size > MAX_ZIP_MEMBER:
                raise KabiError(f"it has {member.file_size:,} bytes, and kabi's limit is {MAX_ZIP_MEMBER >> 30} GiB")
            contents = bytearray(start)
            while block := stream.read(_BLOCK):
                contents += block
            return memoryview(contents)
