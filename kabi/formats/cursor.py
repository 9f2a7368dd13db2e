"""Reads that are checked against the bytes present. Python would shorten a bad slice silently."""

import re
from collections.abc import Iterator, Sequence
from struct import Struct
from typing import Any

from kabi.model.errors import KabiError

_WINDOW = 1 << 18
_NUL = re.compile(rb"\0")
_NOT_NUL = re.compile(rb"[^\0]")


def at(offset: int) -> str:
    return f"offset {offset:#x}"


def take(data: memoryview, offset: int, size: int, what: str) -> memoryview:
    if offset < 0 or size < 0 or offset + size > len(data):
        present = max(0, len(data) - offset) if offset >= 0 else 0
        raise KabiError(f"truncated or damaged: {what} needs {size:,} bytes, but {present:,} are left", at(offset))
    return data[offset : offset + size]


def unpack(record: Struct, data: memoryview, offset: int, what: str) -> tuple[Any, ...]:
    return record.unpack(take(data, offset, record.size, what))


def unpack_table(record: Struct, data: memoryview, what: str) -> Iterator[tuple[Any, ...]]:
    if len(data) % record.size:
        raise KabiError(f"{what} has {len(data):,} bytes, which is no multiple of {record.size}")
    return record.iter_unpack(data)


def text(data: bytes | memoryview) -> str:
    """Bytes that are not UTF-8 stay visible as escapes."""
    return str(data, "utf-8", "backslashreplace")


def c_string(data: memoryview, offset: int, what: str) -> str:
    end = _NUL.search(data, offset) if 0 <= offset < len(data) else None
    if end is None:
        raise KabiError(f"{what} at {offset:#x} runs past the end of its {len(data):,} bytes")
    return text(data[offset : end.start()])


def skip_zeros(data: memoryview, offset: int) -> int:
    match = _NOT_NUL.search(data, offset)
    return match.start() if match else len(data)


def starts_with(data: memoryview, magic: bytes, offset: int = 0) -> bool:
    return data[offset : offset + len(magic)] == magic


def find_any(data: memoryview, needles: Sequence[bytes]) -> Iterator[int]:
    """In order, every offset at which one of the needles starts. A copy is searched far faster than a view."""
    overlap = max(map(len, needles)) - 1
    for start in range(0, len(data), _WINDOW):
        window, found = bytes(data[start : start + _WINDOW + overlap]), set()
        for needle in needles:
            offset = window.find(needle)
            while 0 <= offset < _WINDOW:
                found.add(start + offset)
                offset = window.find(needle, offset + 1)
        yield from sorted(found)


def find_all(data: memoryview, needle: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    return (start + offset for offset in find_any(data[start:end], [needle]))


def contains(data: memoryview, needle: bytes) -> bool:
    return next(find_all(data, needle), None) is not None


class Cursor:
    """Reads little-endian fields one after another."""

    def __init__(self, data: memoryview, offset: int, what: str) -> None:
        self.data, self.offset, self.what = data, offset, what

    def take(self, size: int) -> memoryview:
        chunk = take(self.data, self.offset, size, self.what)
        self.offset += size
        return chunk

    def integer(self, size: int, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def leb128(self, signed: bool = False) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self.integer(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value - (1 << shift + 7) if signed and byte & 0x40 else value
        raise KabiError(f"{self.what} holds a number of more than 64 bits", at(self.offset))
