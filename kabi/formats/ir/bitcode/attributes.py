"""The attributes of functions and their parameters in a bitcode module."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Block, characters
from kabi.model.errors import Damaged

FIRST_PARAMETER_SLOT = 1
FUNCTION_SLOT = 0xFFFFFFFF
_FIELD_BITS = 64


@dataclass
class Attributes:
    """The attributes of one parameter, or of the function itself, as `slot` says."""

    slot: int
    passed_type: int | None = None
    alignment: int | None = None
    strings: dict[str, str] = field(default_factory=dict)


def read_attribute_groups(block: Block) -> dict[int, Attributes]:
    """Each group of attributes, by its id."""
    groups = {}
    for record in block.records():
        group_id, slot, *fields = record.fields
        groups[group_id] = _attributes(slot, iter(fields))
    return groups


def _attributes(slot: int, fields: Iterator[int]) -> Attributes:
    found = Attributes(slot)
    for form in fields:
        if form in (codes.FORM_STRING, codes.FORM_STRING_AND_VALUE):
            name = _string(fields)
            found.strings[name] = _string(fields) if form == codes.FORM_STRING_AND_VALUE else ""
            continue
        key = next(fields)
        if form in (codes.FORM_KEY_AND_NUMBER, codes.FORM_KEY_AND_TYPE):
            value = next(fields)
            if key == codes.ATTRIBUTE_ALIGN:
                found.alignment = value
            elif key in (codes.ATTRIBUTE_BYVAL, codes.ATTRIBUTE_BYREF):
                found.passed_type = value
        elif form == codes.FORM_KEY_AND_RANGE:
            _skip_ranges(fields, count=1)
        elif form == codes.FORM_KEY_AND_RANGES:
            _skip_ranges(fields, count=next(fields))
        elif form not in (codes.FORM_KEY, codes.FORM_KEY_WITHOUT_TYPE):
            raise Damaged(f"bitcode attributes of form {form} are newer than kabi")
    return found


def _string(fields: Iterator[int]) -> str:
    """The text up to the next field that is zero."""
    return characters(list(takewhile(bool, fields)))


def _skip_ranges(fields: Iterator[int], count: int) -> None:
    """Steps over the width of some ranges, and the two bounds of each."""
    bits = next(fields)
    for _ in range(count):
        if bits > _FIELD_BITS:
            # The halves of one field say how many fields each bound takes.
            upper_fields, lower_fields = divmod(next(fields), 1 << 32)
            length = lower_fields + upper_fields
        else:
            length = 2
        for _ in range(length):
            next(fields)
