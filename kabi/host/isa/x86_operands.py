"""x86-64 operands, from the disassembler's Intel syntax. Its text is ten times cheaper than its detail."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, Value
from kabi.host.dataflow.state import STACK_POINTER, State

_WIDTHS = {"byte": 1, "word": 2, "dword": 4, "qword": 8, "tbyte": 10, "xword": 10}
_WIDTHS |= {"xmmword": 16, "ymmword": 32, "zmmword": 64}
_VECTOR = 64
_MEMORY = re.compile(r"(?:(\w+) )?(?:ptr )?(?:(\w+):)?\[(.*)\]")


@dataclass(frozen=True, slots=True)
class Register:
    name: str
    width: int
    offset: int = 0

    @property
    def is_vector(self) -> bool:
        return self.width >= 16


@dataclass(frozen=True, slots=True)
class Memory:
    width: int
    base: str | None = None
    index: str | None = None
    scale: int = 1
    displacement: int = 0
    # Through a segment or a register that is not followed.
    opaque: bool = False


@dataclass(frozen=True, slots=True)
class Immediate:
    value: int
    width: int = 8


Operand = Register | Memory | Immediate


def _registers() -> dict[str, Register]:
    table: dict[str, Register] = {}
    for stem in ("ax", "bx", "cx", "dx", "si", "di", "bp", "sp"):
        name = STACK_POINTER if stem == "sp" else f"r{stem}"
        spellings = (f"r{stem}", f"e{stem}", stem, stem.removesuffix("x") + "l")
        table |= {text: Register(name, width) for text, width in zip(spellings, (8, 4, 2, 1), strict=True)}
        table |= {f"{stem[0]}h": Register(name, 1, offset=1)} if stem.endswith("x") else {}
    for number in range(8, 16):
        table |= {f"r{number}{s}": Register(f"r{number}", w) for s, w in (("", 8), ("d", 4), ("w", 2), ("b", 1))}
    for number in range(32):
        table |= {f"{p}mm{number}": Register(f"v{number}", w) for p, w in (("x", 16), ("y", 32), ("z", 64))}
    return table


REGISTERS = _registers()


@lru_cache(maxsize=1 << 14)
def parse(text: str) -> tuple[Operand, ...]:
    """Masks and broadcasts are dropped; the caller sees their braces in the text."""
    return tuple(_operand(re.sub(r" ?\{.*", "", part)) for part in text.split(", ")) if text else ()


def _operand(text: str) -> Operand:
    if match := _MEMORY.fullmatch(text):
        return _memory(_WIDTHS.get(match[1], _VECTOR), match[2], match[3])
    if re.fullmatch(r"-?(0x[0-9a-f]+|\d+)", text):
        return Immediate(int(text, 0))
    return REGISTERS.get(text) or Register("other", 8)


def _memory(width: int, segment: str | None, expression: str) -> Memory:
    base, index, scale, displacement, opaque = None, None, 1, 0, segment in ("fs", "gs")
    for term in expression.replace(" - ", " + -").split(" + "):
        name, _, factor = term.partition("*")
        if name[0] in "-0123456789":
            displacement += int(name, 0)
        elif name == "rip":
            base = name
        elif name not in REGISTERS or REGISTERS[name].width != 8:
            opaque = opaque or name != "riz"
        elif factor or base:
            index, scale = REGISTERS[name].name, int(factor or 1)
        else:
            base = REGISTERS[name].name
    return Memory(width, base, index, scale, displacement, opaque)


class Access:
    """Reads and writes the operands of one instruction."""

    __slots__ = ("end", "state", "zeroes_upper")

    def __init__(self, state: State, end: int, zeroes_upper: bool) -> None:
        self.state, self.end, self.zeroes_upper = state, end, zeroes_upper

    def base_address(self, memory: Memory) -> Value:
        """The address without its index."""
        if memory.opaque:
            return cells.unknown(8)
        if memory.base == "rip":
            return cells.address(self.end + memory.displacement)
        return cells.plus(self.state.get(memory.base, 8) if memory.base else (0,) * 8, memory.displacement)

    def address(self, memory: Memory) -> Value:
        base = self.base_address(memory)
        if memory.index is None:
            return base
        index = self.state.get(memory.index, 8)
        return cells.combined(lambda a, b: a + b * memory.scale, base, index, DERIVED)

    def read(self, operand: Operand, width: int | None = None) -> Value:
        width = width or operand.width
        if isinstance(operand, Register):
            if operand.name == "other":
                return cells.unknown(width)
            return self.state.get(operand.name, operand.offset + width)[operand.offset :]
        if isinstance(operand, Memory):
            return self.state.load(self.address(operand), width)
        return cells.constant(operand.value, width)

    def write(self, operand: Operand, value: Value) -> None:
        if isinstance(operand, Memory):
            self.state.store(self.address(operand), value)
        elif isinstance(operand, Register):
            whole = _VECTOR if operand.is_vector else 8
            if self.zeroes_upper if operand.is_vector else operand.width >= 4:
                self.state.set(operand.name, cells.resized(value, whole))
            else:
                self.state.set(operand.name, cells.spliced(self.state.get(operand.name, whole), operand.offset, value))
