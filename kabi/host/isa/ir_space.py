"""An LLVM module's globals at made-up addresses, with their initializers as bytes."""

from collections.abc import Callable, Sequence

from kabi.formats.cursor import text
from kabi.formats.ir import module as ir
from kabi.formats.ir.types import Type
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, POINTER_SIZE, Value
from kabi.host.dataflow.space import Space

# Each global has room for a function's instructions, or for the bytes of any table worth reading.
SPAN = 1 << 24
# Gives the value of a local, from its name and width.
Locals = Callable[[ir.Name, int], Value]


def _no_locals(name: ir.Name, width: int) -> Value:
    return cells.unknown(width)


class ModuleSpace(Space):
    def __init__(self, module: ir.Module) -> None:
        super().__init__()
        self.module = module
        self.layout = module.layout
        self._names = [*module.variables, *module.functions]
        # The first span is left empty, for null.
        self.addresses = {name: (index + 1) * SPAN for index, name in enumerate(self._names)}
        self._contents: dict[str, Value] = {}

    def name_at(self, address: int) -> str | None:
        """The global whose span holds an address."""
        index = address // SPAN - 1
        return self._names[index] if 0 <= index < len(self._names) else None

    def contents(self, variable: ir.Variable) -> Value:
        """A variable's initial bytes. Empty for a declaration."""
        if variable.initializer is None:
            return ()
        if variable.name not in self._contents:
            self._contents[variable.name] = self.value(variable.initializer())
        return self._contents[variable.name]

    def _constant_around(self, address: int) -> Value:
        """All the bytes of the constant whose span holds an address. Empty if there is none."""
        name = self.name_at(address)
        variable = None if name is None else self.module.variables.get(name)
        return self.contents(variable) if variable and variable.constant else ()

    def read(self, address: int, size: int) -> Value:
        offset = address % SPAN
        value = self._constant_around(address)[offset : offset + size]
        return value if len(value) == size else cells.unknown(size)

    def string(self, address: int) -> str | None:
        rest = self._constant_around(address)[address % SPAN :]
        if 0 not in rest:
            return None
        characters = rest[: rest.index(0)]
        return None if None in characters else text(cells.to_bytes(characters))

    def width(self, type: Type) -> int:
        """The bytes that a value takes; 0 for one that is too large to follow."""
        size = self.layout.stored_size(type)
        return size if size < SPAN else 0

    def value(self, value: ir.Value, local: Locals = _no_locals) -> Value:
        """The bytes of an operand or an initializer."""
        type = value.type
        width = self.width(type)
        if width == 0:
            return ()
        match value.kind:
            case "local":
                return local(value.data, width)
            case "global" if value.data in self.addresses:
                return cells.address(self.addresses[value.data])
            case "int" if type.kind == "vector":
                lane = ir.Value(type.element(0), "int", value.data)
                return self._aggregate(type, [lane] * type.count, local)
            case "int":
                return cells.constant(value.data % (1 << type.bits), width)
            case "zero":
                return (0,) * width
            case "bytes":
                return tuple(value.data)
            case "aggregate":
                return self._aggregate(type, value.data, local)
            case "expression":
                return self.pure(value.data, local) or cells.unknown(width)
        return cells.unknown(width)

    def _aggregate(self, type: Type, elements: list[ir.Value], local: Locals) -> Value:
        width = self.width(type)
        whole: list[int | None] = [0] * width
        for index, element in enumerate(elements):
            offset = self.layout.offset(type, index)
            part = self.value(element, local)
            whole[offset : offset + len(part)] = part
        return tuple(whole[:width])

    def pure(self, instruction: ir.Instruction, local: Locals) -> Value | None:
        """The result of an instruction that touches no memory."""
        if instruction.opcode not in ("cast", "gep", "insert"):
            return None
        first, *rest = (self.value(operand, local) for operand in instruction.operands)
        if instruction.opcode == "cast":
            return cells.resized(first, self.width(instruction.type))
        if instruction.opcode == "insert":
            offset = self._offset(instruction.operands[0].type, instruction.indices)
            return cells.spliced(first, offset, rest[0])
        return self._element_pointer(instruction.type, first, rest)

    def _element_pointer(self, type: Type, base: Value, operands: list[Value]) -> Value | None:
        """The result of `getelementptr`. The first index steps over whole values, and the others go inside one."""
        indices = []
        for operand in operands:
            if not operand or None in operand[:POINTER_SIZE]:
                return None
            indices.append(int.from_bytes(cells.to_bytes(operand[:POINTER_SIZE]), "little", signed=True))
        steps = indices[0] if indices else 0
        address = cells.plus(base, steps * self.layout.size(type) + self._offset(type, indices[1:]))
        return cells.doubted(address, max([DERIVED, *map(cells.origin, operands)]))

    def _offset(self, type: Type, indices: Sequence[int]) -> int:
        """The offset of a nested element."""
        offset = 0
        for index in indices:
            offset += self.layout.offset(type, index)
            type = type.element(index)
        return offset
