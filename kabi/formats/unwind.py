"""Function bounds and exception landing pads, from `.eh_frame` and `.gcc_except_table`."""

from collections.abc import Iterator
from typing import NamedTuple

from kabi.formats.cursor import Cursor, at, c_string
from kabi.model.errors import KabiError

_OMITTED, _PC_RELATIVE = 0xFF, 0x10
_WIDTHS = {0: 8, 2: 2, 3: 4, 4: 8}


class Frame(NamedTuple):
    start: int
    end: int
    # The address of the function's exception table, or 0.
    exception_table: int


class LandingPad(NamedTuple):
    """A call within `calls` that throws resumes at `address`."""

    calls: range
    address: int


def frames(data: memoryview, address: int) -> Iterator[Frame]:
    """The functions that an `.eh_frame` section at this address describes."""
    encodings: dict[int, tuple[int, int]] = {}
    offset = 0
    while offset + 8 <= len(data):
        cursor = Cursor(data, offset, "an unwind record")
        length = cursor.integer(4)
        if length:
            parent = cursor.integer(4)
            if parent == 0:
                encodings[offset] = _encodings(cursor)
            elif offset + 4 - parent in encodings:
                yield _frame(cursor, address, *encodings[offset + 4 - parent])
        offset += 4 + length


def _encodings(cursor: Cursor) -> tuple[int, int]:
    """How a CIE's functions encode their own address and that of their exception table."""
    version = cursor.integer(1)
    augmentation = c_string(cursor.data, cursor.offset, "an augmentation string")
    cursor.take(len(augmentation) + 1)
    cursor.leb128()
    cursor.leb128()
    cursor.integer(1) if version == 1 else cursor.leb128()
    found = {"R": 0, "L": _OMITTED}
    for letter in augmentation:
        if letter == "z":
            cursor.leb128()
        elif letter == "P":
            _number(cursor, cursor.integer(1))
        elif letter in found:
            found[letter] = cursor.integer(1)
    return found["R"], found["L"]


def _frame(cursor: Cursor, address: int, code_encoding: int, table_encoding: int) -> Frame:
    start = _pointer(cursor, code_encoding, address)
    end = start + _number(cursor, code_encoding)
    has_table = table_encoding != _OMITTED and cursor.leb128()
    return Frame(start, end, _pointer(cursor, table_encoding, address) if has_table else 0)


def landing_pads(table: memoryview, function: int) -> Iterator[LandingPad]:
    """The call-site rows of the exception table that starts the data."""
    cursor = Cursor(table, 0, "an exception table")
    if cursor.integer(1) != _OMITTED:
        return
    if cursor.integer(1) != _OMITTED:
        cursor.leb128()
    encoding, length = cursor.integer(1), cursor.leb128()
    end = cursor.offset + length
    while cursor.offset < end:
        start, size, pad = (_number(cursor, encoding) for _ in range(3))
        cursor.leb128()
        if pad:
            yield LandingPad(range(function + start, function + start + size), function + pad)


def _number(cursor: Cursor, encoding: int) -> int:
    form, signed = encoding & 7, bool(encoding & 8)
    if form == 1:
        return cursor.leb128(signed)
    if form not in _WIDTHS:
        raise KabiError(f"the unwind encoding {encoding:#x} is unknown", at(cursor.offset))
    return cursor.integer(_WIDTHS[form], signed)


def _pointer(cursor: Cursor, encoding: int, address: int) -> int:
    place = address + cursor.offset
    value = _number(cursor, encoding)
    return value + place if value and encoding & 0x70 == _PC_RELATIVE else value
