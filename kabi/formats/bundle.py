"""clang's offload bundles, plain and compressed (CCOB)."""

import re
from collections.abc import Iterator
from struct import Struct
from typing import Literal, NamedTuple

from kabi.formats import compression
from kabi.formats.cursor import Cursor, starts_with, take, text, unpack
from kabi.model.errors import Damaged, Unsupported
from kabi.model.wording import counted

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_MAGIC = b"CCOB"

# Every number in a plain bundle's table has this size. An entry has three: its offset, its size and its id's length.
_NUMBER_SIZE = 8
_SMALLEST_ENTRY = 3 * _NUMBER_SIZE

_VERSION_AND_METHOD = Struct("<4xHH")
# The total size and the plain size, before a hash. Version 1 has no total size.
_COMPRESSED_HEADERS = {1: Struct("<8xI8x"), 2: Struct("<8xII8x"), 3: Struct("<8xQQ8x")}
_METHODS: dict[int, Literal["zlib", "zstd"]] = {0: "zlib", 1: "zstd"}

# Only a start mark gives an id.
_TEXT_MARK = re.compile(rb"; __CLANG_OFFLOAD_BUNDLE____START__ (?P<id>\S+)|\n; __CLANG_OFFLOAD_BUNDLE____END__")
_LONGEST_ID_SHOWN = 80


class Entry(NamedTuple):
    """Where the part for one target lies in its bundle."""

    id: str
    offset: int
    size: int

    @property
    def is_host(self) -> bool:
        return self.id.startswith("host")


class _CompressedHeader(NamedTuple):
    method: Literal["zlib", "zstd"]
    size: int
    total_size: int | None
    plain_size: int


def arch_of(id: str) -> str | None:
    """The target at the end of an id such as hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-."""
    match = re.search(r"-((?:gfx|sm_)\d.*|amdgcnspirv$)", id)
    return match[1] if match else None


def entries(data: memoryview) -> tuple[list[Entry], int]:
    """The entries of the plain bundle that starts the data, and the length that they claim."""
    if not starts_with(data, MAGIC):
        raise Damaged("the compressed data holds no offload bundle")
    cursor = Cursor(data, len(MAGIC), "the bundle's table")
    count = cursor.integer(_NUMBER_SIZE)
    # A count that cannot fit is refused before any entry is read.
    take(data, cursor.offset, _SMALLEST_ENTRY * count, f"a table of {counted(count, 'bundle entry', 'bundle entries')}")
    found = []
    for _ in range(count):
        offset = cursor.integer(_NUMBER_SIZE)
        size = cursor.integer(_NUMBER_SIZE)
        id_length = cursor.integer(_NUMBER_SIZE)
        found.append(Entry(text(cursor.take(id_length)), offset, size))
    ends = [entry.offset + entry.size for entry in found if entry.size]
    return found, max([cursor.offset, *ends])


def text_entries(data: memoryview) -> Iterator[Entry]:
    """The entries of a bundle of IR text, in which comments mark the parts."""
    marks = _TEXT_MARK.finditer(data)
    for start in marks:
        if not start["id"]:
            continue
        id = text(start["id"])
        end = next(marks, None)
        if end is None or end["id"]:
            raise Damaged(f"truncated: the bundle's part for {id[:_LONGEST_ID_SHOWN]} has no end mark")
        yield Entry(id, start.end(), end.start() - start.end())


def _compressed_header(data: memoryview) -> _CompressedHeader:
    what = "the compressed bundle's header"
    version, method = unpack(_VERSION_AND_METHOD, data, 0, what)
    if version not in _COMPRESSED_HEADERS or method not in _METHODS:
        raise Unsupported(f"compressed bundle version {version}, method {method}, is unknown; kabi reads 1 to 3")
    record = _COMPRESSED_HEADERS[version]
    if version == 1:
        (plain_size,) = unpack(record, data, 0, what)
        return _CompressedHeader(_METHODS[method], record.size, None, plain_size)
    total_size, plain_size = unpack(record, data, 0, what)
    if total_size < record.size:
        raise Damaged(f"the compressed bundle gives its size as {total_size}, less than its header")
    return _CompressedHeader(_METHODS[method], record.size, total_size, plain_size)


def compressed_size(data: memoryview) -> int:
    """The length of the compressed bundle that starts the data. Version 1 is decompressed to find it."""
    total_size = _compressed_header(data).total_size
    if total_size is None:
        _, length = decompress(data)
        return length
    return len(take(data, 0, total_size, "the compressed bundle"))


def decompress(data: memoryview) -> tuple[memoryview, int]:
    """The plain bundle, and the length of the compressed one."""
    header = _compressed_header(data)
    stored = data[header.size : header.total_size]
    if header.total_size is None and header.method == "zstd":
        stored, _ = compression.zstd_frame(stored, head=1)
    plain, used = compression.stream(header.method, stored, header.plain_size)
    return plain, header.size + used
