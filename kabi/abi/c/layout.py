"""C layout, packing and unpacking, derived from a pydantic model's fields."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from kabi.abi.c.alignment import align_up
from kabi.model.errors import Damaged


@dataclass(frozen=True)
class CType:
    """How a field lies in memory: `count` little-endian scalars of `width` bytes."""

    spelling: str
    width: int
    count: int = 1
    pointer: bool = False


_UInt16 = Annotated[int, Field(ge=0, lt=1 << 16)]
_UInt32 = Annotated[int, Field(ge=0, lt=1 << 32)]
_UInt64 = Annotated[int, Field(ge=0, lt=1 << 64)]
U16 = Annotated[_UInt16, CType("u16", 2)]
U32 = Annotated[_UInt32, CType("u32", 4)]
U64 = Annotated[_UInt64, CType("u64", 8)]
U16x3 = Annotated[tuple[_UInt16, _UInt16, _UInt16], CType("u16[3]", 2, count=3)]
U32x3 = Annotated[tuple[_UInt32, _UInt32, _UInt32], CType("u32[3]", 4, count=3)]
U64x3 = Annotated[tuple[_UInt64, _UInt64, _UInt64], CType("u64[3]", 8, count=3)]
PointerArray = Annotated[_UInt64, CType("void**", 8, pointer=True)]
I64Array = Annotated[_UInt64, CType("i64*", 8, pointer=True)]


def reserved(size: int) -> Any:
    """The type of bytes that a struct sets aside."""
    return Annotated[tuple[int, ...], Field(default=(0,) * size), CType(f"u8[{size}]", 1, count=size)]


@dataclass(frozen=True)
class Member:
    """A field in its place."""

    name: str
    c_name: str
    offset: int
    ctype: CType
    meaning: str

    @property
    def size(self) -> int:
        return self.ctype.width * self.ctype.count

    @property
    def scalar_offsets(self) -> range:
        return range(self.offset, self.offset + self.size, self.ctype.width)

    def read(self, integer_at: Callable[[int, int], int | None]) -> Any:
        """The member's value, given a reader of (offset, width)."""
        values = tuple(integer_at(offset, self.ctype.width) for offset in self.scalar_offsets)
        return values if self.ctype.count > 1 else values[0]


class Struct(BaseModel):
    """A 64-bit little-endian C struct, whose fields are declared in order with the types above."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def members(cls) -> dict[str, Member]:
        """Each field in its place, by name and in order."""
        return _members(cls)

    @classmethod
    def size(cls) -> int:
        """The C `sizeof`, tail padding included."""
        members = list(cls.members().values())
        last = members[-1]
        alignment = max(member.ctype.width for member in members)
        return align_up(last.offset + last.size, alignment)

    def pack(self) -> bytes:
        """The struct's bytes, with zeros for padding."""
        packed = bytearray(self.size())
        for member in self.members().values():
            value = getattr(self, member.name)
            width = member.ctype.width
            scalars = value if member.ctype.count > 1 else (value,)
            for offset, scalar in zip(member.scalar_offsets, scalars, strict=True):
                packed[offset : offset + width] = scalar.to_bytes(width, "little")
        return bytes(packed)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        """The struct at the start of the bytes."""
        if len(data) < cls.size():
            raise Damaged(f"{cls.__name__} takes {cls.size()} bytes, but there are {len(data)}")

        def integer_at(offset: int, width: int) -> int:
            return int.from_bytes(data[offset : offset + width], "little")

        return cls(**{name: member.read(integer_at) for name, member in cls.members().items()})


@cache
def _members(struct: type[Struct]) -> dict[str, Member]:
    members = {}
    end = 0
    for name, field in struct.model_fields.items():
        ctype = next(item for item in field.metadata if isinstance(item, CType))
        offset = align_up(end, ctype.width)
        members[name] = Member(name, field.title or name, offset, ctype, field.description or "")
        end = offset + members[name].size
    return members
