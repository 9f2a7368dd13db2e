"""Bytes that are read front to back."""

import io
import mmap
from collections.abc import Iterator
from typing import Protocol

from kabi.model.errors import Damaged, KabiError, PastLimit
from kabi.model.limits import MAX_MEMBER

BLOCK = 1 << 20
_RELEASE_EVERY = 16 << 20


class Readable(Protocol):
    def read(self, size: int, /) -> bytes:
        """At most that many bytes, and none only at the end."""


def release(data: memoryview) -> None:
    """Hands back the pages of a mapped file. They are read again if they are needed again."""
    if isinstance(data.obj, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.obj.madvise(mmap.MADV_DONTNEED)


class View:
    """A file over borrowed bytes, which io.BytesIO would copy. The pages behind the reader are handed back."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self._position = 0
        self._unreleased = 0
        self.largest_read = len(data)

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: len(self.data)}
        self._position = max(0, origins[whence] + offset)
        return self._position

    def read(self, size: int = -1) -> bytes:
        if size < 0 or size > self.largest_read:
            size = self.largest_read
        chunk = bytes(self.data[self._position : self._position + size])
        self._position += len(chunk)
        self._unreleased += len(chunk)
        if self._unreleased > _RELEASE_EVERY:
            self._unreleased = 0
            release(self.data)
        return chunk


class Stream:
    """A source with a position, which can only move forward. Once it has failed, every read fails alike."""

    def __init__(self, source: Readable, start: bytes = b"") -> None:
        self._source = source
        # What was read from the source before, to recognise it.
        self._start = start
        self._failure: KabiError | None = None
        self._has_ended = False
        self.position = 0

    def read(self, size: int, /) -> bytes:
        """That many bytes, or fewer at the end. A failure is raised once the bytes before it have been handed out."""
        chunks = []
        missing = size
        if self._start:
            chunks.append(self._start[:size])
            self._start = self._start[size:]
            missing -= len(chunks[0])
        while missing > 0 and not self._has_ended:
            try:
                chunk = self._read_source(min(missing, BLOCK))
            except KabiError as error:
                self._failure = error
                chunk = b""
            if chunk:
                chunks.append(chunk)
                missing -= len(chunk)
            else:
                self._has_ended = True
        if self._failure and size and not chunks:
            raise self._failure
        self.position += size - missing
        return b"".join(chunks)

    def _read_source(self, size: int) -> bytes:
        """Where a subclass turns its source's errors into kabi's."""
        return self._source.read(size)

    def exactly(self, size: int, what: str) -> bytes:
        data = self.read(size)
        if len(data) < size:
            raise self.ended_in(what)
        return data

    def skip_to(self, position: int, what: str) -> None:
        if self.at_hand(position - self.position) is not None:
            return
        while self.position < position:
            if not self.read(min(position - self.position, BLOCK)):
                raise self.ended_in(what)

    def at_hand(self, size: int) -> memoryview | None:
        """The next bytes without a copy, if all of them are in memory. They count as read."""
        if not isinstance(self._source, View) or not 0 <= size <= len(self._source.data) - self.position:
            return None
        start = self.position
        self.position = self._source.seek(start + size)
        return self._source.data[start : self.position]

    def ended_in(self, what: str) -> KabiError:
        """The error for an end that came too early."""
        return self._failure or Damaged(f"truncated: it ends in {what}")

    def blocks(self) -> Iterator[bytes]:
        """All that is left. A checksum at the end is verified on the way."""
        while block := self.read(BLOCK):
            yield block


class Stretch:
    """The next so many bytes of a stream, all of which must be there."""

    def __init__(self, stream: Stream, size: int) -> None:
        self._stream = stream
        self._left = size

    def read(self, size: int, /) -> bytes:
        if not self._left:
            return b""
        chunk = self._stream.read(min(size, self._left))
        if not chunk:
            raise self._stream.ended_in("this member")
        self._left -= len(chunk)
        return chunk


def check_member_size(size: int) -> None:
    if size > MAX_MEMBER:
        raise PastLimit(f"it has {size:,} bytes or more, and kabi's limit for a member is {MAX_MEMBER >> 30} GiB")
