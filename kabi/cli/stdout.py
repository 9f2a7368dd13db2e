"""A standard output whose failures can be told from every other error of the system."""

import errno
import io
import sys
from typing import Any


class WriteFailed(OSError):
    """Standard output did not take the result."""


class _Watched(io.RawIOBase):
    def __init__(self, stream: io.TextIOWrapper) -> None:
        # Under `python -u` there is no buffer in between.
        self._raw: Any = getattr(stream.buffer, "raw", stream.buffer)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def write(self, data: Any) -> int | None:
        try:
            written: int | None = self._raw.write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            # That is how Windows reports a pipe that nobody reads.
            if sys.platform == "win32" and error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, error.strerror) from None
            raise WriteFailed(error.errno, error.strerror) from None
        return written


def watched(stream: io.TextIOWrapper) -> io.TextIOWrapper:
    """A stream to the same place that raises `WriteFailed`, except for a closed pipe."""
    stream.flush()
    buffer = io.BufferedWriter(_Watched(stream))
    is_eager = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(buffer, stream.encoding, stream.errors, newline="\n", line_buffering=is_eager)
