"""LLVM's OffloadBinary, the container of OpenMP device images from clang 15."""

from dataclasses import dataclass
from struct import Struct

from kabi.formats.cursor import c_string, take, unpack
from kabi.model.errors import KabiError

MAGIC = b"\x10\xff\x10\xad"
_HEADER = Struct("<4xIQQQ")
_ENTRY = Struct("<HHIQQQQ")
_STRING = {1: Struct("<QQ"), 2: Struct("<QQ8x")}


@dataclass(frozen=True)
class Member:
    offset: int
    payload: memoryview
    strings: dict[str, str]


def size(data: memoryview) -> int:
    """The length of the container that starts the data."""
    total: int = unpack(_HEADER, data, 0, "the offload container's header")[1]
    if total < _HEADER.size:
        raise KabiError(f"the offload container gives its size as {total}, less than its header")
    return len(take(data, 0, total, "the offload container"))


def members(container: memoryview) -> list[Member]:
    version, _, table, count = unpack(_HEADER, container, 0, "the offload container's header")
    if version not in _STRING:
        raise KabiError(f"offload container version {version} is unknown; kabi reads 1 and 2")
    # Version 1 has one entry, and stores its size where version 2 stores the count.
    entries = take(container, table, _ENTRY.size * (count if version > 1 else 1), "the entry table")
    found = []
    for *_, strings, string_count, offset, length in _ENTRY.iter_unpack(entries):
        record = _STRING[version]
        pairs = record.iter_unpack(take(container, strings, string_count * record.size, "the string table"))
        table = {c_string(container, key, "a key"): c_string(container, value, "a value") for key, value in pairs}
        found.append(Member(offset, take(container, offset, length, "the image"), table))
    return found
