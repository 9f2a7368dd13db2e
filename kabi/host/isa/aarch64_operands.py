"""AArch64 operands, from the disassembler's text."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, Value
from kabi.host.dataflow.state import STACK_POINTER, State

_WIDTHS = {"b": 1, "h": 2, "s": 4, "d": 8, "q": 16, "w": 4, "x": 8}
_ALIASES = {"sp": (STACK_POINTER, 8), "wsp": (STACK_POINTER, 4), "xzr": ("zero", 8), "wzr": ("zero", 4)}
_ALIASES |= {"fp": ("x29", 8), "lr": ("x30", 8)}
_PART = re.compile(r"\[[^\]]*\]!?|\{[^}]*\}(?:\[\d+\])?|[^,\s][^,]*")
_REGISTER = re.compile(r"([wxbhsdqvz])(\d+)(?:\.(\d*)([bhsdq])(?:\[(\w+)\])?)?")


@dataclass(frozen=True, slots=True)
class Register:
    name: str
    width: int
    # The width of a vector's elements, and the one element that is meant, if any.
    lane: int = 0
    index: int | None = None
    # A shift or an extension, such as ("lsl", 12).
    modifier: tuple[str, int] | None = None


@dataclass(frozen=True, slots=True)
class Immediate:
    value: int
    modifier: tuple[str, int] | None = None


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


@lru_cache(maxsize=1 << 14)
def parse(text: str) -> tuple[Operand, ...]:
    operands: list[Operand] = []
    for part in _PART.findall(text):
        modifier = re.fullmatch(r"([a-z]s[lr]|ror|[su]xt[bhwx])(?: #(\w+))?", part)
        if modifier and operands and isinstance(operands[-1], Register | Immediate):
            operands[-1] = replace(operands[-1], modifier=(modifier[1], int(modifier[2] or "0", 0)))
        else:
            operands.append(_operand(part))
    return tuple(operands)


def _operand(text: str) -> Operand:
    if text.startswith("["):
        base, *rest = parse(text.strip("[]!")) or (Word(text),)
        offset = Immediate(0) if not rest else rest[0] if len(rest) == 1 else Word(text)
        return Memory(base, offset, text.endswith("!")) if isinstance(base, Register) else Word(text)
    if number := re.fullmatch(r"#?(-?)(?:0x([0-9a-f]+)|(\d+))", text):
        return Immediate(int(number[1] + (number[2] or number[3]), 16 if number[2] else 10))
    if text in _ALIASES:
        return Register(*_ALIASES[text])
    match = _REGISTER.fullmatch(text)
    if match is None:
        return Word(text)
    kind, number_text, count, element, index = match.groups()
    name, lane = ("x" if kind in "wx" else "v") + number_text, _WIDTHS.get(element, 0)
    if index is not None:
        return Register(name, lane, lane, int(index, 0))
    return Register(name, _WIDTHS.get(kind) or (int(count) * lane if count else 16), lane)


def registers_in(word: Word) -> list[str]:
    """The registers of a list such as {v0.2d, v1.2d} or {z0.d - z3.d}."""
    numbers = [int(number) for number in re.findall(r"\b[vz](\d+)", word.text)]
    return [
        f"v{number}" for number in (range(min(numbers), max(numbers) + 1) if "-" in word.text and numbers else numbers)
    ]


def read(state: State, operand: Operand, width: int) -> Value:
    if isinstance(operand, Immediate):
        return _modified(cells.constant(operand.value, width), operand.modifier, width, cells.CONSTANT)
    if not isinstance(operand, Register):
        return cells.unknown(width)
    if operand.name == "zero":
        return (0,) * width
    start = (operand.index or 0) * operand.lane
    value = state.get(operand.name, start + operand.width)[start:]
    return _modified(value, operand.modifier, width, DERIVED)


def _modified(value: Value, modifier: tuple[str, int] | None, width: int, origin: int) -> Value:
    kind, amount = modifier or ("lsl", 0)
    if kind[1:3] == "xt":
        value = value[: {"b": 1, "h": 2, "w": 4, "x": 8}[kind[3]]]
    elif kind != "lsl":
        return cells.unknown(width)
    value = cells.resized(value, width, signed=kind[0] == "s")
    if amount % 8 == 0:
        return ((0,) * (amount // 8) + value)[:width]
    return cells.combined(lambda number, _: number << amount, value, (), origin)


def write(state: State, target: Operand, value: Value) -> None:
    if not isinstance(target, Register) or target.name == "zero":
        return
    if target.index is not None:
        state.set(target.name, cells.spliced(state.get(target.name, 16), target.index * target.lane, value))
    else:
        state.set(target.name, cells.resized(value[: target.width], 16 if target.name[0] == "v" else 8))
