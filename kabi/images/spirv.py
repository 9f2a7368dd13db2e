"""SPIR-V kernels. Their arguments are set by index, so they have sizes but no offsets."""

from collections.abc import Sequence
from typing import NamedTuple

from kabi.abi.c.alignment import align_up, place
from kabi.formats import spirv
from kabi.images.kernels import new_kernel
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import KabiError, Problem

_NAME, _MEMORY_MODEL, _ENTRY_POINT, _EXECUTION_MODE, _CONSTANT, _PARAMETER = 5, 14, 15, 16, 43, 55
_DECORATE, _GROUP_DECORATE = 71, 74
_BOOL, _INT, _FLOAT, _VECTOR, _IMAGE, _SAMPLER, _ARRAY, _STRUCT, _POINTER = 20, 21, 22, 23, 25, 26, 28, 30, 32
_FORWARD_POINTER, _UNTYPED_POINTER = 39, 4417
_KERNEL_MODEL, _LOCAL_SIZE = 6, 17
_PACKED, _BY_VALUE = (10,), (38, 2)
_SPACES = {0: "constant ", 4: "local ", 5: "global "}


class _Type(NamedTuple):
    size: int | None = None
    alignment: int = 1
    spelling: str | None = None
    pointee: int | None = None


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    words, module = spirv.words(data), _Module()
    image.isa_version = spirv.version(words)
    try:
        for opcode, operands in spirv.instructions(words):
            module.add(opcode, operands)
    except IndexError:
        raise KabiError("a SPIR-V instruction has too few operands") from None
    if module.open_function is not None or not module.has_memory_model:
        raise KabiError("truncated: the SPIR-V module ends early")
    image.kernels = [module.kernel(function, symbol) for function, symbol in module.entry_points]


class _Module:
    def __init__(self) -> None:
        self.entry_points: list[tuple[int, str]] = []
        self.open_function: int | None = None
        self.has_memory_model = False
        self._pointer_size: int | None = None
        self._types: dict[int, _Type] = {}
        self._constants: dict[int, int] = {}
        self._names: dict[int, str] = {}
        self._decorations: dict[int, set[tuple[int, ...]]] = {}
        self._parameters: dict[int | None, list[tuple[int, int]]] = {}
        self._local_sizes: dict[int, tuple[int, int, int]] = {}

    def add(self, opcode: int, operands: Sequence[int]) -> None:
        if opcode == _ENTRY_POINT and operands[0] == _KERNEL_MODEL:
            self.entry_points.append((operands[1], spirv.string(operands[2:])))
        elif opcode == _MEMORY_MODEL:
            self.has_memory_model, self._pointer_size = True, {1: 4, 2: 8}.get(operands[0])
        elif opcode == _EXECUTION_MODE and operands[1] == _LOCAL_SIZE:
            self._local_sizes[operands[0]] = operands[2], operands[3], operands[4]
        elif opcode == _NAME:
            self._names[operands[0]] = spirv.string(operands[1:])
        elif opcode == _DECORATE:
            self._decorations.setdefault(operands[0], set()).add(tuple(operands[1:3]))
        elif opcode == _GROUP_DECORATE:
            for target in operands[1:]:
                self._decorations.setdefault(target, set()).update(self._decorations.get(operands[0], ()))
        elif opcode == _CONSTANT:
            self._constants[operands[1]] = sum(word << 32 * index for index, word in enumerate(operands[2:4]))
        elif opcode in (spirv.OP_FUNCTION, spirv.OP_FUNCTION_END):
            self.open_function = operands[1] if opcode == spirv.OP_FUNCTION else None
            self._parameters[self.open_function] = []
        elif opcode == _PARAMETER:
            self._parameters.setdefault(self.open_function, []).append((operands[0], operands[1]))
        elif _BOOL <= opcode <= _FORWARD_POINTER or opcode == _UNTYPED_POINTER:
            self._types[operands[0]] = self._define(opcode, operands[0], operands[1:])

    def _type(self, id: int | None) -> _Type:
        return self._types.get(id or 0, _Type())

    def _define(self, opcode: int, id: int, operands: Sequence[int]) -> _Type:
        if opcode in (_INT, _FLOAT):
            return _Type(operands[0] // 8, operands[0] // 8, f"{'i' if opcode == _INT else 'f'}{operands[0]}")
        if opcode in (_POINTER, _FORWARD_POINTER, _UNTYPED_POINTER):
            pointee = operands[1] if opcode == _POINTER else None
            return _Type(self._pointer_size, self._pointer_size or 1, _SPACES.get(operands[0], "") + "ptr", pointee)
        if opcode in (_VECTOR, _ARRAY):
            element = self._type(operands[0])
            count = operands[1] + (operands[1] == 3) if opcode == _VECTOR else self._constants.get(operands[1])
            if element.size is None or count is None or element.size * count >> 64:
                return _Type()
            if opcode == _ARRAY:
                return _Type(element.size * count, element.alignment)
            return _Type(element.size * count, element.size * count, f"{element.spelling}x{operands[1]}"[-20:])
        if opcode == _STRUCT:
            return self._struct([self._type(field) for field in operands], _PACKED in self._decorations.get(id, ()))
        return _Type(spelling={_IMAGE: "image", _SAMPLER: "sampler"}.get(opcode))

    @staticmethod
    def _struct(fields: list[_Type], packed: bool) -> _Type:
        shapes = [(field.size, 1 if packed else field.alignment) for field in fields if field.size is not None]
        if len(shapes) < len(fields) or not shapes:
            return _Type(None if fields else 0, spelling="struct")
        alignment = max(alignment for _, alignment in shapes)
        return _Type(align_up(place(shapes)[-1] + shapes[-1][0], alignment), alignment, "struct")

    def kernel(self, function: int, symbol: str) -> Kernel:
        if function not in self._parameters:
            raise KabiError(f"truncated: the kernel {symbol} has no function")
        params = []
        for type_id, id in self._parameters[function]:
            type = self._type(type_id)
            if _BY_VALUE in self._decorations.get(id, ()):
                type = self._type(type.pointee)
            params.append(Param(None, type.size, type.spelling, self._names.get(id) or None))
        return new_kernel(symbol, tuple(params), required_threads=self._local_sizes.get(function))
