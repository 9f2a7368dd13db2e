"""The numbered values of a bitcode module. Constants may refer forwards, so each is built on first use."""

from kabi.formats.ir.bitstream import Block, Record, signed
from kabi.formats.ir.module import UNKNOWN, Instruction, Value
from kabi.formats.ir.types import OPAQUE, Type

# ptrtoint, inttoptr, bitcast and addrspacecast.
BIT_KEEPING_CASTS = (9, 10, 11, 12)
_SET_TYPE, _MAX_DEPTH = 1, 64


class Values:
    def __init__(self, types: list[Type]) -> None:
        self.types = types
        self.table: list[Value | tuple[Type, Record]] = []

    def add_constants(self, block: Block) -> None:
        type = Type("int", 32)
        for record in block.records():
            if record.code == _SET_TYPE:
                type = self.types[record.fields[0]]
            else:
                self.table.append((type, record))

    def get(self, index: int, depth: int = 0) -> Value:
        item = self.table[index]
        if isinstance(item, Value):
            return item
        value = self.table[index] = self._constant(*item, depth + 1) if depth < _MAX_DEPTH else UNKNOWN
        return value

    def _constant(self, type: Type, record: Record, depth: int) -> Value:
        fields = record.fields
        match record.code:
            case 2:
                return Value(type, "int", 0) if type.kind == "int" else Value(type, "zero")
            case 4:
                return Value(type, "int", signed(fields[0]))
            case 7:
                return Value(type, "aggregate", tuple(self.get(index, depth) for index in fields))
            case 8 | 9:
                return Value(type, "bytes", bytes(fields) + b"\0" * (record.code == 9))
            case 22 if type.element(0).kind == "int":
                return Value(type, "aggregate", tuple(Value(type.element(0), "int", item) for item in fields))
            case 11 if fields[0] in BIT_KEEPING_CASTS:
                return Value(type, "expression", Instruction("cast", [self.get(fields[2], depth)], type))
            case 12 | 20 | 24 | 32:
                # The pointee's type, perhaps a word of flags, then pairs of a type and a value.
                pairs = fields[2 - len(fields) % 2 :]
                operands = [self.get(index, depth) for index in pairs[1::2]]
                pointee = self.types[fields[0]] if operands else OPAQUE
                return Value(type, "expression", Instruction("gep", operands or [UNKNOWN], pointee))
        return Value(type, "unknown")
