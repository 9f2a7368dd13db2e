"""The instructions of one function in bitcode."""

from kabi.formats.ir import bitstream
from kabi.formats.ir.bitcode_tables import well_formed
from kabi.formats.ir.bitcode_values import BIT_KEEPING_CASTS, Values
from kabi.formats.ir.module import UNKNOWN, Block, Instruction, Parameter, Value
from kabi.formats.ir.types import I1, OPAQUE, POINTER, VOID, Type
from kabi.model.errors import KabiError

_CONSTANTS_BLOCK = 11
# The block count, debug locations and records, operand bundles, fences and block-address users.
_IGNORED = {1, 33, 35, 36, 55, 60, 61, 62, 63, 64, 65, 66}
# ret, br, switch, invoke, unreachable, indirectbr, resume and callbr.
_TERMINATORS = {10, 11, 12, 13, 15, 31, 39, 57}
_HAS_FAST_MATH_FLAGS = 1 << 17


def read_body(block: bitstream.Block, values: Values, parameters: list[Parameter]) -> list[Block]:
    module_size = len(values.table)
    values.table += [Value(parameter.type, "local", parameter.name) for parameter in parameters]
    try:
        with well_formed(block):
            return _blocks(block, values)
    finally:
        del values.table[module_size:]


def _blocks(block: bitstream.Block, values: Values) -> list[Block]:
    blocks: list[Block] = [[]]
    for item in block:
        if isinstance(item, bitstream.Block):
            if item.id == _CONSTANTS_BLOCK:
                values.add_constants(item)
        elif item.code not in _IGNORED:
            instruction, result = _Fields(item.fields, values).instruction(item.code)
            if result.kind != "void":
                instruction.result = len(values.table)
                values.table.append(Value(result, "local", instruction.result))
            blocks[-1].append(instruction)
            if item.code in _TERMINATORS:
                blocks.append([])
    return blocks[:-1]


class _Fields:
    """The fields of one record, consumed from the left."""

    def __init__(self, fields: list[int], values: Values) -> None:
        self.rest, self.values = fields[::-1], values

    def number(self) -> int:
        return self.rest.pop()

    def type(self) -> Type:
        return self.values.types[self.number()]

    def value(self, type: Type | None = None) -> Value:
        """An operand counts back from the instruction; one that is defined later is followed by its type."""
        index = (len(self.values.table) - self.number()) % (1 << 32)
        return self._at(index, type)

    def _at(self, index: int, type: Type | None) -> Value:
        if index < len(self.values.table):
            return self.values.get(index)
        return Value(type or self.type(), "local", index)

    def instruction(self, code: int) -> tuple[Instruction, Type]:
        """The instruction, and the type of its result."""
        match code:
            case 19:
                return Instruction("alloca", type=self.type()), POINTER
            case 20 | 41:
                address, type = self.value(), self.type()
                return Instruction("load", [address], type), type
            case 44 | 45:
                address = self.value()
                return Instruction("store", [self.value(), address]), VOID
            case 43:
                return self._gep()
            case 3:
                value, type = self.value(), self.type()
                return Instruction("cast" if self.number() in BIT_KEEPING_CASTS else "other", [value], type), type
            case 2:
                first = self.value()
                operands = [first, self.value(first.type)]
                return Instruction("add", operands) if self.number() == 0 else Instruction("other"), first.type
            case 16:
                return self._phi()
            case 29:
                first = self.value()
                second = self.value(first.type)
                return Instruction("select", [self.value(), first, second]), first.type
            case 27:
                operands = [self.value(), self.value()]
                return Instruction("insert", operands, indices=self.rest[::-1]), operands[0].type
            case 7:
                vector = self.value()
                operands, index = [vector, self.value(OPAQUE)], self.value()
                known = index.kind == "int"
                return Instruction("insert" if known else "other", operands, indices=[index.data]), vector.type
            case 46 | 59:
                address, value = self.value(), self.value()
                result = value.type if code == 59 else Type("struct", elements=(value.type, I1))
                return Instruction("write", [address]), result
            case 13 | 34 | 57:
                return self._call(code)
        if code in _TERMINATORS:
            return Instruction("branch", blocks=self._successors(code)), VOID
        return Instruction("other"), self._other_result(code)

    def _gep(self) -> tuple[Instruction, Type]:
        self.number()
        pointee, operands = self.type(), [self.value()]
        while self.rest:
            operands.append(self.value())
        vectors = [operand.type for operand in operands if operand.type.kind == "vector"]
        if vectors:
            return Instruction("other"), Type("vector", count=vectors[0].count, elements=(POINTER,))
        return Instruction("gep", operands, pointee), operands[0].type

    def _phi(self) -> tuple[Instruction, Type]:
        type, operands, blocks = self.type(), [], []
        while len(self.rest) > 1:
            index = (len(self.values.table) - bitstream.signed(self.number())) % (1 << 32)
            operands.append(self._at(index, type))
            blocks.append(self.number())
        return Instruction("phi", operands, blocks=blocks), type

    def _call(self, code: int) -> tuple[Instruction, Type]:
        self.number()
        convention, successors = self.number(), []
        if code == 13:
            successors = [self.number(), self.number()]
        elif code == 57:
            successors = [self.number(), *[self.number() for _ in range(self.number())]]
        elif convention & _HAS_FAST_MATH_FLAGS:
            self.number()
        result, *parameters = self.type().elements
        operands = [self.value()]
        for parameter in parameters:
            # Metadata is numbered apart from values.
            operands.append((self.number(), UNKNOWN)[1] if parameter is OPAQUE else self.value(parameter))
        return Instruction("call", operands, blocks=successors), result

    def _successors(self, code: int) -> list[int]:
        fields = self.rest[::-1]
        return {11: fields[:2], 12: fields[2::2], 31: fields[2:]}.get(code, [])

    def _other_result(self, code: int) -> Type:
        match code:
            case 56 | 58:
                return self.value().type
            case 9 | 28:
                compared = self.value().type
                return Type("vector", count=compared.count, elements=(I1,)) if compared.kind == "vector" else I1
            case 6:
                return self.value().type.element(0)
            case 8:
                vector, _, mask = self.value(), self.value(OPAQUE), self.value()
                return Type("vector", count=mask.type.count, elements=(vector.type.element(0),))
            case 26:
                type = self.value().type
                while self.rest:
                    type = type.element(self.number())
                return type
            case 23:
                return self.values.types[self.rest[0]]
            case 47:
                return self.type()
        raise KabiError(f"kabi cannot read bitcode instruction {code}")
