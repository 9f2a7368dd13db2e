"""x86-64 operands, from the disassembler's Intel syntax. Its text is ten times cheaper than its detail."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, POINTER_SIZE, Value
from kabi.host.dataflow.state import STACK_POINTER, State

_GENERAL_WIDTH = 8
# A vector register is held whole, as a zmm.
_VECTOR_WIDTH = 64
VECTOR_COUNT = 32
_WIDTHS = {
    "byte": 1,
    "word": 2,
    "dword": 4,
    "qword": 8,
    "tbyte": 10,
    "xword": 10,
    "xmmword": 16,
    "ymmword": 32,
    "zmmword": 64,
}
_MEMORY = re.compile(r"(?:(?P<size>\w+) )?(?:ptr )?(?:(?P<segment>\w+):)?\[(?P<address>.*)\]")
_NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+)")
_MASK_OR_BROADCAST = re.compile(r" ?\{.*")
# Stands for every register that is not followed: masks, segments, the x87 stack.
_OTHER = "other"


@dataclass(frozen=True, slots=True)
class Register:
    """`width` bytes at `offset` in the whole register of this name."""

    name: str
    width: int
    offset: int = 0

    @property
    def is_vector(self) -> bool:
        return self.width >= 16


# Not frozen, which would triple the cost of building one, and a large frame has one for each slot.
@dataclass(slots=True)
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
    """Every spelling of a register that is followed."""
    table = {}
    for stem in ("ax", "bx", "cx", "dx", "si", "di", "bp", "sp"):
        name = STACK_POINTER if stem == "sp" else f"r{stem}"
        table[f"r{stem}"] = Register(name, 8)
        table[f"e{stem}"] = Register(name, 4)
        table[stem] = Register(name, 2)
        table[stem.removesuffix("x") + "l"] = Register(name, 1)
    for letter in "abcd":
        table[f"{letter}h"] = Register(f"r{letter}x", 1, offset=1)
    for number in range(8, 16):
        for suffix, width in (("", 8), ("d", 4), ("w", 2), ("b", 1)):
            table[f"r{number}{suffix}"] = Register(f"r{number}", width)
    for number in range(VECTOR_COUNT):
        for prefix, width in (("xmm", 16), ("ymm", 32), ("zmm", 64)):
            table[f"{prefix}{number}"] = Register(f"v{number}", width)
    return table


REGISTERS = _registers()


@lru_cache(maxsize=1 << 16)
def parse(text: str) -> tuple[Operand, ...]:
    """An instruction's operands. Masks and broadcasts are dropped; the caller sees their braces in the text."""
    if not text:
        return ()
    return tuple(map(_operand, text.split(", ")))


# A large frame makes most instructions differ, but in one operand only.
@lru_cache(maxsize=1 << 16)
def _operand(text: str) -> Operand:
    if "{" in text:
        text = _MASK_OR_BROADCAST.sub("", text)
    if match := _MEMORY.fullmatch(text):
        return _memory(_WIDTHS.get(match["size"], _VECTOR_WIDTH), match["segment"], match["address"])
    if _NUMBER.fullmatch(text):
        return Immediate(int(text, 0))
    return REGISTERS.get(text) or Register(_OTHER, _GENERAL_WIDTH)


def _memory(width: int, segment: str | None, address: str) -> Memory:
    """The operand for an address such as `rax + rcx*8 - 0x10`."""
    base = None
    index = None
    scale = 1
    displacement = 0
    opaque = segment in ("fs", "gs")
    for term in address.replace(" - ", " + -").split(" + "):
        name, _, factor = term.partition("*")
        if name[0] in "-0123456789":
            displacement += int(name, 0)
        elif name == "rip":
            base = name
        elif name == "riz":
            # The disassembler's name for no index.
            continue
        elif name not in REGISTERS or REGISTERS[name].width != _GENERAL_WIDTH:
            opaque = True
        elif factor or base:
            index = REGISTERS[name].name
            scale = int(factor or 1)
        else:
            base = REGISTERS[name].name
    return Memory(width, base, index, scale, displacement, opaque)


class Access:
    """Reads and writes the operands of one instruction."""

    __slots__ = ("end", "state", "zeroes_upper")

    def __init__(self, state: State, end: int, *, zeroes_upper: bool) -> None:
        self.state = state
        # The address after the instruction, from which rip counts.
        self.end = end
        # Whether a write to a vector register clears the rest of it, as in AVX and not in SSE.
        self.zeroes_upper = zeroes_upper

    def base_address(self, memory: Memory) -> Value:
        """The address without its index."""
        if memory.opaque:
            return cells.unknown(POINTER_SIZE)
        if memory.base == "rip":
            return cells.address(self.end + memory.displacement)
        base = self.state.get(memory.base, POINTER_SIZE) if memory.base else cells.constant(0, POINTER_SIZE)
        return cells.plus(base, memory.displacement)

    def address(self, memory: Memory) -> Value:
        base = self.base_address(memory)
        if memory.index is None:
            return base
        index = self.state.get(memory.index, POINTER_SIZE)
        return cells.combined(lambda start, count: start + count * memory.scale, base, index, DERIVED)

    def _made_up_address(self, memory: Memory) -> int | None:
        if memory.index or memory.opaque:
            return None
        return self.state.made_up_address(memory.base, memory.displacement)

    def read(self, operand: Operand, width: int | None = None) -> Value:
        """The operand's value, at its own width unless another is given."""
        width = width or operand.width
        if isinstance(operand, Register):
            if operand.name == _OTHER:
                return cells.unknown(width)
            return self.state.get(operand.name, operand.offset + width)[operand.offset :]
        if isinstance(operand, Memory):
            if address := self._made_up_address(operand):
                return self.state.load_made_up(address, width)
            return self.state.load(self.address(operand), width)
        return cells.constant(operand.value, width)

    def write(self, operand: Operand, value: Value) -> None:
        if isinstance(operand, Register):
            self._write_register(operand, value)
        elif isinstance(operand, Memory):
            if address := self._made_up_address(operand):
                self.state.store_made_up(address, value)
            else:
                self.state.store(self.address(operand), value)

    def _write_register(self, register: Register, value: Value) -> None:
        if register.is_vector:
            whole_width = _VECTOR_WIDTH
            clears_rest = self.zeroes_upper
        else:
            whole_width = _GENERAL_WIDTH
            clears_rest = register.width >= 4
        if clears_rest:
            whole = cells.resized(value, whole_width)
        else:
            whole = cells.spliced(self.state.get(register.name, whole_width), register.offset, value)
        self.state.set(register.name, whole)
