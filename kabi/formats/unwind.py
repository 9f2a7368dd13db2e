"""Function bounds and exception landing pads, from `.eh_frame` and `.gcc_except_table`."""

from collections.abc import Iterator
from typing import NamedTuple

from kabi.formats.cursor import Cursor, at, c_string
from kabi.model.errors import Damaged

# A pointer's encoding is one byte: its form, whether it is signed, and what it is relative to.
_DW_EH_PE_OMIT = 0xFF
_FORM_MASK = 0x07
_DW_EH_PE_ABSPTR = 0x00
_DW_EH_PE_ULEB128 = 0x01
_DW_EH_PE_UDATA2 = 0x02
_DW_EH_PE_UDATA4 = 0x03
_DW_EH_PE_UDATA8 = 0x04
_DW_EH_PE_SIGNED = 0x08
_BASE_MASK = 0x70
_DW_EH_PE_PCREL = 0x10
_WIDTHS = {_DW_EH_PE_ABSPTR: 8, _DW_EH_PE_UDATA2: 2, _DW_EH_PE_UDATA4: 4, _DW_EH_PE_UDATA8: 8}

# A record starts with its length, then the distance back to its CIE, which is 0 in a CIE itself.
_LENGTH_SIZE = 4
_DISTANCE_SIZE = 4


class Frame(NamedTuple):
    start: int
    end: int
    # The address of the function's exception table, or 0.
    exception_table: int


class LandingPad(NamedTuple):
    """A call within `calls` that throws resumes at `address`."""

    calls: range
    address: int


class _Encodings(NamedTuple):
    """How the functions that share a CIE encode their own address and that of their exception table."""

    code: int
    exception_table: int


def frames(data: memoryview, address: int) -> Iterator[Frame]:
    """The functions that an `.eh_frame` section at this address describes."""
    cies: dict[int, _Encodings] = {}
    offset = 0
    while offset + _LENGTH_SIZE + _DISTANCE_SIZE <= len(data):
        cursor = Cursor(data, offset, "an unwind record")
        length = cursor.integer(_LENGTH_SIZE)
        if length:
            distance = cursor.integer(_DISTANCE_SIZE)
            cie_offset = offset + _LENGTH_SIZE - distance
            if distance == 0:
                cies[offset] = _read_cie(cursor)
            elif cie_offset in cies:
                yield _read_frame(cursor, address, cies[cie_offset])
        offset += _LENGTH_SIZE + length


def _read_cie(cursor: Cursor) -> _Encodings:
    """The encodings in a Common Information Entry."""
    version = cursor.integer(1)
    augmentation = c_string(cursor.data, cursor.offset, "an augmentation string")
    cursor.take(len(augmentation) + 1)
    cursor.leb128()  # The alignment of code.
    cursor.leb128()  # The alignment of data.
    # The register that holds the return address.
    if version == 1:
        cursor.integer(1)
    else:
        cursor.leb128()

    code = _DW_EH_PE_ABSPTR
    exception_table = _DW_EH_PE_OMIT
    # Each letter announces one field.
    for letter in augmentation:
        if letter == "z":
            cursor.leb128()  # The length of these fields.
        elif letter == "P":
            personality_encoding = cursor.integer(1)
            _number(cursor, personality_encoding)
        elif letter == "R":
            code = cursor.integer(1)
        elif letter == "L":
            exception_table = cursor.integer(1)
    return _Encodings(code, exception_table)


def _read_frame(cursor: Cursor, address: int, encodings: _Encodings) -> Frame:
    start = _pointer(cursor, encodings.code, address)
    end = start + _number(cursor, encodings.code)
    exception_table = 0
    if encodings.exception_table != _DW_EH_PE_OMIT:
        augmentation_size = cursor.leb128()
        if augmentation_size:
            exception_table = _pointer(cursor, encodings.exception_table, address)
    return Frame(start, end, exception_table)


def landing_pads(table: memoryview, function: int) -> Iterator[LandingPad]:
    """The call-site rows of the exception table that starts the data."""
    cursor = Cursor(table, 0, "an exception table")
    base_encoding = cursor.integer(1)
    if base_encoding != _DW_EH_PE_OMIT:
        # The pads are not counted from the start of the function.
        return
    type_encoding = cursor.integer(1)
    if type_encoding != _DW_EH_PE_OMIT:
        cursor.leb128()  # The offset of the table of types.
    encoding = cursor.integer(1)
    length = cursor.leb128()
    end = cursor.offset + length
    while cursor.offset < end:
        start = function + _number(cursor, encoding)
        size = _number(cursor, encoding)
        pad = _number(cursor, encoding)
        cursor.leb128()  # The action.
        if pad:
            yield LandingPad(range(start, start + size), function + pad)


def _number(cursor: Cursor, encoding: int) -> int:
    """The next number, as it is written."""
    form = encoding & _FORM_MASK
    signed = bool(encoding & _DW_EH_PE_SIGNED)
    if form == _DW_EH_PE_ULEB128:
        return cursor.leb128(signed=signed)
    if form not in _WIDTHS:
        raise Damaged(f"the unwind encoding {encoding:#x} is unknown", at(cursor.offset))
    return cursor.integer(_WIDTHS[form], signed=signed)


def _pointer(cursor: Cursor, encoding: int, section_address: int) -> int:
    """The address that the next number stands for. 0 stays the null pointer."""
    place = section_address + cursor.offset
    value = _number(cursor, encoding)
    is_relative = encoding & _BASE_MASK == _DW_EH_PE_PCREL
    return place + value if value and is_relative else value
