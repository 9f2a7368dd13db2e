"""CUDA fatbins: one container for each translation unit, with an entry for each target."""

from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from kabi.formats import compression
from kabi.formats.cursor import take, unpack
from kabi.model.errors import Damaged

MAGIC = b"\x50\xed\x55\xba"
_VERSION = 1
_HEADER = Struct("<4xHHQ")
_ENTRY = Struct("<H2xIQI4xHHI8xQ8xQ")

# The kinds of entry.
PTX = 1
CUBIN = 2
LTO_IR = 8

# An entry's flags.
_LZ4 = 0x2000
_ZSTD = 0x8000
_ARCH_SPECIFIC = 0x100000
_FAMILY_SPECIFIC = 0x200000


class Entry(NamedTuple):
    """One image as the fatbin stores it. Its target is known without decompressing it."""

    offset: int
    kind: int
    arch: str
    version: str
    flags: int
    stored: memoryview
    compressed_size: int
    plain_size: int

    def payload(self) -> memoryview:
        """The image's bytes, decompressed if need be."""
        if not self.flags & (_LZ4 | _ZSTD):
            return self.stored
        # Both decoders refuse the padding that follows.
        compressed = take(self.stored, 0, self.compressed_size, "the compressed image")
        if self.flags & _LZ4:
            return compression.lz4_block(compressed, self.plain_size)
        plain, _ = compression.stream("zstd", compressed, self.plain_size)
        return plain


def size(data: memoryview) -> int:
    """The length that the container at the start of the data claims."""
    _, end = _bounds(data)
    return end


def _bounds(data: memoryview) -> tuple[int, int]:
    """Where the header says that the entries start and end."""
    version, header_size, length = unpack(_HEADER, data, 0, "the fatbin's header")
    if version != _VERSION or header_size < _HEADER.size:
        raise Damaged(f"the fatbin has version {version} and a header of {header_size} bytes, not 1 and 16")
    return header_size, header_size + length


def entries(data: memoryview) -> Iterator[Entry]:
    """The entries of the container that starts the data. Those before any damage are still given."""
    offset, end = _bounds(data)
    data = data[:end]
    while offset < end:
        # Unpacked into locals, with no record between: listing a library's targets is little more than this loop.
        fields = unpack(_ENTRY, data, offset, "a fatbin entry's header")
        kind, header_size, padded_size, compressed_size, minor, major, sm, flags, plain_size = fields
        if header_size < _ENTRY.size:
            raise Damaged(f"the entry at {offset:#x} has a header of {header_size} bytes, less than {_ENTRY.size}")
        arch = _arch(sm, flags)
        stored = take(data, offset + header_size, padded_size, f"the {arch} image")
        yield Entry(offset, kind, arch, f"{major}.{minor}", flags, stored, compressed_size, plain_size)
        offset += header_size + padded_size


def _arch(sm: int, flags: int) -> str:
    if flags & _ARCH_SPECIFIC:
        return f"sm_{sm}a"
    if flags & _FAMILY_SPECIFIC:
        return f"sm_{sm}f"
    return f"sm_{sm}"
