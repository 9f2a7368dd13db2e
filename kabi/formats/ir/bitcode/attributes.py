"""The attributes of functions and their parameters in a bitcode module."""

from dataclasses import dataclass, field

from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Block, Record
from kabi.formats.ir.bitcode.fields import Fields, characters
from kabi.model.errors import Damaged, Unsupported

FIRST_PARAMETER_SLOT = 1
FUNCTION_SLOT = 0xFFFFFFFF
_FIELD_BITS = 64
_PASSING_KEYS = (codes.ATTRIBUTE_BYVAL, codes.ATTRIBUTE_BYREF)
# The parts of a mask.
_BYVAL_BIT = 1 << 7
_ALIGNMENT_SHIFT = 16
_ALIGNMENT_MASK = 0xFFFF


@dataclass
class Attributes:
    """The attributes of one parameter, or of the function itself, as `slot` says."""

    slot: int
    # With byval or byref. Before LLVM 9 no type is given, and it is what the parameter points to.
    is_passed_whole: bool = False
    passed_type: int | None = None
    alignment: int | None = None
    strings: dict[str, str] = field(default_factory=dict)


def read_attribute_groups(block: Block) -> dict[int, Attributes]:
    """Each group of attributes, by its id."""
    groups = {}
    for record in block.records():
        fields = Fields(record.fields)
        group_id = fields.number()
        groups[group_id] = _attributes(fields)
    return groups


def attributes_by_slot(attribute_list: Record, groups: dict[int, Attributes]) -> dict[int, Attributes]:
    """The attributes of a function and its parameters."""
    if attribute_list.code == codes.LIST_OF_MASKS:
        return _from_masks(Fields(attribute_list.fields))
    by_slot = {}
    for group_id in attribute_list.fields:
        if group_id not in groups:
            raise Damaged(f"damaged bitcode: attribute group {group_id} is used but not defined")
        by_slot[groups[group_id].slot] = groups[group_id]
    return by_slot


def _from_masks(fields: Fields) -> dict[int, Attributes]:
    by_slot = {}
    while fields:
        slot = fields.number()
        mask = fields.number()
        alignment = (mask >> _ALIGNMENT_SHIFT) & _ALIGNMENT_MASK
        by_slot[slot] = Attributes(slot, is_passed_whole=bool(mask & _BYVAL_BIT), alignment=alignment or None)
    return by_slot


def _attributes(fields: Fields) -> Attributes:
    found = Attributes(slot=fields.number())
    while fields:
        form = fields.number()
        if form in (codes.FORM_STRING, codes.FORM_STRING_AND_VALUE):
            name = _string(fields)
            found.strings[name] = _string(fields) if form == codes.FORM_STRING_AND_VALUE else ""
            continue
        key = fields.number()
        if key in _PASSING_KEYS:
            found.is_passed_whole = True
        if form in (codes.FORM_KEY_AND_NUMBER, codes.FORM_KEY_AND_TYPE):
            value = fields.number()
            if key == codes.ATTRIBUTE_ALIGN:
                found.alignment = value
            elif key in _PASSING_KEYS:
                found.passed_type = value
        elif form == codes.FORM_KEY_AND_RANGE:
            _skip_ranges(fields, count=1)
        elif form == codes.FORM_KEY_AND_RANGES:
            _skip_ranges(fields, count=fields.number())
        elif form not in (codes.FORM_KEY, codes.FORM_KEY_WITHOUT_TYPE):
            raise Unsupported(f"bitcode attributes of form {form} are newer than kabi")
    return found


def _string(fields: Fields) -> str:
    """The text up to the next field that is zero."""
    return characters(list(iter(fields.number, 0)))


def _skip_ranges(fields: Fields, count: int) -> None:
    """Steps over the width of some ranges, and the two bounds of each."""
    bits = fields.number()
    for _ in range(count):
        if bits > _FIELD_BITS:
            # The halves of one field say how many fields each bound takes.
            upper_fields, lower_fields = divmod(fields.number(), 1 << 32)
            length = lower_fields + upper_fields
        else:
            length = 2
        for _ in range(length):
            fields.number()
