"""The numbered types of a bitcode module."""

from collections.abc import Iterable

from kabi.formats.ir.bitcode import codes
from kabi.formats.ir.bitcode.bitstream import Record
from kabi.formats.ir.bitcode.fields import characters, entry, first, leading
from kabi.formats.ir.types import MAX_DEPTH, OPAQUE, VOID, Type, target_type
from kabi.model.errors import Damaged, PastLimit

_FLOAT_BITS = {
    codes.TYPE_HALF: 16,
    codes.TYPE_BFLOAT: 16,
    codes.TYPE_FLOAT: 32,
    codes.TYPE_DOUBLE: 64,
    codes.TYPE_X86_FP80: 80,
    codes.TYPE_FP128: 128,
    codes.TYPE_PPC_FP128: 128,
}


class TypeTable:
    """The types by their ids. Each is built on first use, since a named struct may be used before it is defined."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._records: list[Record] = []
        self._built: dict[int, Type] = {}
        # A name comes before the type that has it.
        name: list[int] = []
        for record in records:
            if record.code == codes.TYPE_STRUCT_NAME:
                name = record.fields
            elif record.code != codes.TYPE_COUNT:
                if record.code == codes.TYPE_OF_TARGET:
                    self._built[len(self._records)] = target_type(characters(name))
                self._records.append(record)

    def get(self, id: int, holders: tuple[int, ...] = ()) -> Type:
        """The type with this id. `holders` are the types that are being built around it."""
        if id not in self._built:
            if id in holders:
                raise Damaged(f"damaged bitcode: type {id} holds itself")
            if len(holders) > MAX_DEPTH:
                raise PastLimit(f"a type is nested more than {MAX_DEPTH} deep")
            self._built[id] = self._build(self._record(id), (*holders, id))
        return self._built[id]

    def pointee(self, id: int) -> int:
        """The id of what a pointer points to. From LLVM 15 on, pointers do not say."""
        record = self._record(id)
        if record.code != codes.TYPE_POINTER:
            raise Damaged(f"damaged bitcode: type {id} should be a pointer to some type")
        return first(record.fields)

    def parameters(self, id: int) -> list[int]:
        """The ids of a function's parameter types. Before LLVM 3.7, a function has the type of a pointer to it."""
        record = self._record(id)
        if record.code == codes.TYPE_POINTER:
            record = self._record(self.pointee(id))
        if record.code != codes.TYPE_FUNCTION:
            raise Damaged(f"damaged bitcode: type {id} should be a function's")
        # They follow the flag for a variadic function, and the result.
        return record.fields[2:]

    def _record(self, id: int) -> Record:
        return entry(self._records, id, "type")

    def _build(self, record: Record, holders: tuple[int, ...]) -> Type:
        def each(ids: list[int]) -> tuple[Type, ...]:
            return tuple([self.get(id, holders) for id in ids])

        fields = record.fields
        match record.code:
            case codes.TYPE_VOID:
                return VOID
            case codes.TYPE_INTEGER | codes.TYPE_BYTE:
                return Type("int", bits=first(fields))
            case codes.TYPE_POINTER:
                # The address space follows the pointee, and may be left out.
                return Type("pointer", address_space=fields[1] if fields[1:] else 0)
            case codes.TYPE_OPAQUE_POINTER:
                return Type("pointer", address_space=first(fields))
            case codes.TYPE_ARRAY:
                count, element = leading(fields, 2)
                return Type("array", count=count, elements=each([element]))
            case codes.TYPE_VECTOR:
                count, element = leading(fields, 2)
                return Type("vector", count=count, elements=each([element]))
            case codes.TYPE_ANONYMOUS_STRUCT | codes.TYPE_NAMED_STRUCT:
                return Type("struct", packed=bool(first(fields)), elements=each(fields[1:]))
            case codes.TYPE_FUNCTION:
                _is_variadic, result = leading(fields, 2)
                return Type("function", elements=each([result, *fields[2:]]))
        if record.code in _FLOAT_BITS:
            return Type("float", bits=_FLOAT_BITS[record.code])
        return OPAQUE
