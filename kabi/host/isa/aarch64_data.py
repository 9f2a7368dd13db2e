"""What AArch64 instructions, other than branches and plain loads and stores, do to registers and memory."""

import operator
import re
from collections.abc import Callable

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, DERIVED, POINTER_SIZE, Value
from kabi.host.dataflow.code import Choice, choose
from kabi.host.dataflow.state import State
from kabi.host.isa.aarch64_operands import (
    UNMODIFIED,
    VECTOR_WIDTH,
    Immediate,
    Memory,
    Operand,
    Register,
    Word,
    parse,
    read,
    registers_in,
    write,
)

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "orr": operator.or_,
    "eor": operator.xor,
    "mul": operator.mul,
}
_WRITES_NOTHING = re.compile(r"f?c?cmpe?|c?cmn|tst|nop|bti|hint|prfu?m|[di][ms]b|(?:pac|aut)i[ab]sp|msr|yield")
# Of the instructions with a memory operand. The others are stores, or atomics that also store.
_ONLY_LOADS = re.compile(r"ld(?:[1-4]|n[ft]1|ff1|r|a?x|ap?u?r)\w*")
# Such as {v0.d}[1].
_ONE_LANE = re.compile(r"\{ ?(?P<register>v\d+\.[bhsd]) ?\}(?P<index>\[\d+\])")
_OPPOSITES = {"ne": "eq", "hs": "lo", "ls": "hi", "ge": "lt", "le": "gt", "pl": "mi", "vc": "vs"}


def conditional_select(state: State, operands: tuple[Operand, ...]) -> Value | Choice:
    """What a csel writes, or the choice that the path must make first."""
    target, first, second, condition = operands
    assert isinstance(target, Register) and isinstance(condition, Word)
    if_true = read(state, first, target.width)
    if_false = read(state, second, target.width)
    # A condition and its opposite are one question, so that a path answers both alike.
    if condition.text in _OPPOSITES:
        return choose(state, ("flags", _OPPOSITES[condition.text]), (if_false, if_true))
    return choose(state, ("flags", condition.text), (if_true, if_false))


def address_of(state: State, memory: Memory) -> Value:
    base = read(state, memory.base, POINTER_SIZE)
    # The usual offset, which need not be turned into cells and back.
    if isinstance(memory.offset, Immediate) and memory.offset.modifier is UNMODIFIED:
        return cells.plus(base, memory.offset.value)
    return cells.combined(operator.add, base, read(state, memory.offset, POINTER_SIZE))


def apply(state: State, name: str, operands: tuple[Operand, ...]) -> None:
    """Carries out an instruction. One that is not modelled makes whatever it writes unknown."""
    if not operands or _WRITES_NOTHING.fullmatch(name):
        return
    target = operands[0]
    value = _result(state, name, target, operands) if isinstance(target, Register) else None
    if value:
        write(state, target, value)
    else:
        _clobber(state, name, operands)


def _result(state: State, name: str, target: Register, operands: tuple[Operand, ...]) -> Value | None:
    """What an instruction writes to its first operand; None if it is not modelled."""
    source = operands[-1]
    width = target.width
    if name in ("adr", "adrp"):
        return cells.doubted(read(state, source, POINTER_SIZE), DERIVED)
    if _fills_every_lane(name, target, source):
        lane = read(state, source, target.lane or width)
        if name == "mvni":
            lane = _inverted(lane)
        return lane * (width // len(lane))
    if name in ("mov", "movz", "ins", "umov") or (name == "fmov" and isinstance(source, Register)):
        return read(state, source, width) if len(operands) == 2 else None
    if name == "movn":
        return _inverted(read(state, source, width))
    if name == "movk" and isinstance(source, Immediate):
        halfword = cells.constant(source.value, 2)
        return cells.spliced(read(state, target, width), source.modifier.amount // 8, halfword)
    if name == "sxtw":
        return cells.resized(read(state, source, 4), width, signed=True)
    # A final s only says that the flags are set too.
    operation = _ARITHMETIC.get(name.removesuffix("s"))
    if operation and len(operands) == 3 and not target.is_vector:
        is_product = name == "mul" or operands[1] == source
        origin = DERIVED if is_product else CONSTANT
        return cells.combined(operation, read(state, operands[1], width), read(state, source, width), origin)
    return None


def _fills_every_lane(name: str, target: Register, source: Operand) -> bool:
    if name == "mov":
        return target.is_vector and isinstance(source, Immediate)
    return name in ("movi", "mvni", "dup")


def _inverted(value: Value) -> Value:
    return cells.combined(operator.xor, value, cells.constant(-1, len(value)))


def _clobber(state: State, name: str, operands: tuple[Operand, ...]) -> None:
    """Makes unknown whatever an instruction writes."""
    for position, operand in enumerate(operands):
        if isinstance(operand, Memory):
            has_step = position + 1 < len(operands)
            _clobber_access(state, name, operands[:position], operand, has_step=has_step)
            return
    if not _is_plain_store(name):
        _forget(state, operands[0])


def _clobber_access(state: State, name: str, registers: tuple[Operand, ...], memory: Memory, *, has_step: bool) -> None:
    if not _ONLY_LOADS.fullmatch(name):
        _unknown_store(state, memory, registers)
    if not _is_plain_store(name):
        for register in registers:
            _forget(state, register)
    if memory.writes_back or has_step:
        _forget(state, memory.base)


def _is_plain_store(name: str) -> bool:
    """Whether this is a store that writes no register. An exclusive one writes its status."""
    return name.startswith("st") and "x" not in name


def _forget(state: State, operand: Operand) -> None:
    if isinstance(operand, Register):
        write(state, operand, cells.unknown(operand.width))
    elif isinstance(operand, Word):
        for register in registers_in(operand):
            state.set(register, cells.unknown(VECTOR_WIDTH))


def _unknown_store(state: State, memory: Memory, sources: tuple[Operand, ...]) -> None:
    """Forgets as many bytes as the sources could fill. Only the store of a single lane is followed."""
    address = address_of(state, memory)
    if lane := _single_lane(sources):
        state.store(address, read(state, lane, lane.width))
        return
    count = sum(len(registers_in(source)) if isinstance(source, Word) else 1 for source in sources)
    state.store(address, cells.unknown(count * VECTOR_WIDTH))
    # A scalable vector has no fixed size.
    state.age()


def _single_lane(sources: tuple[Operand, ...]) -> Register | None:
    if not sources or not isinstance(sources[0], Word):
        return None
    match = _ONE_LANE.fullmatch(sources[0].text)
    if match is None:
        return None
    (lane,) = parse(match["register"] + match["index"])
    assert isinstance(lane, Register)
    return lane
