"""The size and alignment of each type that a SPIR-V module defines, by OpenCL C's rules."""

from collections.abc import Sequence
from typing import NamedTuple

from kabi.abi.c.alignment import align_up, place

_OP_TYPE_BOOL = 20
_OP_TYPE_INT = 21
_OP_TYPE_FLOAT = 22
_OP_TYPE_VECTOR = 23
_OP_TYPE_IMAGE = 25
_OP_TYPE_SAMPLER = 26
_OP_TYPE_ARRAY = 28
_OP_TYPE_STRUCT = 30
_OP_TYPE_POINTER = 32
_OP_TYPE_FORWARD_POINTER = 39
_OP_TYPE_UNTYPED_POINTER = 4417
TYPE_OPCODES = frozenset([*range(_OP_TYPE_BOOL, _OP_TYPE_FORWARD_POINTER + 1), _OP_TYPE_UNTYPED_POINTER])
# How many operands `define` reads of each instruction, the id included.
TYPE_OPERANDS = dict.fromkeys(TYPE_OPCODES, 1) | {
    _OP_TYPE_INT: 2,
    _OP_TYPE_FLOAT: 2,
    _OP_TYPE_VECTOR: 3,
    _OP_TYPE_ARRAY: 3,
    _OP_TYPE_POINTER: 3,
    _OP_TYPE_FORWARD_POINTER: 2,
    _OP_TYPE_UNTYPED_POINTER: 2,
}

_OPAQUE_SPELLINGS = {_OP_TYPE_IMAGE: "image", _OP_TYPE_SAMPLER: "sampler"}
_POINTERS_BY_STORAGE_CLASS = {0: "constant ptr", 4: "local ptr", 5: "global ptr"}
# A damaged module can nest vectors and arrays without end, and these keep each step small.
_SIZE_LIMIT = 1 << 64
_LONGEST_SPELLING = 20


class Type(NamedTuple):
    size: int | None = None
    alignment: int = 1
    spelling: str | None = None
    # The id of the type that a pointer points at.
    pointee: int | None = None


_UNKNOWN = Type()


class Types:
    """A module's types by id, and the other facts that their sizes depend on."""

    def __init__(self) -> None:
        self.pointer_size: int | None = None
        self.constants: dict[int, int] = {}
        self._by_id: dict[int, Type] = {}

    def get(self, id: int | None) -> Type:
        """The type with this id. Of one that is not defined, nothing is known."""
        return self._by_id.get(id or 0, _UNKNOWN)

    def define(self, opcode: int, id: int, operands: Sequence[int], *, packed: bool) -> None:
        """Takes in an instruction with one of `TYPE_OPCODES`. The operands are those after the id."""
        if opcode == _OP_TYPE_INT:
            type = _scalar("i", bits=operands[0])
        elif opcode == _OP_TYPE_FLOAT:
            type = _scalar("f", bits=operands[0])
        elif opcode == _OP_TYPE_POINTER:
            type = self._pointer(storage_class=operands[0], pointee=operands[1])
        elif opcode in (_OP_TYPE_FORWARD_POINTER, _OP_TYPE_UNTYPED_POINTER):
            type = self._pointer(storage_class=operands[0], pointee=None)
        elif opcode == _OP_TYPE_VECTOR:
            type = _vector(self.get(operands[0]), count=operands[1])
        elif opcode == _OP_TYPE_ARRAY:
            type = _array(self.get(operands[0]), count=self.constants.get(operands[1]))
        elif opcode == _OP_TYPE_STRUCT:
            type = _struct([self.get(field) for field in operands], packed=packed)
        else:
            type = Type(spelling=_OPAQUE_SPELLINGS.get(opcode))
        self._by_id[id] = type

    def _pointer(self, storage_class: int, pointee: int | None) -> Type:
        spelling = _POINTERS_BY_STORAGE_CLASS.get(storage_class, "ptr")
        return Type(self.pointer_size, self.pointer_size or 1, spelling, pointee)


def _scalar(letter: str, bits: int) -> Type:
    size = bits // 8
    return Type(size, size, f"{letter}{bits}")


def _array(element: Type, count: int | None) -> Type:
    if element.size is None or count is None:
        return _UNKNOWN
    size = element.size * count
    return Type(size, element.alignment) if size < _SIZE_LIMIT else _UNKNOWN


def _vector(element: Type, count: int) -> Type:
    """A vector is aligned to its size, and one of three elements has room for four."""
    size = _array(element, 4 if count == 3 else count).size
    if size is None:
        return _UNKNOWN
    spelling = f"{element.spelling}x{count}"
    return Type(size, size, spelling[-_LONGEST_SPELLING:])


def _struct(fields: list[Type], *, packed: bool) -> Type:
    if not fields:
        return Type(0, spelling="struct")
    shapes = []
    for field in fields:
        if field.size is None:
            return Type(spelling="struct")
        shapes.append((field.size, 1 if packed else field.alignment))
    last_offset = place(shapes)[-1]
    last_size, _ = shapes[-1]
    alignment = max(alignment for _, alignment in shapes)
    return Type(align_up(last_offset + last_size, alignment), alignment, "struct")
