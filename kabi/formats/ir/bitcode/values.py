"""The numbered values of a bitcode module. Constants may refer forwards, so each is built on first use."""

from typing import NamedTuple

from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Block, Record, signed
from kabi.formats.ir.bitcode.fields import as_bytes, entry, first, leading
from kabi.formats.ir.bitcode.type_table import TypeTable
from kabi.formats.ir.module import UNKNOWN, Instruction, Value
from kabi.formats.ir.types import OPAQUE, Type

_MAX_DEPTH = 64


class _Unbuilt(NamedTuple):
    """A constant that nobody has asked for yet."""

    type: Type
    record: Record


class Values:
    """The types and the values of a module, each in the order of their ids."""

    def __init__(self) -> None:
        self.types = TypeTable()
        self.table: list[Value | _Unbuilt] = []

    def add_constants(self, block: Block) -> None:
        """Gives an id to each constant of the block."""
        type = Type("int", bits=32)
        for record in block.records():
            if record.code == codes.CONSTANT_SET_TYPE:
                type = self.types.get(first(record.fields))
            else:
                self.table.append(_Unbuilt(type, record))

    def get(self, index: int, depth: int = 0) -> Value:
        """The value with this id. One that lies too deep inside other constants, as in a cycle, is unknown."""
        item = entry(self.table, index, "value")
        if isinstance(item, Value):
            return item
        value = self._constant(item.type, item.record, depth + 1) if depth < _MAX_DEPTH else UNKNOWN
        self.table[index] = value
        return value

    def _constant(self, type: Type, record: Record, depth: int) -> Value:
        fields = record.fields
        match record.code:
            case codes.CONSTANT_NULL:
                return Value(type, "int", 0) if type.kind == "int" else Value(type, "zero")
            case codes.CONSTANT_INTEGER:
                return Value(type, "int", signed(first(fields)))
            case codes.CONSTANT_AGGREGATE:
                return Value(type, "aggregate", tuple(self.get(index, depth) for index in fields))
            case codes.CONSTANT_STRING:
                return Value(type, "bytes", as_bytes(fields))
            case codes.CONSTANT_C_STRING:
                return Value(type, "bytes", as_bytes(fields) + b"\0")
            case codes.CONSTANT_DATA if type.element(0).kind == "int":
                element = type.element(0)
                return Value(type, "aggregate", tuple(Value(element, "int", number) for number in fields))
            case codes.CONSTANT_CAST if first(fields) in codes.BIT_KEEPING_CASTS:
                _operator, _source_type, source = leading(fields, 3)
                return Value(type, "expression", Instruction("cast", [self.get(source, depth)], type))
            case codes.CONSTANT_OLD_GEP | codes.CONSTANT_INBOUNDS_GEP if len(fields) % 2 == 0:
                # Before LLVM 3.7 the pointee's type is left out.
                return Value(type, "unknown")
            case (
                codes.CONSTANT_GEP
                | codes.CONSTANT_OLD_GEP
                | codes.CONSTANT_INBOUNDS_GEP
                | codes.CONSTANT_INRANGE_INDEX_GEP
            ):
                return Value(type, "expression", self._gep(fields, depth))
        return Value(type, "unknown")

    def _gep(self, fields: list[int], depth: int) -> Instruction:
        """Reads the pointee's type, perhaps a word of flags, then pairs of a type and a value."""
        has_flags = len(fields) % 2 == 0
        pairs = fields[2:] if has_flags else fields[1:]
        operands = [self.get(index, depth) for index in pairs[1::2]]
        if not operands:
            return Instruction("gep", [UNKNOWN], OPAQUE)
        return Instruction("gep", operands, self.types.get(fields[0]))
