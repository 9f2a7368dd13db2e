"""AArch64 operands, from the disassembler's text."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, DERIVED, Value
from kabi.host.dataflow.state import STACK_POINTER, State

VECTOR_WIDTH = 16
_GENERAL_WIDTH = 8
# By the letter of a register, or of a vector's elements.
_WIDTHS = {"b": 1, "h": 2, "s": 4, "d": 8, "q": 16, "w": 4, "x": 8}
# By the last letter of a load, a store or an extension, where h and w are halfword and word.
SUFFIX_WIDTHS = {"b": 1, "h": 2, "w": 4, "x": 8}
_ZERO = "zero"
_ALIASES = {
    "sp": (STACK_POINTER, 8),
    "wsp": (STACK_POINTER, 4),
    "xzr": (_ZERO, 8),
    "wzr": (_ZERO, 4),
    "fp": ("x29", 8),
    "lr": ("x30", 8),
}
# An address in brackets, a register list in braces, or anything up to a comma.
_PART = re.compile(r"\[[^\]]*\]!?|\{[^}]*\}(?:\[\d+\])?|[^,\s][^,]*")
_MODIFIER = re.compile(r"(?P<kind>[a-z]s[lr]|ror|[su]xt[bhwx])(?: #(?P<amount>\w+))?")
_NUMBER = re.compile(r"#?(?P<sign>-?)(?:0x(?P<hex>[0-9a-f]+)|(?P<decimal>\d+))")
_REGISTER = re.compile(
    r"(?P<letter>[wxbhsdqvz])(?P<number>\d+)(?:\.(?P<count>\d*)(?P<element>[bhsdq])(?:\[(?P<index>\w+)\])?)?"
)


class Modifier(NamedTuple):
    """A shift or an extension, such as `lsl #12` or `sxtw #3`."""

    kind: str
    amount: int


UNMODIFIED = Modifier("lsl", 0)


@dataclass(frozen=True, slots=True)
class Register:
    name: str
    width: int
    # The width of a vector's elements, and the one element that is meant, if any.
    lane: int = 0
    index: int | None = None
    modifier: Modifier = UNMODIFIED

    @property
    def is_vector(self) -> bool:
        return self.name.startswith("v")


@dataclass(frozen=True, slots=True)
class Immediate:
    value: int
    modifier: Modifier = UNMODIFIED


@dataclass(frozen=True, slots=True)
class Memory:
    base: Register
    offset: "Operand"
    writes_back: bool


@dataclass(frozen=True, slots=True)
class Word:
    """A condition, a register list, or anything else that is not followed."""

    text: str


Operand = Register | Immediate | Memory | Word


@lru_cache(maxsize=1 << 16)
def parse(text: str) -> tuple[Operand, ...]:
    """An instruction's operands. A shift or an extension becomes part of the operand before it."""
    operands: list[Operand] = []
    for part in _PART.findall(text):
        match = _MODIFIER.fullmatch(part)
        if match and operands and isinstance(operands[-1], Register | Immediate):
            modifier = Modifier(match["kind"], int(match["amount"] or "0", 0))
            operands[-1] = replace(operands[-1], modifier=modifier)
        else:
            operands.append(_operand(part))
    return tuple(operands)


# A large frame makes most instructions differ, but in one operand only.
@lru_cache(maxsize=1 << 16)
def _operand(text: str) -> Operand:
    if text.startswith("["):
        return _memory(text)
    if match := _NUMBER.fullmatch(text):
        magnitude = int(match["hex"], 16) if match["hex"] else int(match["decimal"])
        return Immediate(-magnitude if match["sign"] else magnitude)
    if text in _ALIASES:
        return Register(*_ALIASES[text])
    if match := _REGISTER.fullmatch(text):
        return _register(match)
    return Word(text)


def _memory(text: str) -> Memory | Word:
    parts = parse(text.strip("[]!"))
    if not parts or not isinstance(parts[0], Register):
        return Word(text)
    offset: Operand
    if len(parts) == 1:
        offset = Immediate(0)
    elif len(parts) == 2:
        offset = parts[1]
    else:
        offset = Word(text)
    return Memory(parts[0], offset, writes_back=text.endswith("!"))


def _register(match: re.Match[str]) -> Register:
    letter = match["letter"]
    bank = "x" if letter in "wx" else "v"
    name = bank + match["number"]
    lane = _WIDTHS.get(match["element"], 0)
    if match["index"] is not None:
        return Register(name, lane, lane, int(match["index"], 0))
    if letter in _WIDTHS:
        return Register(name, _WIDTHS[letter], lane)
    width = int(match["count"]) * lane if match["count"] else VECTOR_WIDTH
    return Register(name, width, lane)


def registers_in(word: Word) -> list[str]:
    """The registers of a list such as {v0.2d, v1.2d} or {z0.d - z3.d}."""
    numbers = [int(number) for number in re.findall(r"\b[vz](\d+)", word.text)]
    if numbers and "-" in word.text:
        numbers = list(range(min(numbers), max(numbers) + 1))
    return [f"v{number}" for number in numbers]


def read(state: State, operand: Operand, width: int) -> Value:
    """The value of a register or an immediate, after its modifier. That of any other operand is unknown."""
    if isinstance(operand, Immediate):
        return _modified(cells.constant(operand.value, width), operand.modifier, width, CONSTANT)
    if not isinstance(operand, Register):
        return cells.unknown(width)
    if operand.name == _ZERO:
        return cells.constant(0, width)
    # Nearly every register is read plainly, which needs none of the steps below.
    if operand.modifier is UNMODIFIED and not operand.index and width <= operand.width:
        return state.get(operand.name, width)
    start = (operand.index or 0) * operand.lane
    value = state.get(operand.name, start + operand.width)[start:]
    return _modified(value, operand.modifier, width, DERIVED)


def _modified(value: Value, modifier: Modifier, width: int, origin: int) -> Value:
    """The value, extended to a width and shifted left. Other shifts are not modelled."""
    if modifier is UNMODIFIED:
        return cells.resized(value, width)
    kind, amount = modifier
    if kind.startswith(("sxt", "uxt")):
        value = value[: SUFFIX_WIDTHS[kind[-1]]]
    elif kind != "lsl":
        return cells.unknown(width)
    value = cells.resized(value, width, signed=kind.startswith("sxt"))
    whole_bytes, odd_bits = divmod(amount, 8)
    if odd_bits:
        return cells.combined(lambda number, _: number << amount, value, (), origin)
    # Moving whole bytes keeps those that are known, even if others are not.
    zeros = (0,) * whole_bytes
    return (zeros + value)[:width]


def write(state: State, target: Operand, value: Value) -> None:
    """Writes one element of a vector, or else a whole register, whose upper bytes are cleared."""
    if not isinstance(target, Register) or target.name == _ZERO:
        return
    if target.index is not None:
        whole = cells.spliced(state.get(target.name, VECTOR_WIDTH), target.index * target.lane, value)
    else:
        whole_width = VECTOR_WIDTH if target.is_vector else _GENERAL_WIDTH
        whole = cells.resized(value[: target.width], whole_width)
    state.set(target.name, whole)
