"""The instructions of one function in bitcode."""

from collections.abc import Callable

from kabi.formats.ir.bitcode import bitstream, codes
from kabi.formats.ir.bitcode.fields import Fields
from kabi.formats.ir.bitcode.values import Values
from kabi.formats.ir.module import UNKNOWN, Block, Instruction, Opcode, Parameter, Value
from kabi.formats.ir.places import placed
from kabi.formats.ir.types import I1, OPAQUE, POINTER, VOID, Type
from kabi.model.errors import Damaged, Unsupported

_IGNORED = {
    codes.BODY_BLOCK_COUNT,
    codes.BODY_FENCE,
    codes.BODY_OPERAND_BUNDLE,
    codes.BODY_BLOCK_ADDRESS_USERS,
    codes.BODY_DEBUG_LOCATION,
    codes.BODY_DEBUG_LOCATION_AGAIN,
    codes.BODY_DEBUG_VALUE,
    codes.BODY_DEBUG_DECLARE,
    codes.BODY_DEBUG_ASSIGN,
    codes.BODY_DEBUG_SIMPLE_VALUE,
    codes.BODY_DEBUG_LABEL,
    codes.BODY_DEBUG_DECLARE_VALUE,
}
_TERMINATORS = {
    codes.BODY_RETURN,
    codes.BODY_BRANCH,
    codes.BODY_SWITCH,
    codes.BODY_INVOKE,
    codes.BODY_UNREACHABLE,
    codes.BODY_INDIRECT_BRANCH,
    codes.BODY_RESUME,
    codes.BODY_CALL_BRANCH,
}
# Bits of the field that holds a call's convention.
_INVOKE_HAS_TYPE = 1 << 13
_CALL_HAS_TYPE = 1 << 15
_HAS_FAST_MATH_FLAGS = 1 << 17
# The alignment, and the flag for a volatile load.
_FIELDS_AFTER_LOADED_TYPE = 2
TOO_OLD = "kabi cannot read the instructions of bitcode from before LLVM 3.7; pass it through a newer `opt`"
# Ids have 32 bits, and a reference forwards wraps round.
_ID_RANGE = 1 << 32

# An instruction, and the type of its result.
_Decoded = tuple[Instruction, Type]


def read_body(block: bitstream.Block, values: Values, parameters: list[Parameter]) -> list[Block]:
    """A function's basic blocks. Its own values follow the module's in the table while it is read."""
    module_size = len(values.table)
    values.table += [Value(parameter.type, "local", parameter.name) for parameter in parameters]
    try:
        with placed(block.where):
            return _blocks(block, values)
    finally:
        del values.table[module_size:]


def _blocks(block: bitstream.Block, values: Values) -> list[Block]:
    blocks: list[Block] = []
    current: Block = []
    for item in block:
        if isinstance(item, bitstream.Block):
            if item.id == codes.BLOCK_CONSTANTS:
                values.add_constants(item)
        elif item.code not in _IGNORED:
            current.append(_instruction(item, values))
            if item.code in _TERMINATORS:
                blocks.append(current)
                current = []
    return blocks


def _instruction(record: bitstream.Record, values: Values) -> Instruction:
    """Decodes one record, and gives its result, if it has one, the next id."""
    fields = _Fields(record.fields, values)
    if record.code in _DECODERS:
        instruction, result = _DECODERS[record.code](fields)
    else:
        instruction = Instruction("other")
        result = _result_of_other(record.code, fields)
    if result.kind != "void":
        instruction.result = len(values.table)
        values.table.append(Value(result, "local", instruction.result))
    return instruction


class _Fields(Fields):
    """The fields of an instruction, which also give types and values."""

    def __init__(self, fields: list[int], values: Values) -> None:
        super().__init__(fields)
        self._values = values

    def type(self) -> Type:
        return self._values.types.get(self.number())

    def value(self, type: Type | None = None) -> Value:
        """The next operand. One that is defined later is followed by its type, unless that is known here."""
        return self.value_at(self.number(), type)

    def value_at(self, distance: int, type: Type | None) -> Value:
        """The value that lies so many ids before this instruction."""
        next_id = len(self._values.table)
        id = (next_id - distance) % _ID_RANGE
        if id < next_id:
            return self._values.get(id)
        return Value(type or self.type(), "local", id)


def _alloca(fields: _Fields) -> _Decoded:
    return Instruction("alloca", type=fields.type()), POINTER


def _load(fields: _Fields) -> _Decoded:
    address = fields.value()
    if len(fields) == _FIELDS_AFTER_LOADED_TYPE:
        raise Unsupported(TOO_OLD)
    type = fields.type()
    return Instruction("load", [address], type), type


def _store(fields: _Fields) -> _Decoded:
    address = fields.value()
    value = fields.value()
    return Instruction("store", [value, address]), VOID


def _atomic_update(fields: _Fields) -> _Decoded:
    address = fields.value()
    value = fields.value()
    return Instruction("write", [address]), value.type


def _old_atomic_update(fields: _Fields) -> _Decoded:
    # Before LLVM 13, no type follows the value.
    address = fields.value()
    value = fields.value(OPAQUE)
    return Instruction("write", [address]), value.type


def _compare_exchange(fields: _Fields) -> _Decoded:
    instruction, old_value = _atomic_update(fields)
    return instruction, Type("struct", elements=(old_value, I1))


def _gep(fields: _Fields) -> _Decoded:
    fields.number()  # The flags.
    pointee = fields.type()
    operands = [fields.value()]
    while fields:
        operands.append(fields.value())
    for operand in operands:
        if operand.type.kind == "vector":
            return Instruction("other"), Type("vector", count=operand.type.count, elements=(POINTER,))
    return Instruction("gep", operands, pointee), operands[0].type


def _cast(fields: _Fields) -> _Decoded:
    value = fields.value()
    type = fields.type()
    operator = fields.number()
    opcode: Opcode = "cast" if operator in codes.BIT_KEEPING_CASTS else "other"
    return Instruction(opcode, [value], type), type


def _binary(fields: _Fields) -> _Decoded:
    left = fields.value()
    right = fields.value(left.type)
    if fields.number() == codes.BINARY_ADD:
        return Instruction("add", [left, right]), left.type
    return Instruction("other"), left.type


def _phi(fields: _Fields) -> _Decoded:
    type = fields.type()
    operands = []
    predecessors = []
    # An odd field at the end holds flags.
    for _ in range(len(fields) // 2):
        distance = bitstream.signed(fields.number())
        operands.append(fields.value_at(distance, type))
        predecessors.append(fields.number())
    return Instruction("phi", operands, blocks=predecessors), type


def _select(fields: _Fields) -> _Decoded:
    if_true = fields.value()
    if_false = fields.value(if_true.type)
    condition = fields.value()
    return Instruction("select", [condition, if_true, if_false]), if_true.type


def _insert_value(fields: _Fields) -> _Decoded:
    aggregate = fields.value()
    element = fields.value()
    return Instruction("insert", [aggregate, element], indices=fields.rest()), aggregate.type


def _insert_element(fields: _Fields) -> _Decoded:
    vector = fields.value()
    element = fields.value(OPAQUE)
    index = fields.value()
    opcode: Opcode = "insert" if index.kind == "int" else "other"
    return Instruction(opcode, [vector, element], indices=[index.data]), vector.type


def _call(fields: _Fields) -> _Decoded:
    fields.number()  # The attributes.
    convention = fields.number()
    if not convention & _CALL_HAS_TYPE:
        raise Unsupported(TOO_OLD)
    if convention & _HAS_FAST_MATH_FLAGS:
        fields.number()
    return _callee_and_arguments(fields, successors=[])


def _invoke(fields: _Fields) -> _Decoded:
    fields.number()  # The attributes.
    convention = fields.number()
    if not convention & _INVOKE_HAS_TYPE:
        raise Unsupported(TOO_OLD)
    on_return = fields.number()
    on_throw = fields.number()
    return _callee_and_arguments(fields, successors=[on_return, on_throw])


def _call_branch(fields: _Fields) -> _Decoded:
    fields.number()  # The attributes.
    fields.number()  # The convention.
    default = fields.number()
    count = fields.number()
    others = [fields.number() for _ in range(count)]
    return _callee_and_arguments(fields, successors=[default, *others])


def _callee_and_arguments(fields: _Fields, successors: list[int]) -> _Decoded:
    """Reads the part that ends every kind of call."""
    signature = fields.type()
    if signature.kind != "function":
        raise Damaged("damaged bitcode: the type of a call is not a function's")
    result, *parameters = signature.elements
    operands = [fields.value()]
    for parameter in parameters:
        if parameter is OPAQUE:
            # Metadata is numbered apart from values.
            fields.number()
            operands.append(UNKNOWN)
        else:
            operands.append(fields.value(parameter))
    return Instruction("call", operands, blocks=successors), result


def _branch(fields: _Fields) -> _Decoded:
    # One block, or two and a condition.
    return Instruction("branch", blocks=fields.rest()[:2]), VOID


def _switch(fields: _Fields) -> _Decoded:
    # A type, a condition and the default block, then a value and a block for each case.
    return Instruction("branch", blocks=fields.rest()[2::2]), VOID


def _indirect_branch(fields: _Fields) -> _Decoded:
    # A type and an address, then the blocks.
    return Instruction("branch", blocks=fields.rest()[2:]), VOID


def _leave(fields: _Fields) -> _Decoded:
    return Instruction("branch", blocks=[]), VOID


_DECODERS: dict[int, Callable[[_Fields], _Decoded]] = {
    codes.BODY_ALLOCA: _alloca,
    codes.BODY_LOAD: _load,
    codes.BODY_ATOMIC_LOAD: _load,
    codes.BODY_STORE: _store,
    codes.BODY_ATOMIC_STORE: _store,
    codes.BODY_ATOMIC_RMW: _atomic_update,
    codes.BODY_OLD_ATOMIC_RMW: _old_atomic_update,
    codes.BODY_COMPARE_EXCHANGE: _compare_exchange,
    codes.BODY_GEP: _gep,
    codes.BODY_CAST: _cast,
    codes.BODY_BINARY: _binary,
    codes.BODY_PHI: _phi,
    codes.BODY_SELECT: _select,
    codes.BODY_INSERT_VALUE: _insert_value,
    codes.BODY_INSERT_ELEMENT: _insert_element,
    codes.BODY_CALL: _call,
    codes.BODY_INVOKE: _invoke,
    codes.BODY_CALL_BRANCH: _call_branch,
    codes.BODY_BRANCH: _branch,
    codes.BODY_SWITCH: _switch,
    codes.BODY_INDIRECT_BRANCH: _indirect_branch,
    codes.BODY_RETURN: _leave,
    codes.BODY_RESUME: _leave,
    codes.BODY_UNREACHABLE: _leave,
}


def _result_of_other(code: int, fields: _Fields) -> Type:
    """The type that an instruction gives whose value kabi does not follow. Later records are read by it."""
    match code:
        case codes.BODY_UNARY | codes.BODY_FREEZE:
            return fields.value().type
        case codes.BODY_COMPARE | codes.BODY_OLD_COMPARE:
            compared = fields.value().type
            return Type("vector", count=compared.count, elements=(I1,)) if compared.kind == "vector" else I1
        case codes.BODY_EXTRACT_ELEMENT:
            return fields.value().type.element(0)
        case codes.BODY_SHUFFLE_VECTOR:
            vector = fields.value()
            fields.value(OPAQUE)  # The second vector.
            mask = fields.value()
            return Type("vector", count=mask.type.count, elements=(vector.type.element(0),))
        case codes.BODY_EXTRACT_VALUE:
            type = fields.value().type
            for index in fields.rest():
                type = type.element(index)
            return type
        case codes.BODY_VA_ARG:
            fields.number()  # The list's type.
            fields.number()  # The list.
            return fields.type()
        case codes.BODY_LANDING_PAD:
            return fields.type()
    raise Unsupported(f"kabi cannot read bitcode instruction {code}")
