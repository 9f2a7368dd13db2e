"""LLVM types, and their sizes under a data layout."""

import re
from dataclasses import dataclass, field
from typing import Literal

from kabi.abi.c.alignment import align_up, place
from kabi.model.errors import Damaged, PastLimit, Unsupported

Kind = Literal["int", "float", "pointer", "array", "vector", "struct", "function", "void", "opaque"]
MAX_DEPTH = 64
_ADDRESS_RANGE = 1 << 64
_SPIRV_NON_HANDLES = ("spirv.Type", "spirv.Padding", "spirv.IntegralConstant", "spirv.Literal")
_FLOAT_SPELLINGS = {32: "float", 64: "double"}
# Entries of a data layout, such as p3:32 and i64:64: an address space's bits, and an integer's alignment in bits.
_POINTER_ENTRY = r"(?:^|-)p(\d{0,8}):(\d{1,4})"
_INTEGER_ENTRY = r"(?:^|-)i(\d{1,4}):(\d{1,4})"


@dataclass(frozen=True, eq=False, slots=True)
class Type:
    """A type. `elements` holds an array's element, a struct's fields, or a function's result and parameters."""

    kind: Kind
    bits: int = 0
    count: int = 0
    elements: tuple["Type", ...] = ()
    packed: bool = False
    address_space: int = 0
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        deepest_element = max((element.depth for element in self.elements), default=0)
        object.__setattr__(self, "depth", deepest_element + 1)
        if self.depth > MAX_DEPTH:
            raise PastLimit(f"a type is nested more than {MAX_DEPTH} deep")

    def element(self, index: int) -> "Type":
        """The type of one element of an aggregate."""
        if self.kind in ("array", "vector"):
            return self.elements[0]
        if self.kind == "opaque":
            raise Unsupported("kabi cannot look inside a scalable vector, or a type that only its target knows")
        if self.kind != "struct" or not 0 <= index < len(self.elements):
            raise Damaged(f"a value of {self.kind} type has no element {index}")
        return self.elements[index]

    @property
    def spelling(self) -> str | None:
        """The type of a scalar, as IR spells it."""
        if self.kind == "int":
            return f"i{self.bits}"
        if self.kind == "float":
            return _FLOAT_SPELLINGS.get(self.bits)
        return "ptr" if self.kind == "pointer" else None


VOID = Type("void")
OPAQUE = Type("opaque")
POINTER = Type("pointer")
I1 = Type("int", bits=1)
I8 = Type("int", bits=8)


def target_type(name: str) -> Type:
    """The type that `target("name")` stands for. SPIR-V's images, samplers and other handles are pointers."""
    is_handle = name.startswith("spirv.") and name not in _SPIRV_NON_HANDLES
    return POINTER if is_handle else OPAQUE


class DataLayout:
    """The sizes and alignments that a module's `target datalayout` gives to types."""

    def __init__(self, description: str) -> None:
        # By address space.
        self._pointer_bits = {0: 64}
        # In bytes, by width in bits.
        self._int_alignment = {8: 1, 16: 2, 32: 4, 64: 8}
        for space, bits in re.findall(_POINTER_ENTRY, description):
            self._pointer_bits[int(space or 0)] = int(bits)
        for bits, alignment in re.findall(_INTEGER_ENTRY, description):
            self._int_alignment[int(bits)] = int(alignment) // 8
        self._known: dict[Type, tuple[int, int]] = {}
        self._offsets: dict[Type, list[int]] = {}

    def size(self, type: Type) -> int:
        """The distance between two values in an array."""
        size, _ = self.size_and_alignment(type)
        return size

    def stored_size(self, type: Type) -> int:
        """The bytes that a store writes."""
        if type.kind == "vector":
            return _whole_bytes(type.count * self._bits(type.elements[0]))
        return _whole_bytes(type.bits) if type.bits else self.size(type)

    def size_and_alignment(self, type: Type) -> tuple[int, int]:
        """A type's size, with the padding at its end, and its alignment."""
        if type not in self._known:
            size, alignment = self._measure(type)
            if not 0 <= size < _ADDRESS_RANGE:
                raise Damaged("a type is larger than any address space, or has a negative length")
            self._known[type] = align_up(size, alignment), alignment
        return self._known[type]

    def offset(self, type: Type, index: int) -> int:
        """Where one element of an aggregate starts."""
        element = type.element(index)
        if type.kind == "struct":
            return self._field_offsets(type)[index]
        return index * self.size(element)

    def _bits(self, type: Type) -> int:
        if type.kind == "pointer":
            return self._pointer_bits.get(type.address_space, self._pointer_bits[0])
        return type.bits

    def _fields(self, struct: Type) -> list[tuple[int, int]]:
        """The size and alignment of each field, as the struct places it."""
        fields = [self.size_and_alignment(element) for element in struct.elements]
        return [(size, 1) for size, _ in fields] if struct.packed else fields

    def _field_offsets(self, struct: Type) -> list[int]:
        if struct not in self._offsets:
            self._offsets[struct] = place(self._fields(struct))
        return self._offsets[struct]

    def _measure(self, type: Type) -> tuple[int, int]:
        """A type's size, without the padding at its end, and its alignment."""
        if type.kind == "array":
            size, alignment = self.size_and_alignment(type.elements[0])
            return size * type.count, alignment
        if type.kind == "struct" and type.elements:
            end = self._field_offsets(type)[-1] + self.size(type.elements[-1])
            return end, max(alignment for _, alignment in self._fields(type))
        size = self.stored_size(type) if type.kind == "vector" else _whole_bytes(self._bits(type))
        if type.kind == "int":
            return size, self._alignment_of_integer(type.bits)
        return size, _next_power_of_two(size)

    def _alignment_of_integer(self, bits: int) -> int:
        """The alignment of the narrowest listed integer that is wide enough, or else of the widest."""
        wide_enough = [listed for listed in self._int_alignment if listed >= bits]
        return self._int_alignment[min(wide_enough, default=max(self._int_alignment))]


def _whole_bytes(bits: int) -> int:
    return (bits + 7) // 8


def _next_power_of_two(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()
