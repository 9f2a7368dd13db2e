"""SPIR-V kernels. Their arguments are set by index, so they have sizes but no offsets."""

from collections.abc import Sequence

from kabi.formats import spirv
from kabi.images.kernels import new_kernel
from kabi.images.spirv_types import TYPE_OPCODES, TYPE_OPERANDS, Types
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import Damaged, Problem, Unsupported

_OP_NAME = 5
_OP_EXECUTION_MODE = 16
_OP_CONSTANT = 43
_OP_FUNCTION_PARAMETER = 55
_OP_DECORATE = 71
_OP_GROUP_DECORATE = 74
# How many operands are read of each instruction.
_LEAST_OPERANDS = TYPE_OPERANDS | {
    _OP_NAME: 1,
    spirv.OP_MEMORY_MODEL: 1,
    spirv.OP_ENTRY_POINT: 2,
    _OP_EXECUTION_MODE: 2,
    _OP_CONSTANT: 2,
    spirv.OP_FUNCTION: 2,
    spirv.OP_FUNCTION_END: 0,
    _OP_FUNCTION_PARAMETER: 2,
    _OP_DECORATE: 1,
    _OP_GROUP_DECORATE: 1,
}

_MODE_LOCAL_SIZE = 17
# The function, the mode, and three sizes.
_LOCAL_SIZE_OPERANDS = 5
_POINTER_SIZES_BY_ADDRESSING = {1: 4, 2: 8}
# A decoration with its operand: CPacked, and FuncParamAttr ByVal.
_PACKED = (10,)
_BY_VALUE = (38, 2)


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    words = spirv.words(data)
    module = _Module()
    image.isa_version = spirv.version(words)
    for opcode, operands in spirv.instructions(words):
        if opcode in _LEAST_OPERANDS:
            _require(operands, _LEAST_OPERANDS[opcode])
            module.add(opcode, operands)
    if module.open_function is not None or not module.has_memory_model:
        raise Damaged("truncated: the SPIR-V module ends early")
    if module.entry_points or not module.has_shaders:
        image.kernels = [module.kernel(function, symbol) for function, symbol in module.entry_points]
    if module.has_shaders:
        problems.append(Unsupported("this is a shader, whose bindings and push constants kabi does not read").problem)


def _require(operands: Sequence[int], count: int) -> None:
    if len(operands) < count:
        raise Damaged("a SPIR-V instruction has too few operands")


class _Module:
    """What the instructions so far have said about the kernels. The tables are keyed by id."""

    def __init__(self) -> None:
        self.entry_points: list[tuple[int, str]] = []
        self.open_function: int | None = None
        self.has_memory_model = False
        self.has_shaders = False
        self._types = Types()
        self._names: dict[int, str] = {}
        self._decorations: dict[int, set[tuple[int, ...]]] = {}
        # The type and the id of each of a function's parameters.
        self._parameters: dict[int | None, list[tuple[int, int]]] = {}
        self._local_sizes: dict[int, tuple[int, int, int]] = {}

    def add(self, opcode: int, operands: Sequence[int]) -> None:
        """Takes in the next instruction, which has its `_LEAST_OPERANDS`."""
        if opcode == spirv.OP_ENTRY_POINT and operands[0] == spirv.MODEL_KERNEL:
            self.entry_points.append((operands[1], spirv.string(operands[2:])))
        elif opcode == spirv.OP_ENTRY_POINT:
            self.has_shaders = True
        elif opcode == spirv.OP_MEMORY_MODEL:
            self.has_memory_model = True
            self._types.pointer_size = _POINTER_SIZES_BY_ADDRESSING.get(operands[0])
        elif opcode == _OP_EXECUTION_MODE and operands[1] == _MODE_LOCAL_SIZE:
            _require(operands, _LOCAL_SIZE_OPERANDS)
            self._local_sizes[operands[0]] = (operands[2], operands[3], operands[4])
        elif opcode == _OP_NAME:
            self._names[operands[0]] = spirv.string(operands[1:])
        elif opcode == _OP_DECORATE:
            self._decorations.setdefault(operands[0], set()).add(tuple(operands[1:3]))
        elif opcode == _OP_GROUP_DECORATE:
            for target in operands[1:]:
                self._decorations.setdefault(target, set()).update(self._decorations_of(operands[0]))
        elif opcode == _OP_CONSTANT:
            self._types.constants[operands[1]] = _integer(operands[2:4])
        elif opcode == spirv.OP_FUNCTION:
            self.open_function = operands[1]
            self._parameters[self.open_function] = []
        elif opcode == spirv.OP_FUNCTION_END:
            self.open_function = None
        elif opcode == _OP_FUNCTION_PARAMETER:
            self._parameters.setdefault(self.open_function, []).append((operands[0], operands[1]))
        elif opcode in TYPE_OPCODES:
            id = operands[0]
            self._types.define(opcode, id, operands[1:], packed=_PACKED in self._decorations_of(id))

    def kernel(self, function: int, symbol: str) -> Kernel:
        if function not in self._parameters:
            raise Damaged(f"truncated: the kernel {symbol} has no function")
        params = tuple(self._param(type_id, id) for type_id, id in self._parameters[function])
        return new_kernel(symbol, params, required_threads=self._local_sizes.get(function))

    def _param(self, type_id: int, id: int) -> Param:
        type = self._types.get(type_id)
        # A struct that is passed by value is declared as a pointer to it.
        if _BY_VALUE in self._decorations_of(id):
            type = self._types.get(type.pointee)
        return Param(None, type.size, type.spelling, self._names.get(id) or None)

    def _decorations_of(self, id: int) -> set[tuple[int, ...]]:
        return self._decorations.get(id, set())


def _integer(words: Sequence[int]) -> int:
    """A literal of 32-bit words, the low one first."""
    return sum(word << (32 * index) for index, word in enumerate(words))
