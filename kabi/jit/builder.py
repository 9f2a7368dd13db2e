"""The few helpers that every emitter of IR needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir

from kabi.abi.c.layout import Member, Struct

I8 = ir.IntType(8)
I32 = ir.IntType(32)
I64 = ir.IntType(64)
POINTER = ir.PointerType()
VOID = ir.VoidType()


def scalar_type(member: Member) -> ir.Type:
    return POINTER if member.ctype.pointer else ir.IntType(8 * member.ctype.width)


def _member_type(member: Member) -> ir.Type:
    scalar = scalar_type(member)
    return ir.ArrayType(scalar, member.ctype.count) if member.ctype.count > 1 else scalar


def struct_type(struct: type[Struct]) -> ir.Type:
    """The struct as a type of the IR. Only the fields' types are given, and LLVM works out the offsets."""
    return ir.LiteralStructType([_member_type(member) for member in struct.members().values()])


class Builder(ir.IRBuilder):  # type: ignore[misc]
    """Emits one new function, which returns nothing."""

    def __init__(self, module: ir.Module, name: str, parameters: list[ir.Type]) -> None:
        super().__init__(ir.Function(module, ir.FunctionType(VOID, parameters), name).append_basic_block())

    def word_address(self, array: ir.Value, index: ir.Value | int) -> ir.Value:
        return self.gep(array, [I64(index) if isinstance(index, int) else index], source_etype=I64)

    def word(self, array: ir.Value, index: ir.Value | int) -> ir.Value:
        return self.load(self.word_address(array, index), typ=I64)

    def set_word(self, array: ir.Value, index: ir.Value | int, value: ir.Value) -> None:
        self.store(self.widened(value), self.word_address(array, index))

    def integer_at(self, address: ir.Value, offset: int, bits: int) -> ir.Value:
        """Loads the integer that lies `offset` bytes past an address."""
        place = self.gep(address, [I64(offset)], source_etype=I8)
        return self.load(place, typ=ir.IntType(bits), align=1)

    def widened(self, value: ir.Value) -> ir.Value:
        return self.ptrtoint(value, I64) if value.type == POINTER else self.zext(value, I64)

    def members(self, struct: type[Struct], address: ir.Value) -> dict[str, list[ir.Value]]:
        """Loads each member's scalars."""
        loaded: dict[str, list[ir.Value]] = {}
        for index, member in enumerate(struct.members().values()):
            for element in range(member.ctype.count):
                path = [0, index, element] if member.ctype.count > 1 else [0, index]
                field = self.gep(address, [I32(step) for step in path], source_etype=struct_type(struct))
                loaded.setdefault(member.name, []).append(self.load(field, typ=scalar_type(member)))
        return loaded

    @contextmanager
    def counting(self, count: ir.Value) -> Iterator[ir.Value]:
        """A loop from 0 to `count`, around whatever is emitted inside."""
        before = self.block
        head, body, after = (self.append_basic_block() for _ in range(3))
        self.branch(head)
        self.position_at_end(head)
        index = self.phi(I64)
        index.add_incoming(I64(0), before)
        self.cbranch(self.icmp_unsigned("<", index, count), body, after)
        self.position_at_end(body)
        yield index
        index.add_incoming(self.add(index, I64(1)), self.block)
        self.branch(head)
        self.position_at_end(after)
