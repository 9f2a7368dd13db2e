"""CUDA fatbins: one container for each translation unit, with an entry for each target."""

from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from kabi.formats import compression
from kabi.formats.cursor import take, unpack
from kabi.model.errors import KabiError

MAGIC = b"\x50\xed\x55\xba"
PTX, CUBIN, LTO_IR = 1, 2, 8
_HEADER = Struct("<4xHHQ")
_ENTRY = Struct("<H2xIQI4xHHI8xQ8xQ")
_LZ4, _ZSTD, _ARCH_SPECIFIC, _FAMILY = 0x2000, 0x8000, 0x100000, 0x200000


class Entry(NamedTuple):
    offset: int
    kind: int
    arch: str
    version: str
    flags: int
    stored: memoryview
    compressed_size: int
    plain_size: int

    def payload(self) -> memoryview:
        if not self.flags & (_LZ4 | _ZSTD):
            return self.stored
        # Both decoders refuse the padding that follows.
        compressed = take(self.stored, 0, self.compressed_size, "the compressed image")
        if self.flags & _LZ4:
            return compression.lz4_block(compressed, self.plain_size)
        return compression.stream("zstd", compressed, self.plain_size)[0]


def size(data: memoryview) -> int:
    """The length that the container at the start of the data claims."""
    version, header_size, length = unpack(_HEADER, data, 0, "the fatbin's header")
    if version != 1 or header_size < _HEADER.size:
        raise KabiError(f"the fatbin has version {version} and a header of {header_size} bytes, not 1 and 16")
    return int(header_size + length)


def entries(data: memoryview) -> Iterator[Entry]:
    """Those before any damage are still given."""
    offset, end = unpack(_HEADER, data, 0, "the fatbin's header")[1], size(data)
    data = data[:end]
    while offset < end:
        kind, header_size, padded, compressed, minor, major, sm, flags, plain = unpack(
            _ENTRY, data, offset, "a fatbin entry's header"
        )
        if header_size < _ENTRY.size:
            raise KabiError(f"the entry at {offset:#x} has a header of {header_size} bytes, less than {_ENTRY.size}")
        suffix = "a" if flags & _ARCH_SPECIFIC else "f" if flags & _FAMILY else ""
        stored = take(data, offset + header_size, padded, f"the sm_{sm}{suffix} image")
        yield Entry(offset, kind, f"sm_{sm}{suffix}", f"{major}.{minor}", flags, stored, compressed, plain)
        offset += header_size + padded
