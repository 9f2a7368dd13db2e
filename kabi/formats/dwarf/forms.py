"""How an attribute's value is stored: what it means, and how to find its end."""

from enum import Enum, auto
from typing import Literal, NamedTuple

from kabi.formats.cursor import Cursor
from kabi.model.errors import Damaged, Unsupported
from kabi.model.wording import counted

ByteOrder = Literal["little", "big"]

FORM_INDIRECT = 0x16
FORM_IMPLICIT_CONST = 0x21
# A byte of a LEB128 number from this value up is not its last.
LEB128_MORE = 0x80

# A width that is not negative is a count of bytes. These stand for the others.
LEB128 = -1
SIGNED_LEB128 = -2
C_STRING = -3
BLOCK = -4
BLOCK1 = -5
BLOCK2 = -6
BLOCK4 = -7
INDIRECT = -8
_ADDRESS = -9
_OFFSET = -10
_SECTION_REFERENCE = -11
_BLOCK_LENGTH_SIZES = {BLOCK1: 1, BLOCK2: 2, BLOCK4: 4}


class Meaning(Enum):
    NUMBER = auto()
    BYTES = auto()
    STRING = auto()
    STRING_OFFSET = auto()
    LINE_STRING_OFFSET = auto()
    STRING_INDEX = auto()
    UNIT_REFERENCE = auto()
    SECTION_REFERENCE = auto()
    TYPE_SIGNATURE = auto()
    # A string or an entry in the file that dwz shares between several.
    SUPPLEMENT = auto()


class Form(NamedTuple):
    meaning: Meaning
    width: int


class Encoding(NamedTuple):
    """What a unit's header says about the sizes of its values."""

    version: int
    offset_size: int
    address_size: int
    order: ByteOrder


_FORMS = {
    0x01: Form(Meaning.NUMBER, _ADDRESS),  # addr
    0x03: Form(Meaning.BYTES, BLOCK2),  # block2
    0x04: Form(Meaning.BYTES, BLOCK4),  # block4
    0x05: Form(Meaning.NUMBER, 2),  # data2
    0x06: Form(Meaning.NUMBER, 4),  # data4
    0x07: Form(Meaning.NUMBER, 8),  # data8
    0x08: Form(Meaning.STRING, C_STRING),  # string
    0x09: Form(Meaning.BYTES, BLOCK),  # block
    0x0A: Form(Meaning.BYTES, BLOCK1),  # block1
    0x0B: Form(Meaning.NUMBER, 1),  # data1
    0x0C: Form(Meaning.NUMBER, 1),  # flag
    0x0D: Form(Meaning.NUMBER, SIGNED_LEB128),  # sdata
    0x0E: Form(Meaning.STRING_OFFSET, _OFFSET),  # strp
    0x0F: Form(Meaning.NUMBER, LEB128),  # udata
    0x10: Form(Meaning.SECTION_REFERENCE, _SECTION_REFERENCE),  # ref_addr
    0x11: Form(Meaning.UNIT_REFERENCE, 1),  # ref1
    0x12: Form(Meaning.UNIT_REFERENCE, 2),  # ref2
    0x13: Form(Meaning.UNIT_REFERENCE, 4),  # ref4
    0x14: Form(Meaning.UNIT_REFERENCE, 8),  # ref8
    0x15: Form(Meaning.UNIT_REFERENCE, LEB128),  # ref_udata
    FORM_INDIRECT: Form(Meaning.NUMBER, INDIRECT),
    0x17: Form(Meaning.NUMBER, _OFFSET),  # sec_offset
    0x18: Form(Meaning.BYTES, BLOCK),  # exprloc
    0x19: Form(Meaning.NUMBER, 0),  # flag_present
    0x1A: Form(Meaning.STRING_INDEX, LEB128),  # strx
    0x1B: Form(Meaning.NUMBER, LEB128),  # addrx
    0x1C: Form(Meaning.SUPPLEMENT, 4),  # ref_sup4
    0x1D: Form(Meaning.SUPPLEMENT, _OFFSET),  # strp_sup
    0x1E: Form(Meaning.NUMBER, 16),  # data16
    0x1F: Form(Meaning.LINE_STRING_OFFSET, _OFFSET),  # line_strp
    0x20: Form(Meaning.TYPE_SIGNATURE, 8),  # ref_sig8
    FORM_IMPLICIT_CONST: Form(Meaning.NUMBER, 0),
    0x22: Form(Meaning.NUMBER, LEB128),  # loclistx
    0x23: Form(Meaning.NUMBER, LEB128),  # rnglistx
    0x24: Form(Meaning.SUPPLEMENT, 8),  # ref_sup8
    0x25: Form(Meaning.STRING_INDEX, 1),  # strx1
    0x26: Form(Meaning.STRING_INDEX, 2),  # strx2
    0x27: Form(Meaning.STRING_INDEX, 3),  # strx3
    0x28: Form(Meaning.STRING_INDEX, 4),  # strx4
    0x29: Form(Meaning.NUMBER, 1),  # addrx1
    0x2A: Form(Meaning.NUMBER, 2),  # addrx2
    0x2B: Form(Meaning.NUMBER, 3),  # addrx3
    0x2C: Form(Meaning.NUMBER, 4),  # addrx4
    0x1F01: Form(Meaning.NUMBER, LEB128),  # GNU_addr_index
    0x1F02: Form(Meaning.STRING_INDEX, LEB128),  # GNU_str_index
    0x1F20: Form(Meaning.SUPPLEMENT, _OFFSET),  # GNU_ref_alt
    0x1F21: Form(Meaning.SUPPLEMENT, _OFFSET),  # GNU_strp_alt
}


def form_of(code: int, encoding: Encoding) -> Form:
    """The form with this code, as wide as it is in a unit of this encoding."""
    if code not in _FORMS:
        raise Unsupported(f"an attribute has form {code:#x}, which kabi does not know")
    form = _FORMS[code]
    if form.width == _ADDRESS or (form.width == _SECTION_REFERENCE and encoding.version == 2):
        return Form(form.meaning, encoding.address_size)
    if form.width in (_OFFSET, _SECTION_REFERENCE):
        return Form(form.meaning, encoding.offset_size)
    return form


def leb128(data: bytes, offset: int, *, signed: bool = False) -> tuple[int, int]:
    """The number of variable length at the offset, and where it ends."""
    if not signed and offset < len(data) and data[offset] < LEB128_MORE:
        return data[offset], offset + 1
    cursor = Cursor(memoryview(data), offset, "a number")
    return cursor.leb128(signed), cursor.offset


def indirect_form(data: bytes, offset: int, encoding: Encoding) -> tuple[Form, int]:
    """The form that an entry names for itself, and where its value starts."""
    code, offset = leb128(data, offset)
    if code in (FORM_INDIRECT, FORM_IMPLICIT_CONST):
        raise Damaged(f"an indirect attribute has form {code:#x}")
    return form_of(code, encoding), offset


def span(data: bytes, offset: int, width: int, encoding: Encoding) -> tuple[int, int]:
    """Where the content of the value at the offset starts, and where the value ends."""
    if width >= 0:
        return offset, offset + width
    if width in (LEB128, SIGNED_LEB128):
        end = offset
        while end < len(data) and data[end] >= LEB128_MORE:
            end += 1
        return offset, end + 1
    if width == C_STRING:
        return offset, string_end(data, offset) + 1
    if width == INDIRECT:
        form, offset = indirect_form(data, offset, encoding)
        return span(data, offset, form.width, encoding)
    if width == BLOCK:
        length, start = leb128(data, offset)
    else:
        start = offset + _BLOCK_LENGTH_SIZES[width]
        length = int.from_bytes(data[offset:start], encoding.order)
    return start, start + length


def string_end(data: bytes, offset: int) -> int:
    """The offset of the NUL that ends a string."""
    end = data.find(0, offset) if offset < len(data) else -1
    if end < 0:
        raise Damaged(f"a string at {offset:#x} runs past the end of its {counted(len(data), 'byte')}")
    return end
