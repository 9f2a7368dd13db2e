"""Decompression that trusts neither the stated size nor the decoder's silence."""

import sys
from types import ModuleType
from typing import Any, Literal

from kabi.model.errors import KabiError

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
LIMIT = 4 << 30
# The most that one byte of an LZ4 block can stand for.
_LZ4_RATIO = 255


def _zstd() -> ModuleType:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _check_limit(size: int) -> None:
    if size > LIMIT:
        raise KabiError(f"it decompresses to {size:,} bytes, and kabi's limit is {LIMIT >> 30} GiB")


def _exactly(plain: bytes, size: int, method: str) -> memoryview:
    if len(plain) != size:
        found = "more than that" if len(plain) > size else f"{len(plain):,}"
        raise KabiError(f"the {method} data should hold {size:,} bytes, but holds {found}")
    return memoryview(plain)


def lz4_block(data: memoryview, size: int) -> memoryview:
    import lz4.block

    _check_limit(size)
    if size > _LZ4_RATIO * len(data):
        raise KabiError(f"{len(data):,} bytes of LZ4 data cannot hold {size:,}")
    try:
        return _exactly(lz4.block.decompress(data, uncompressed_size=size), size, "LZ4")
    except (lz4.block.LZ4BlockError, OverflowError):
        raise KabiError("the LZ4 data is damaged") from None


def stream(method: Literal["zstd", "zlib"], data: memoryview, size: int | None) -> tuple[memoryview, int]:
    """The stream that starts the data, and how many bytes it took."""
    import zlib

    _check_limit(size or 0)
    decoder: Any = _zstd().ZstdDecompressor() if method == "zstd" else zlib.decompressobj()
    try:
        plain = decoder.decompress(data, (LIMIT if size is None else size) + 1)
    except (_zstd().ZstdError, zlib.error) as error:
        raise KabiError(f"the {method} data is damaged ({str(error).rpartition(': ')[2]})") from None
    _check_limit(len(plain))
    if not decoder.eof and (size is None or len(plain) <= size):
        raise KabiError(f"the {method} data is truncated")
    return _exactly(plain, len(plain) if size is None else size, method), len(data) - len(decoder.unused_data)


def zstd_frame(data: memoryview, head: int) -> tuple[memoryview, memoryview]:
    """The frame that starts the data, and the first bytes of what it holds."""
    zstd = _zstd()
    try:
        frame = data[: zstd.get_frame_size(data)]
        # A block holds at most 128 KiB, so this much input is enough.
        return frame, memoryview(zstd.ZstdDecompressor().decompress(frame[: 1 << 18], head))
    except zstd.ZstdError:
        raise KabiError("the zstd frame is truncated or damaged") from None
