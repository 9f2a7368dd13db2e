"""clang's offload bundles, plain and compressed (CCOB)."""

import re
from collections.abc import Iterator
from itertools import pairwise
from struct import Struct
from typing import Literal, NamedTuple

from kabi.formats import compression
from kabi.formats.cursor import Cursor, starts_with, take, text, unpack
from kabi.model.errors import KabiError

MAGIC, COMPRESSED_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB"
_START = Struct("<4xHH")
# The total size, the plain size and the hash. Version 1 has no total size.
_HEADERS = {1: Struct("<8xI8s"), 2: Struct("<8xII8s"), 3: Struct("<8xQQ8s")}
_METHODS: dict[int, Literal["zlib", "zstd"]] = {0: "zlib", 1: "zstd"}
_TEXT_MARK = re.compile(rb"; __CLANG_OFFLOAD_BUNDLE____START__ (\S+)|\n; __CLANG_OFFLOAD_BUNDLE____END__")


class Entry(NamedTuple):
    id: str
    offset: int
    size: int

    @property
    def is_host(self) -> bool:
        return self.id.startswith("host")


def arch_of(id: str) -> str | None:
    """The target at the end of an id such as hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-."""
    match = re.search(r"-((?:gfx|sm_)\d.*|amdgcnspirv$)", id)
    return match[1] if match else None


def entries(data: memoryview) -> tuple[list[Entry], int]:
    """The entries of the plain bundle that starts the data, and the length that they claim."""
    if not starts_with(data, MAGIC):
        raise KabiError("the compressed data holds no offload bundle")
    cursor, found = Cursor(data, len(MAGIC), "the bundle's table"), []
    count = cursor.integer(8)
    take(data, cursor.offset, 24 * count, f"a table of {count:,} bundle entries")
    for _ in range(count):
        offset, size = cursor.integer(8), cursor.integer(8)
        found.append(Entry(text(cursor.take(cursor.integer(8))), offset, size))
    return found, max([cursor.offset, *(entry.offset + entry.size for entry in found if entry.size)])


def text_entries(data: memoryview) -> Iterator[Entry]:
    """In a bundle of IR text, comments mark the parts."""
    for start, end in pairwise([*_TEXT_MARK.finditer(data), None]):
        if start and start[1]:
            if end is None or end[1]:
                raise KabiError(f"truncated: the bundle's part for {text(start[1])[:80]} has no end mark")
            yield Entry(text(start[1]), start.end(), end.start() - start.end())


def _compressed_header(data: memoryview) -> tuple[Literal["zlib", "zstd"], int, int | None, int]:
    version, method = unpack(_START, data, 0, "the compressed bundle's header")
    if version not in _HEADERS or method not in _METHODS:
        raise KabiError(f"compressed bundle version {version}, method {method}, is unknown; kabi reads 1 to 3")
    *total, plain_size, _ = unpack(_HEADERS[version], data, 0, "the compressed bundle's header")
    if total and total[0] < _HEADERS[version].size:
        raise KabiError(f"the compressed bundle gives its size as {total[0]}, less than its header")
    return _METHODS[method], _HEADERS[version].size, total[0] if total else None, plain_size


def compressed_size(data: memoryview) -> int:
    total = _compressed_header(data)[2]
    return decompress(data)[1] if total is None else len(take(data, 0, total, "the compressed bundle"))


def decompress(data: memoryview) -> tuple[memoryview, int]:
    """The plain bundle, and the length of the compressed one."""
    method, start, total, plain_size = _compressed_header(data)
    stored = data[start:total]
    if total is None and method == "zstd":
        stored = compression.zstd_frame(stored, 1)[0]
    plain, used = compression.stream(method, stored, plain_size)
    return plain, start + used
