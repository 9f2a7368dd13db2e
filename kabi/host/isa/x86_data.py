"""What x86-64 instructions, other than jumps and calls, do to registers and memory."""

import operator
import re
from collections.abc import Callable
from functools import cache

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, DERIVED, POINTER_SIZE, Value
from kabi.host.dataflow.code import Choice, choose
from kabi.host.dataflow.state import STACK_POINTER, State
from kabi.host.isa import x86_vectors
from kabi.host.isa.x86_operands import REGISTERS, VECTOR_COUNT, Access, Memory, Operand, Register

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
# Each as an operation with a constant.
_UNARY = {"inc": (operator.add, 1), "dec": (operator.sub, 1), "not": (operator.xor, -1), "neg": (operator.mul, -1)}
_WRITES_NOTHING = re.compile(r"cmp|test|bt|nop|endbr64|prefetch\w*|v?u?comis[sd]|v?ptest|fld\w*|fild|[lms]fence")
_USUALLY_KEEPS_FLAGS = re.compile(r"c?mov|lea|v|p|set|nop|xorp|unpck")
_WRITES_TWO = ("xchg", "xadd", "mulx")
_WRITES_IMPLICITLY = {
    re.compile(r"i?mul|i?div|cwd|cdq|cqo|cbw|cwde|lahf|xlatb|cmpxchg\w*|xgetbv|rdpkru"): ("rax", "rdx"),
    re.compile(r"cpuid|rdtscp?|syscall|int|v?pcmp[ei]str[im]|xbegin"): ("rax", "rbx", "rcx", "rdx", "r11", "v0"),
    re.compile(r"(?:cmps|scas|lods|ins|outs)[bwdq]"): ("rax", "rcx", "rsi", "rdi"),
    re.compile(r"(?:push|pop)f\w*|enter"): (STACK_POINTER,),
    re.compile(r"vzeroall|f?xrstor\w*"): tuple(f"v{number}" for number in range(VECTOR_COUNT)),
}
_OPPOSITES = {"ne": "e", "ae": "b", "be": "a", "ge": "l", "le": "g", "ns": "s", "no": "o", "np": "p"}
_STRING_COPIES = ("movsb", "movsw", "movsd", "movsq")
_STRING_FILLS = ("stosb", "stosw", "stosd", "stosq")


@cache
def changes_flags(name: str) -> bool:
    """Whether an instruction may change the condition flags."""
    if not _USUALLY_KEEPS_FLAGS.match(name):
        return True
    return "comis" in name or "test" in name or name == "popcnt"


def conditional_move(access: Access, condition: str, target: Operand, source: Operand) -> Value | Choice:
    """What a cmov writes, or the choice that the path must make first."""
    moved = access.read(source)
    kept = access.read(target)
    # A condition and its opposite are one question, so that a path answers both alike.
    if condition in _OPPOSITES:
        return choose(access.state, ("flags", _OPPOSITES[condition]), (kept, moved))
    return choose(access.state, ("flags", condition), (moved, kept))


def apply(access: Access, name: str, operands: tuple[Operand, ...], *, prefixed: bool, masked: bool) -> None:
    """Carries out an instruction. One that is not modelled, or has a mask, makes whatever it writes unknown."""
    state = access.state
    if name == "push":
        _push(state, access.read(operands[0], POINTER_SIZE))
    elif name == "pop":
        _pop(access, state.get(STACK_POINTER, POINTER_SIZE), operands[0])
    elif name == "leave":
        _pop(access, state.get("rbp", POINTER_SIZE), REGISTERS["rbp"])
    elif name == "cdqe":
        state.set("rax", cells.resized(state.get("rax", 4), 8, signed=True))
    elif _is_string(name, operands):
        _string(state, operands[0].width, copies=name in _STRING_COPIES, repeated=prefixed)
    elif not _WRITES_NOTHING.fullmatch(name):
        value = _result(access, name, operands) if operands and not masked else None
        if value:
            access.write(operands[0], value)
        else:
            _clobber(access, name, operands)


def _result(access: Access, name: str, operands: tuple[Operand, ...]) -> Value | None:
    """What an instruction writes to its first operand; None if it is not modelled."""
    target = operands[0]
    source = operands[-1]
    if name in ("mov", "movabs"):
        return access.read(source, target.width)
    if name in ("movzx", "movsx", "movsxd"):
        return cells.resized(access.read(source), target.width, signed=name != "movzx")
    if name == "lea" and isinstance(source, Memory):
        return access.address(source)[: target.width]
    if name in _UNARY:
        operation, constant = _UNARY[name]
        return cells.combined(operation, access.read(target), cells.constant(constant, target.width))
    if name in _ARITHMETIC:
        return _arithmetic(access, name, target, source)
    if any(isinstance(operand, Register) and operand.is_vector for operand in operands):
        value = x86_vectors.result(access, name.removeprefix("v"), operands)
        if value and len(value) == target.width:
            return value
    return None


def _arithmetic(access: Access, name: str, target: Operand, source: Operand) -> Value:
    with_itself = target == source
    if with_itself and name in ("xor", "sub"):
        return cells.constant(0, target.width)
    right = access.read(source, target.width)
    # -Oz stores 0 and -1 with `and` and `or`, whatever was there.
    if name == "and" and right == cells.constant(0, len(right)):
        return right
    if name == "or" and right == cells.constant(-1, len(right)):
        return right
    # A value added to itself is a product.
    origin = DERIVED if with_itself else CONSTANT
    return cells.combined(_ARITHMETIC[name], access.read(target), right, origin)


def _push(state: State, value: Value) -> None:
    state.set(STACK_POINTER, cells.plus(state.get(STACK_POINTER, POINTER_SIZE), -POINTER_SIZE))
    state.store(state.get(STACK_POINTER, POINTER_SIZE), value)


def _pop(access: Access, top: Value, target: Operand) -> None:
    access.state.set(STACK_POINTER, cells.plus(top, POINTER_SIZE))
    # A peek casts no doubt on the value: no pointer reaches what was pushed, and -Oz loads small constants this way.
    access.write(target, access.state.peek(cells.integer(top), POINTER_SIZE))


def _is_string(name: str, operands: tuple[Operand, ...]) -> bool:
    if name not in _STRING_COPIES and name not in _STRING_FILLS:
        return False
    # SSE has a movsd too, which names a vector register.
    return isinstance(operands[0], Memory) and operands[1].width <= 8


def _string(state: State, width: int, *, copies: bool, repeated: bool) -> None:
    """Carries out a movs or a stos."""
    count = cells.integer(state.get("rcx", POINTER_SIZE)) if repeated else 1
    size = None if count is None else count * width
    if copies:
        state.copy_bytes(state.get("rdi", POINTER_SIZE), state.get("rsi", POINTER_SIZE), size)
        _advance(state, "rdi", size)
        _advance(state, "rsi", size)
    else:
        state.fill(state.get("rdi", POINTER_SIZE), state.get("rax", width), count)
        _advance(state, "rdi", size)
    if repeated:
        state.set("rcx", cells.constant(0, POINTER_SIZE))


def _advance(state: State, register: str, size: int | None) -> None:
    moved = cells.unknown(POINTER_SIZE) if size is None else cells.plus(state.get(register, POINTER_SIZE), size)
    state.set(register, moved)


def _clobber(access: Access, name: str, operands: tuple[Operand, ...]) -> None:
    """Makes unknown whatever an instruction writes."""
    for operand in _written_operands(name, operands):
        access.write(operand, cells.unknown(operand.width))
    for register in _written_implicitly(name, operands):
        access.state.set(register, cells.unknown(POINTER_SIZE))
    if name == "vzeroupper":
        _zero_upper_halves(access.state)


def _written_operands(name: str, operands: tuple[Operand, ...]) -> tuple[Operand, ...]:
    if name in ("mul", "imul", "div", "idiv") and len(operands) == 1:
        # The operand is a source, and the result goes to rax and rdx.
        return ()
    return operands[:2] if name in _WRITES_TWO else operands[:1]


def _written_implicitly(name: str, operands: tuple[Operand, ...]) -> tuple[str, ...]:
    if name == "imul" and len(operands) != 1:
        return ()
    for pattern, registers in _WRITES_IMPLICITLY.items():
        if pattern.fullmatch(name):
            return registers
    return ()


def _zero_upper_halves(state: State) -> None:
    xmm_width = REGISTERS["xmm0"].width
    for name, value in list(state.registers.items()):
        state.registers[name] = cells.resized(value[:xmm_width], len(value))
