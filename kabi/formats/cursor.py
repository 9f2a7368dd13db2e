"""Reads that are checked against the bytes present. Python would shorten a bad slice silently."""

import re
from collections.abc import Iterator, Sequence
from struct import Struct
from typing import Any

from kabi.model.errors import Damaged
from kabi.model.wording import counted

_WINDOW = 1 << 18
_NUL = re.compile(rb"\0")
_NOT_NUL = re.compile(rb"[^\0]")

# Each byte of a LEB128 number holds seven bits of it, lowest first.
_LEB128_BITS = 7
_LEB128_PAYLOAD = 0x7F
_LEB128_MORE = 0x80
_LEB128_SIGN = 0x40


def at(offset: int) -> str:
    """An offset as an error names its place."""
    return f"offset {offset:#x}"


def take(data: memoryview, offset: int, size: int, what: str) -> memoryview:
    """Exactly `size` bytes at the offset. `what` names them if they are not all there."""
    if offset < 0 or size < 0 or offset + size > len(data):
        present = max(0, len(data) - offset) if offset >= 0 else 0
        left = "1 is left" if present == 1 else f"{present:,} are left"
        raise Damaged(f"truncated or damaged: {what} needs {counted(size, 'byte')}, but {left}", at(offset))
    return data[offset : offset + size]


def unpack(record: Struct, data: memoryview, offset: int, what: str) -> tuple[Any, ...]:
    """The fields of the one record at the offset."""
    return record.unpack(take(data, offset, record.size, what))


def unpack_table(record: Struct, data: memoryview, what: str) -> Iterator[tuple[Any, ...]]:
    """The fields of each record, for data that holds nothing else."""
    if len(data) % record.size:
        raise Damaged(f"{what} has {counted(len(data), 'byte')}, which is no multiple of {record.size}")
    return record.iter_unpack(data)


def text(data: bytes | memoryview) -> str:
    """The data as text. Bytes that are not UTF-8 stay visible as escapes."""
    return str(data, "utf-8", "backslashreplace")


def c_string(data: memoryview, offset: int, what: str) -> str:
    """The text from the offset to the next NUL."""
    end = _NUL.search(data, offset) if 0 <= offset < len(data) else None
    if end is None:
        raise Damaged(f"{what} at {offset:#x} runs past the end of its {counted(len(data), 'byte')}")
    return text(data[offset : end.start()])


def skip_zeros(data: memoryview, offset: int) -> int:
    """The offset of the next byte that is not zero, or the length of the data."""
    match = _NOT_NUL.search(data, offset)
    return match.start() if match else len(data)


def starts_with(data: memoryview, magic: bytes, offset: int = 0) -> bool:
    """Whether the magic stands at the offset."""
    return data[offset : offset + len(magic)] == magic


def find_any(data: memoryview, needles: Sequence[bytes]) -> Iterator[int]:
    """In order, every offset at which one of the needles starts."""
    overlap = max(map(len, needles)) - 1
    for start in range(0, len(data), _WINDOW):
        # A copy is searched far faster than a view.
        window = bytes(data[start : start + _WINDOW + overlap])
        found = set()
        for needle in needles:
            offset = window.find(needle)
            while 0 <= offset < _WINDOW:
                found.add(start + offset)
                offset = window.find(needle, offset + 1)
        yield from sorted(found)


def find_all(data: memoryview, needle: bytes, start: int = 0, end: int | None = None) -> Iterator[int]:
    """In order, every offset at which the needle lies between `start` and `end`."""
    return (start + offset for offset in find_any(data[start:end], [needle]))


def contains(data: memoryview, needle: bytes) -> bool:
    """Whether the needle is anywhere in the data."""
    return next(find_all(data, needle), None) is not None


class Cursor:
    """Reads little-endian fields one after another."""

    def __init__(self, data: memoryview, offset: int, what: str) -> None:
        self.data = data
        self.offset = offset
        self.what = what

    def take(self, size: int) -> memoryview:
        """The next `size` bytes."""
        chunk = take(self.data, self.offset, size, self.what)
        self.offset += size
        return chunk

    def integer(self, size: int, signed: bool = False) -> int:
        """The next number of `size` bytes."""
        return int.from_bytes(self.take(size), "little", signed=signed)

    def leb128(self, signed: bool = False) -> int:
        """The next number of variable length."""
        value = 0
        for shift in range(0, 64, _LEB128_BITS):
            byte = self.integer(1)
            value |= (byte & _LEB128_PAYLOAD) << shift
            if byte & _LEB128_MORE:
                continue
            if signed and byte & _LEB128_SIGN:
                value -= 1 << (shift + _LEB128_BITS)
            return value
        raise Damaged(f"{self.what} holds a number of more than 64 bits", at(self.offset))
