"""LLVM types, and their sizes under a data layout."""

import re
from dataclasses import dataclass, field
from typing import Literal

from kabi.abi.c.alignment import align_up, place
from kabi.model.errors import KabiError

Kind = Literal["int", "float", "pointer", "array", "vector", "struct", "function", "void", "opaque"]
_MAX_DEPTH = 64


@dataclass(frozen=True, eq=False, slots=True)
class Type:
    """`elements` holds an array's element, a struct's fields, or a function's result and parameters."""

    kind: Kind
    bits: int = 0
    count: int = 0
    elements: tuple["Type", ...] = ()
    packed: bool = False
    address_space: int = 0
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "depth", 1 + max((element.depth for element in self.elements), default=0))
        if self.depth > _MAX_DEPTH:
            raise KabiError(f"a type is nested more than {_MAX_DEPTH} deep")

    def element(self, index: int) -> "Type":
        if self.kind in ("array", "vector"):
            return self.elements[0]
        if self.kind != "struct" or not 0 <= index < len(self.elements):
            raise KabiError(f"a value of {self.kind} type has no element {index}")
        return self.elements[index]

    @property
    def spelling(self) -> str | None:
        """The type of a scalar, as IR spells it."""
        floats = {32: "float", 64: "double"}
        return {"int": f"i{self.bits}", "float": floats.get(self.bits), "pointer": "ptr"}.get(self.kind)


VOID, OPAQUE, POINTER, I1, I8 = Type("void"), Type("opaque"), Type("pointer"), Type("int", 1), Type("int", 8)


class DataLayout:
    def __init__(self, description: str) -> None:
        self._pointer_bits = {0: 64}
        self._int_alignment = {8: 1, 16: 2, 32: 4, 64: 8}
        for space, bits in re.findall(r"(?:^|-)p(\d{0,8}):(\d{1,4})", description):
            self._pointer_bits[int(space or 0)] = int(bits)
        for bits, alignment in re.findall(r"(?:^|-)i(\d{1,4}):(\d{1,4})", description):
            self._int_alignment[int(bits)] = int(alignment) // 8
        self._known: dict[Type, tuple[int, int]] = {}
        self._offsets: dict[Type, list[int]] = {}

    def size(self, type: Type) -> int:
        """The distance between two values in an array."""
        return self.size_and_alignment(type)[0]

    def stored_size(self, type: Type) -> int:
        """The bytes that a store writes."""
        if type.kind == "vector":
            return (type.count * self._bits(type.elements[0]) + 7) // 8
        return (type.bits + 7) // 8 if type.bits else self.size(type)

    def size_and_alignment(self, type: Type) -> tuple[int, int]:
        if type not in self._known:
            size, alignment = self._measure(type)
            if size >> 64:
                raise KabiError("a type is larger than any address space, or has a negative length")
            self._known[type] = align_up(size, alignment), alignment
        return self._known[type]

    def offset(self, type: Type, index: int) -> int:
        """Where one element of an aggregate starts."""
        element = type.element(index)
        return self._field_offsets(type)[index] if type.kind == "struct" else index * self.size(element)

    def _bits(self, type: Type) -> int:
        pointer_bits = self._pointer_bits.get(type.address_space, self._pointer_bits[0])
        return pointer_bits if type.kind == "pointer" else type.bits

    def _field_offsets(self, type: Type) -> list[int]:
        if type not in self._offsets:
            fields = map(self.size_and_alignment, type.elements)
            self._offsets[type] = place((size, 1 if type.packed else alignment) for size, alignment in fields)
        return self._offsets[type]

    def _measure(self, type: Type) -> tuple[int, int]:
        if type.kind == "array":
            size, alignment = self.size_and_alignment(type.elements[0])
            return size * type.count, alignment
        if type.kind == "struct" and type.elements:
            end = self._field_offsets(type)[-1] + self.size(type.elements[-1])
            return end, 1 if type.packed else max(self.size_and_alignment(e)[1] for e in type.elements)
        size = self.stored_size(type) if type.kind == "vector" else (self._bits(type) + 7) // 8
        if type.kind == "int":
            wide_enough = [bits for bits in self._int_alignment if bits >= type.bits]
            return size, self._int_alignment[min(wide_enough, default=max(self._int_alignment))]
        return size, 1 << max(size - 1, 0).bit_length()
