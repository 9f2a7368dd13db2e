"""The numbered types of a bitcode module."""

from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Block
from kabi.formats.ir.types import OPAQUE, VOID, Type

_FLOAT_BITS = {
    codes.TYPE_HALF: 16,
    codes.TYPE_BFLOAT: 16,
    codes.TYPE_FLOAT: 32,
    codes.TYPE_DOUBLE: 64,
    codes.TYPE_X86_FP80: 80,
    codes.TYPE_FP128: 128,
    codes.TYPE_PPC_FP128: 128,
}
_DEFINE_NO_TYPE = (codes.TYPE_COUNT, codes.TYPE_STRUCT_NAME)


def read_types(block: Block) -> list[Type]:
    """The types, in the order of their ids."""
    types: list[Type] = []
    for record in block.records():
        if record.code not in _DEFINE_NO_TYPE:
            types.append(_type(record.code, record.fields, types))
    return types


def _type(code: int, fields: list[int], earlier: list[Type]) -> Type:
    match code:
        case codes.TYPE_VOID:
            return VOID
        case codes.TYPE_INTEGER | codes.TYPE_BYTE:
            return Type("int", bits=fields[0])
        case codes.TYPE_POINTER | codes.TYPE_OPAQUE_POINTER:
            return Type("pointer", address_space=fields[-1])
        case codes.TYPE_ARRAY:
            count, element, *_ = fields
            return Type("array", count=count, elements=(earlier[element],))
        case codes.TYPE_VECTOR:
            count, element, *_ = fields
            return Type("vector", count=count, elements=(earlier[element],))
        case codes.TYPE_ANONYMOUS_STRUCT | codes.TYPE_NAMED_STRUCT:
            packed, *members = fields
            return Type("struct", elements=tuple(earlier[member] for member in members), packed=bool(packed))
        case codes.TYPE_FUNCTION:
            # The first field says whether it is variadic.
            return Type("function", elements=tuple(earlier[id] for id in fields[1:]))
    if code in _FLOAT_BITS:
        return Type("float", bits=_FLOAT_BITS[code])
    return OPAQUE
