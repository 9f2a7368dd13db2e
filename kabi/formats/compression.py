"""Decompression that trusts neither the stated size nor the decoder's silence."""

import sys
import threading
from contextlib import suppress
from types import ModuleType
from typing import Any, Literal

from kabi.model.errors import Damaged, KabiError, PastLimit, Unsupported
from kabi.model.limits import MAX_DECOMPRESSED
from kabi.model.wording import counted

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_BLOCK = 1 << 20
# A zstd block holds at most 128 KiB, so this much input is enough to decode the first.
_ZSTD_FIRST_BLOCK = 256 << 10
# The most that one byte of an LZ4 block can stand for.
_LZ4_RATIO = 255
# The widest window that zstd writes. Its decoder refuses one over 128 MiB unless it is told otherwise.
_ZSTD_WINDOW_LOG = 31
_LARGEST_KEPT = 32 << 20

# Holds each thread's latest buffer.
_latest = threading.local()


def zstd() -> ModuleType:
    """The zstd module, imported on first use."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _zstd_decoder() -> Any:
    codec = zstd()
    return codec.ZstdDecompressor(options={codec.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG})


def _refusal(method: str, data: memoryview, error: Exception) -> KabiError:
    """Why a decoder refused the data."""
    if method == "zstd" and _needs_dictionary(data):
        return Unsupported("the zstd data was compressed with a dictionary, which kabi does not have")
    cause = str(error).split(": ")[-1]
    return Damaged(f"the {method} data is damaged ({cause})")


def _needs_dictionary(frame: memoryview) -> bool:
    try:
        return bool(zstd().get_frame_info(frame).dictionary_id)
    except zstd().ZstdError:
        return False


def check_limit(size: int) -> None:
    if size > MAX_DECOMPRESSED:
        raise PastLimit(f"it decompresses to {size:,} bytes or more, and kabi's limit is {MAX_DECOMPRESSED >> 30} GiB")


def _exactly(plain: bytes | memoryview, size: int, method: str) -> memoryview:
    """The decompressed bytes, if they are as many as the container said."""
    if len(plain) != size:
        found = "more than that" if len(plain) > size else f"{len(plain):,}"
        raise Damaged(f"the {method} data should hold {counted(size, 'byte')}, but holds {found}")
    return memoryview(plain)


def _room(size: int) -> memoryview:
    """Bytes to decode into: the latest buffer, if nothing looks at it any more.

    To clear a new one, or to copy out of a decoder's own, takes a third as long as to decode LZ4.
    """
    buffer = getattr(_latest, "buffer", None)
    if buffer is None or len(buffer) < size or _has_views(buffer):
        buffer = bytearray(size)
        _latest.buffer = buffer if size <= _LARGEST_KEPT else None
    return memoryview(buffer)[:size]


def _has_views(buffer: bytearray) -> bool:
    # A bytearray cannot change its length while there is a view of it.
    try:
        buffer.append(0)
    except BufferError:
        return True
    buffer.pop()
    return False


def lz4_block(data: memoryview, size: int) -> memoryview:
    """The `size` bytes that an LZ4 block holds."""
    import cramjam

    check_limit(size)
    if size > _LZ4_RATIO * len(data):
        raise Damaged(f"{counted(len(data), 'byte')} of LZ4 data cannot hold {size:,}")
    plain = _room(size)
    try:
        length = cramjam.lz4.decompress_block_into(data, plain, output_len=size)
    except cramjam.DecompressionError:
        raise Damaged("the LZ4 data is damaged") from None
    return _exactly(plain[:length], size, "LZ4")


def stream(method: Literal["zstd", "zlib"], data: memoryview, size: int) -> tuple[memoryview, int]:
    """The `size` bytes held by the stream that starts the data, and how many bytes of the data it took."""
    import zlib

    check_limit(size)
    decoder: Any = _zstd_decoder() if method == "zstd" else zlib.decompressobj()
    try:
        # One byte more than is due shows a stream that holds too much.
        plain = decoder.decompress(data, size + 1)
    except (zstd().ZstdError, zlib.error) as error:
        raise _refusal(method, data, error) from None
    if not decoder.eof and len(plain) <= size:
        raise Damaged(f"the {method} data is truncated")
    used = len(data) - len(decoder.unused_data)
    return _exactly(plain, size, method), used


def zstd_length(data: memoryview | bytes, level: int, *, matches_far: bool) -> int:
    """How long the data is once it is compressed."""
    codec = zstd()
    options = {codec.CompressionParameter.compression_level: level}
    if matches_far:
        options[codec.CompressionParameter.enable_long_distance_matching] = 1
    compressor = codec.ZstdCompressor(options=options)
    return len(compressor.compress(data, compressor.FLUSH_FRAME))


def whole_frame(frame: memoryview) -> memoryview:
    """What a zstd frame holds. One that states no size is measured first, so that a bomb fills no memory."""
    size = zstd().get_frame_info(frame).decompressed_size
    if size is None:
        size = _measure(frame)
    plain, _ = stream("zstd", frame, size)
    return plain


def _measure(frame: memoryview) -> int:
    """How many bytes a zstd frame holds, counted without keeping them."""
    codec = zstd()
    decoder = _zstd_decoder()
    size = 0
    # Damage ends the count; the second pass reports it.
    with suppress(codec.ZstdError):
        block = decoder.decompress(frame, _BLOCK)
        while block:
            size += len(block)
            check_limit(size)
            if decoder.eof:
                break
            block = decoder.decompress(b"", _BLOCK)
    return size


def zstd_frame(data: memoryview, head: int) -> tuple[memoryview, memoryview]:
    """The frame that starts the data, and the first bytes of what it holds."""
    codec = zstd()
    try:
        frame = data[: codec.get_frame_size(data)]
        first_bytes = _zstd_decoder().decompress(frame[:_ZSTD_FIRST_BLOCK], head)
        return frame, memoryview(first_bytes)
    except codec.ZstdError as error:
        if _needs_dictionary(data):
            raise _refusal("zstd", data, error) from None
        raise Damaged("the zstd frame is truncated or damaged") from None
