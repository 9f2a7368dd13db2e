"""The size and alignment of the types that a SPIR-V module defines, by OpenCL C's rules."""

from functools import lru_cache
from typing import NamedTuple

from kabi.abi.c.alignment import align_up, place
from kabi.formats import spirv

_OP_TYPE_BOOL = 20
_OP_TYPE_INT = 21
_OP_TYPE_FLOAT = 22
_OP_TYPE_VECTOR = 23
_OP_TYPE_IMAGE = 25
_OP_TYPE_SAMPLER = 26
_OP_TYPE_SAMPLED_IMAGE = 27
_OP_TYPE_ARRAY = 28
_OP_TYPE_STRUCT = 30
_OP_TYPE_POINTER = 32
_OP_TYPE_QUEUE = 37
_OP_TYPE_PIPE = 38
_DECORATION_PACKED = 10

# SPIR-V gives these no size.
_OPAQUE_SPELLINGS = {
    _OP_TYPE_BOOL: "bool",
    _OP_TYPE_IMAGE: "image",
    _OP_TYPE_SAMPLER: "sampler",
    _OP_TYPE_SAMPLED_IMAGE: "sampled image",
    _OP_TYPE_QUEUE: "queue",
    _OP_TYPE_PIPE: "pipe",
}
_POINTER_SIZES_BY_ADDRESSING = {1: 4, 2: 8}
# 5936 and 5937 are the parts of global memory that Intel's extension for USM tells apart.
_POINTERS_BY_STORAGE_CLASS = {
    0: "constant ptr",
    4: "local ptr",
    5: "global ptr",
    5936: "global ptr",
    5937: "global ptr",
}
# Extensions allow other widths, and leave their layout to the device.
_SCALAR_BITS = (8, 16, 32, 64)
# A damaged module can nest types without end, and these keep the work small.
_SIZE_LIMIT = 1 << 64
_LONGEST_SPELLING = 20
_DEEPEST_NESTING = 100
# The modules of one library are made of the same few types.
_TYPES_CACHED = 1024


class Type(NamedTuple):
    size: int | None = None
    alignment: int = 1
    spelling: str | None = None


_UNKNOWN = Type()


class Types:
    """A module's types by id. Each is worked out when it is first asked for."""

    def __init__(self, module: spirv.Module) -> None:
        self._module = module
        addressing = module.operand(module.positions[spirv.OP_MEMORY_MODEL][0], 0)
        self._pointer_size = _POINTER_SIZES_BY_ADDRESSING.get(addressing)
        self._packed = module.decorated(_DECORATION_PACKED)
        self._by_id: dict[int, Type] = {}

    def get(self, id: int, depth: int = 0) -> Type:
        """The type with this id. Of one that is not defined, nothing is known."""
        type = self._by_id.get(id)
        if type is None:
            position = self._module.types.get(id)
            if position is None or depth > _DEEPEST_NESTING:
                return _UNKNOWN
            # What a type that contains itself finds there.
            self._by_id[id] = _UNKNOWN
            type = self._by_id[id] = self._defined_at(position, depth + 1)
        return type

    def pointee(self, id: int) -> Type:
        """What a pointer type points at, which an untyped one does not say."""
        position = self._module.types.get(id)
        if position is None or self._module.opcodes[position] != _OP_TYPE_POINTER:
            return _UNKNOWN
        return self.get(self._module.operand(position, 2))

    def _defined_at(self, position: int, depth: int) -> Type:
        module = self._module
        opcode = module.opcodes[position]
        if opcode in (_OP_TYPE_POINTER, spirv.OP_TYPE_UNTYPED_POINTER):
            return _pointer(self._pointer_size, module.operand(position, 1))
        if opcode in (_OP_TYPE_INT, _OP_TYPE_FLOAT):
            return _scalar("i" if opcode == _OP_TYPE_INT else "f", module.operand(position, 1))
        if opcode == _OP_TYPE_STRUCT:
            id, *fields = module.operands(position, 1)
            return _struct(tuple([self.get(field, depth) for field in fields]), id in self._packed)
        if opcode == _OP_TYPE_ARRAY:
            _, element, length = module.operands(position, 3)[:3]
            return _array(self.get(element, depth), module.constant(length))
        if opcode == _OP_TYPE_VECTOR:
            _, element, count = module.operands(position, 3)[:3]
            return _vector(self.get(element, depth), count)
        return Type(spelling=_OPAQUE_SPELLINGS.get(opcode))


@lru_cache(maxsize=_TYPES_CACHED)
def _pointer(size: int | None, storage_class: int) -> Type:
    return Type(size, size or 1, _POINTERS_BY_STORAGE_CLASS.get(storage_class, "ptr"))


@lru_cache(maxsize=_TYPES_CACHED)
def _scalar(letter: str, bits: int) -> Type:
    spelling = f"{letter}{bits}"
    return Type(bits // 8, bits // 8, spelling) if bits in _SCALAR_BITS else Type(spelling=spelling)


@lru_cache(maxsize=_TYPES_CACHED)
def _array(element: Type, count: int | None) -> Type:
    if element.size is None or count is None:
        return _UNKNOWN
    size = element.size * count
    return Type(size, element.alignment, "array") if size < _SIZE_LIMIT else _UNKNOWN


def _vector(element: Type, count: int) -> Type:
    """A vector is aligned to its size, and has room for a power of two of elements: four for three."""
    size = _array(element, 1 << (count - 1).bit_length()).size
    if not size or not count:
        return _UNKNOWN
    spelling = f"{element.spelling}x{count}"
    return Type(size, size, spelling[-_LONGEST_SPELLING:])


@lru_cache(maxsize=_TYPES_CACHED)
def _struct(fields: tuple[Type, ...], is_packed: bool) -> Type:
    if not fields:
        return Type(0, spelling="struct")
    shapes = []
    for field in fields:
        if field.size is None:
            return Type(spelling="struct")
        shapes.append((field.size, 1 if is_packed else field.alignment))
    last_offset = place(shapes)[-1]
    last_size, _ = shapes[-1]
    alignment = max(alignment for _, alignment in shapes)
    size = align_up(last_offset + last_size, alignment)
    return Type(size if size < _SIZE_LIMIT else None, alignment, "struct")
