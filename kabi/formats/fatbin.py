"""CUDA fatbins: one container for each translation unit, with an entry for each target."""

from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from kabi.formats import compression
from kabi.formats.cursor import starts_with, take, unpack
from kabi.model.errors import Damaged, Unsupported
from kabi.model.wording import counted

MAGIC = b"\x50\xed\x55\xba"
_VERSION = 1
_HEADER = Struct("<4xHHQ")
_ENTRY = Struct("<H2xIQIIHHI8xQQQ")
# A member of a concatenated entry has an entry's header, with its payload's offset in place of the header's size.
_MEMBER = Struct("<H2xIQ4xIHHIIIQ16x")
_MEMBER_TABLE = Struct("<II")
_MEMBER_ALIGNMENT = 8
# The offset and the length of an entry's options.
_OPTIONS = Struct("<II")

# The kinds of entry.
PTX = 1
CUBIN = 2
LTO_IR = 8
RELOCATABLE_PTX = 64
TILE_IR = 128
CONCATENATED = 256

# An entry's flags.
_LZ4 = 0x2000
_ZSTD = 0x8000
_ARCH_SPECIFIC = 0x100000
_FAMILY_SPECIFIC = 0x200000
# A cubin's options repeat its .nv.compat records. This first one gives it the suffix a, whatever the flags say.
_ARCH_SPECIFIC_OPTIONS = b"\x00\x02\x09\x01"


class Entry(NamedTuple):
    """One image as the fatbin stores it, or several as one stream. A target is known without decompressing it."""

    offset: int
    kind: int
    arch: str
    version: str
    flags: int
    stored: memoryview
    compressed_size: int
    plain_size: int
    is_obfuscated: bool
    # Of a concatenated entry: the rest of its header, which lists its members.
    table: memoryview | None
    header_size: int

    @property
    def is_zstd(self) -> bool:
        return bool(self.flags & _ZSTD)

    @property
    def is_compressed(self) -> bool:
        """Whether it is, in a way that kabi knows or not."""
        return bool(self.flags & (_LZ4 | _ZSTD) or (self.compressed_size and self.plain_size))

    def payload(self) -> memoryview:
        """The entry's bytes, decompressed if need be."""
        if self.is_obfuscated:
            raise Unsupported("the image is obfuscated, so that only NVIDIA's tools can read it")
        if not self.flags & (_LZ4 | _ZSTD):
            if self.is_compressed:
                raise Unsupported(f"the image is compressed in a way that kabi does not know (flags {self.flags:#x})")
            return self.stored
        # Both decoders refuse the padding that follows.
        compressed = take(self.stored, 0, self.compressed_size, "the compressed image")
        if self.flags & _LZ4:
            return compression.lz4_block(compressed, self.plain_size)
        plain, _ = compression.stream("zstd", compressed, self.plain_size)
        return plain


class Member(NamedTuple):
    """One image of a concatenated entry. Its offset is in that entry's payload."""

    offset: int
    kind: int
    arch: str
    version: str
    size: int


def size(data: memoryview) -> int:
    """The length that the container at the start of the data claims."""
    _, end = _bounds(data)
    return end


def _bounds(data: memoryview) -> tuple[int, int]:
    """Where the header says that the entries start and end."""
    version, header_size, length = unpack(_HEADER, data, 0, "the fatbin's header")
    if version > _VERSION:
        raise Unsupported(f"the fatbin has version {version}, and kabi reads only version {_VERSION}")
    if version != _VERSION or header_size < _HEADER.size:
        raise Damaged(f"the fatbin has version {version} and a header of {counted(header_size, 'byte')}, not 1 and 16")
    return header_size, header_size + length


def entries(data: memoryview) -> Iterator[Entry]:
    """The entries of the container that starts the data. Those before any damage are still given."""
    offset, end = _bounds(data)
    data = data[:end]
    while offset < end:
        # Unpacked into locals, with no record between: listing a library's targets is little more than this loop.
        fields = unpack(_ENTRY, data, offset, "a fatbin entry's header")
        kind, header_size, padded_size, compressed_size, options, minor, major, sm, flags, key, plain_size = fields
        if header_size < _ENTRY.size:
            raise Damaged(
                f"the entry at {offset:#x} has a header of {counted(header_size, 'byte')}, less than {_ENTRY.size}"
            )
        start = offset + header_size
        if options and kind == CUBIN:
            flags |= _flags_in_options(data[offset:start], options)
        arch = _arch(sm, flags)
        stored = take(data, start, padded_size, f"the {arch} image")
        table = data[offset + _ENTRY.size : start] if kind == CONCATENATED else None
        version = f"{major}.{minor}"
        yield Entry(
            offset, kind, arch, version, flags, stored, compressed_size, plain_size, key != 0, table, header_size
        )
        offset = start + padded_size


def options_of(data: memoryview, entry: Entry) -> bytes:
    """The options of an entry of the container that starts the data. For PTX they are those of ptxas."""
    header = data[entry.offset :]
    _, _, _, _, record, *_ = unpack(_ENTRY, header, 0, "a fatbin entry's header")
    if not record:
        return b""
    start, length = unpack(_OPTIONS, header, record, "a fatbin entry's options")
    return bytes(take(header, start, length, "a fatbin entry's options"))


def members(entry: Entry) -> Iterator[Member]:
    """The images of a concatenated entry. Those before any damage are still given."""
    assert entry.table is not None
    count, table_size = unpack(_MEMBER_TABLE, entry.table, 0, "the table of concatenated images")
    table = take(entry.table, 0, table_size, "the table of concatenated images")
    position = _MEMBER_TABLE.size
    room = entry.plain_size or len(entry.stored)
    for _ in range(count):
        member, header_size = _member(table[position:])
        # Members that shared their bytes would multiply the work.
        room -= member.size
        if room < 0:
            raise Damaged("the concatenated images are larger than the entry that holds them")
        yield member
        position += header_size
    if table_size - position >= _MEMBER.size:
        raise Damaged(f"the table of concatenated images counts {count}, but has room for more")


def _member(header: memoryview) -> tuple[Member, int]:
    """The member whose header starts the data, and that header's length, which is not stored."""
    what = "a concatenated image's header"
    kind, offset, size, options, minor, major, sm, name, name_length, flags = unpack(_MEMBER, header, 0, what)
    end = _MEMBER.size
    # The name and the options each take one byte more than their length.
    if name:
        end = max(end, name + name_length + 1)
    if options:
        options_start, options_length = unpack(_OPTIONS, header, options, what)
        end = max(end, options + _OPTIONS.size, options_start + options_length + 1)
        if kind == CUBIN:
            flags |= _flags_in_options(header, options)
    padding = -end % _MEMBER_ALIGNMENT
    return Member(offset, kind, _arch(sm, flags), f"{major}.{minor}", size), end + padding


def _flags_in_options(header: memoryview, options: int) -> int:
    """The flags that a cubin's options imply."""
    if options + _OPTIONS.size > len(header):
        return 0
    start, _ = _OPTIONS.unpack_from(header, options)
    return _ARCH_SPECIFIC if starts_with(header, _ARCH_SPECIFIC_OPTIONS, start) else 0


def _arch(sm: int, flags: int) -> str:
    if flags & _ARCH_SPECIFIC:
        return f"sm_{sm}a"
    if flags & _FAMILY_SPECIFIC:
        return f"sm_{sm}f"
    return f"sm_{sm}"
