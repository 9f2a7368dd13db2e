"""An LLVM module's globals at made-up addresses, with their initializers as bytes."""

from collections.abc import Callable, Sequence

from kabi.formats.cursor import text
from kabi.formats.ir import module as ir
from kabi.formats.ir.types import Type
from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, Value
from kabi.host.dataflow.space import Space

# Each global has room for a function's instructions, or for the bytes of any table worth reading.
SPAN = 1 << 24
Locals = Callable[[ir.Name, int], Value]


def _no_locals(name: ir.Name, width: int) -> Value:
    return cells.unknown(width)


class ModuleSpace(Space):
    def __init__(self, module: ir.Module) -> None:
        super().__init__()
        self.module, self.layout = module, module.layout
        self._names = [*module.variables, *module.functions]
        self.addresses = {name: (index + 1) * SPAN for index, name in enumerate(self._names)}
        self._contents: dict[str, Value] = {}

    def name_at(self, address: int) -> str | None:
        index = address // SPAN - 1
        return self._names[index] if 0 <= index < len(self._names) else None

    def contents(self, variable: ir.Variable) -> Value:
        if variable.name not in self._contents:
            self._contents[variable.name] = self.value(variable.initializer()) if variable.initializer else ()
        return self._contents[variable.name]

    def _from(self, address: int) -> Value:
        variable = self.module.variables.get(self.name_at(address) or "")
        return self.contents(variable) if variable and variable.constant else ()

    def read(self, address: int, size: int) -> Value:
        value = self._from(address)[address % SPAN : address % SPAN + size]
        return value if len(value) == size else cells.unknown(size)

    def string(self, address: int) -> str | None:
        value = self._from(address)[address % SPAN :]
        characters = value[: value.index(0)] if 0 in value else (None,)
        return None if None in characters else text(bytes((cell or 0) & 0xFF for cell in characters))

    def width(self, type: Type) -> int:
        """The bytes that a value takes; 0 for one that is too large to follow."""
        size = self.layout.stored_size(type)
        return size if size < SPAN else 0

    def value(self, value: ir.Value, local: Locals = _no_locals) -> Value:
        type, width = value.type, self.width(value.type)
        match value.kind if width else "unknown":
            case "local":
                return local(value.data, width)
            case "global" if value.data in self.addresses:
                return cells.address(self.addresses[value.data])
            case "int" if type.kind == "vector":
                return self._aggregate(type, [ir.Value(type.element(0), "int", value.data)] * type.count, local)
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
        whole: list[int | None] = [0] * self.width(type)
        for index, element in enumerate(elements):
            offset, part = self.layout.offset(type, index), self.value(element, local)
            whole[offset : offset + len(part)] = part
        return tuple(whole[: self.width(type)])

    def pure(self, instruction: ir.Instruction, local: Locals) -> Value | None:
        """The result of an instruction that touches no memory."""
        if instruction.opcode not in ("cast", "gep", "insert"):
            return None
        first, *rest = (self.value(operand, local) for operand in instruction.operands)
        if instruction.opcode == "cast":
            return cells.resized(first, self.width(instruction.type))
        if instruction.opcode == "insert":
            return cells.spliced(first, self._offset(instruction.operands[0].type, instruction.indices), rest[0])
        indices = [cells.integer(cells.resized(index, 8, signed=True)) if index else None for index in rest]
        known = [index - (index >> 63 << 64) for index in indices if index is not None]
        if len(known) < len(indices):
            return None
        stride = self.layout.size(instruction.type) * (known[0] if known else 0)
        address = cells.plus(first, stride + self._offset(instruction.type, known[1:]))
        return cells.doubted(address, max(DERIVED, *map(cells.origin, rest), 0))

    def _offset(self, type: Type, indices: Sequence[int]) -> int:
        offset = 0
        for index in indices:
            offset, type = offset + self.layout.offset(type, index), type.element(index)
        return offset
