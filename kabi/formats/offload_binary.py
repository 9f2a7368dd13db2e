"""LLVM's OffloadBinary, the container of OpenMP device images from clang 15."""

from dataclasses import dataclass
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import c_string, take, unpack
from kabi.model.errors import Damaged, Unsupported

MAGIC = b"\x10\xff\x10\xad"
_HEADER = Struct("<4xIQQQ")
# After the kinds: the flags, the offset and count of the strings, and the offset and size of the image.
_ENTRY = Struct("<4xIQQQQ")
# The flag of an entry that has only strings.
_OIF_METADATA = 1
# The offsets of a key and of its value, in each version.
_STRING_PAIRS = {1: Struct("<QQ"), 2: Struct("<QQ8x")}


@dataclass(frozen=True)
class Member:
    """One image, with the strings that describe it, such as "triple" and "arch"."""

    offset: int
    payload: memoryview
    strings: dict[str, str]


class _Header(NamedTuple):
    version: int
    size: int
    entry_table: int
    entry_count: int


def _header(data: memoryview) -> _Header:
    header = _Header._make(unpack(_HEADER, data, 0, "the offload container's header"))
    if header.version not in _STRING_PAIRS:
        raise Unsupported(f"offload container version {header.version} is unknown; kabi reads 1 and 2")
    if header.version == 1:
        # Version 1 has one entry, and stores its size where version 2 stores the count.
        return header._replace(entry_count=1)
    return header


def size(data: memoryview) -> int:
    """The length of the container that starts the data."""
    total = _header(data).size
    if total < _HEADER.size:
        raise Damaged(f"the offload container gives its size as {total}, less than its header")
    return len(take(data, 0, total, "the offload container"))


def members(container: memoryview) -> list[Member]:
    """The images in one container."""
    header = _header(container)
    entries = take(container, header.entry_table, _ENTRY.size * header.entry_count, "the entry table")
    found = []
    for flags, string_table, string_count, image_offset, image_size in _ENTRY.iter_unpack(entries):
        if flags & _OIF_METADATA and not image_size:
            continue
        strings = _strings(container, _STRING_PAIRS[header.version], string_table, string_count)
        payload = take(container, image_offset, image_size, "the image")
        found.append(Member(image_offset, payload, strings))
    return found


def _strings(container: memoryview, pair: Struct, offset: int, count: int) -> dict[str, str]:
    table = take(container, offset, count * pair.size, "the string table")
    strings = {}
    for key_offset, value_offset in pair.iter_unpack(table):
        key = c_string(container, key_offset, "a key")
        strings[key] = c_string(container, value_offset, "a value")
    return strings
