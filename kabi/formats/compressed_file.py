"""Whole files in gzip, bzip2, xz or zstd, decompressed as they are read."""

import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from kabi.formats.compression import zstd
from kabi.formats.streams import Stream
from kabi.model.errors import Damaged, Unsupported

# What `zstd --long=31` writes. The decoder refuses it unless it is told to allow that much.
_LARGEST_WINDOW_LOG = 31


class _Decoder(NamedTuple):
    file: Any
    faults: tuple[type[Exception], ...]


def _gzip(source: Any) -> _Decoder:
    import gzip
    import zlib

    return _Decoder(gzip.GzipFile(fileobj=source), (gzip.BadGzipFile, zlib.error))


def _bzip2(source: Any) -> _Decoder:
    import bz2

    return _Decoder(bz2.BZ2File(source), (OSError,))


def _xz(source: Any) -> _Decoder:
    import lzma

    return _Decoder(lzma.LZMAFile(source), (lzma.LZMAError,))


def _zstd(source: Any) -> _Decoder:
    codec = zstd()
    options = {codec.DecompressionParameter.window_log_max: _LARGEST_WINDOW_LOG}
    return _Decoder(codec.ZstdFile(source, options=options), (codec.ZstdError,))


class Method(NamedTuple):
    name: str
    start: bytes
    # Each of these reads the several streams that parallel compressors write.
    open: Callable[[Any], _Decoder]


_METHODS = (
    Method("gzip", rb"\x1f\x8b\x08", _gzip),
    # The magic of a block, or of the end.
    Method("bzip2", rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", _bzip2),
    Method("xz", rb"\xfd7zXZ\0", _xz),
    # xz's forerunner has no magic, but always these settings and an unknown size.
    Method("lzma", rb"\]\0\0..\xff{8}", _xz),
    # pzstd starts with a skippable frame.
    Method("zstd", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _zstd),
)
# Compiled when it is first used, which a small job on one library never does.
_ANY_START = b"|".join(b"(%b)" % method.start for method in _METHODS)


def method_of(data: memoryview) -> Method | None:
    start = re.match(_ANY_START, data, re.DOTALL)
    return _METHODS[start.lastindex - 1] if start and start.lastindex else None


class Decompressed(Stream):
    def __init__(self, method: Method, source: Stream) -> None:
        try:
            self._decoder = method.open(source)
        except ImportError as error:
            if error.name not in sys.stdlib_module_names:
                raise
            raise Unsupported(f"this Python was built without {error.name}, so it cannot read {method.name}") from None
        self._method = method
        super().__init__(self._decoder.file)

    def _read_source(self, size: int) -> bytes:
        try:
            # The decoder's `read` would drop the bytes that came before a fault.
            return bytes(self._decoder.file.read1(size))
        except EOFError:
            raise Damaged(f"the {self._method.name} data is truncated") from None
        except self._decoder.faults as error:
            raise Damaged(f"the {self._method.name} data is damaged ({error})") from None
