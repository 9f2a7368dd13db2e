"""Wheels and zips, read in memory."""

import io
import lzma
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kabi.model.errors import KabiError

MEMBER_LIMIT = 16 << 30
_BLOCK = 1 << 20
# zipfile reports an encrypted member as RuntimeError, and lets each codec's own error through.
_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, RuntimeError, ValueError, OSError)


class _View(io.RawIOBase):
    """io.BytesIO would copy the bytes."""

    def __init__(self, data: memoryview) -> None:
        self._data, self._position = data, 0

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
        return super().read(len(self._data) if size < 0 else min(size, len(self._data))) or b""


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise KabiError(f"truncated, damaged or unsupported zip data ({error or 'it ends early'})") from None


class Zip:
    def __init__(self, data: memoryview) -> None:
        with _translated():
            self._file = zipfile.ZipFile(_View(data))
        self.members = [member for member in self._file.infolist() if not member.filename.endswith("/")]

    def read(self, member: zipfile.ZipInfo, head: int, wanted: Callable[[memoryview], bool]) -> memoryview | None:
        """The member's bytes, if its first ones are wanted."""
        with _translated(), self._file.open(member) as stream:
            start = stream.read(head)
            if not wanted(memoryview(start)):
                return None
            if member.file_size > MEMBER_LIMIT:
                raise KabiError(f"it has {member.file_size:,} bytes, and kabi's limit is {MEMBER_LIMIT >> 30} GiB")
            contents = bytearray(start)
            while block := stream.read(_BLOCK):
                contents += block
            return memoryview(contents)
