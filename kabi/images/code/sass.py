"""As much of NVIDIA's machine code as tells a kernel that only traps."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from itertools import chain
from struct import Struct
from typing import NamedTuple

# In bytes. A stub that prints 32 values takes under half of this.
LONGEST_STUB = 4096


class Step(Enum):
    """An instruction that stores, or that decides what runs next."""

    TRAP = auto()
    EXIT = auto()
    BRANCH = auto()
    # Of a function in the kernel's own section.
    NEAR_CALL = auto()
    # Of any other, such as vprintf.
    FAR_CALL = auto()
    # A store outside the stack, or any change of course that depends on a predicate.
    OTHER = auto()


class Encoding(NamedTuple):
    """The instructions of some generations."""

    # Bytes that every trap has, which spare most kernels from being decoded.
    trap: bytes
    steps: Callable[[bytes], Iterator[Step]]


# A kernel that calls one function, which follows it and traps. Every section ends in a branch to itself.
_THROUGH_A_CALL = (
    [Step.NEAR_CALL, Step.EXIT, Step.TRAP, Step.BRANCH],
    [Step.NEAR_CALL, Step.TRAP, Step.TRAP, Step.BRANCH],
)


def only_traps(code: bytes, encoding: Encoding, *, may_print: bool) -> bool:
    """Whether a function traps before it branches or stores. With `may_print`, a far call is taken for printf's."""
    if encoding.trap not in code:
        return False
    steps = [step for step in encoding.steps(code) if not (may_print and step is Step.FAR_CALL)]
    return steps[:1] == [Step.TRAP] or steps in _THROUGH_A_CALL


def encoding_for(arch: str | None) -> Encoding | None:
    """The encoding of a target, or None if kabi does not know it."""
    number = re.match(r"sm_(\d+)", arch or "")
    if number is None or int(number[1]) < _FIRST_MAXWELL:
        return None
    return _VOLTA if int(number[1]) >= _FIRST_VOLTA else _MAXWELL


def _whole(code: bytes, record: Struct) -> bytes:
    return code[: len(code) - len(code) % record.size]


# From Volta on an instruction has 16 bytes. Its first two hold the opcode, the form of its operands and its predicate.
_FIRST_VOLTA = 70
_VOLTA_INSTRUCTION = Struct("<H14x")
_VOLTA_OPCODE_MASK = 0x1FF
_VOLTA_PREDICATE_SHIFT = 12
_ALWAYS = 7
_VOLTA_STEPS = {0x143: Step.FAR_CALL, 0x144: Step.NEAR_CALL, 0x147: Step.BRANCH, 0x14D: Step.EXIT, 0x15C: Step.TRAP}
# The opcodes of control, less YIELD, WARPSYNC and LEPC, after which the next instruction always runs.
_VOLTA_CONTROL = frozenset(range(0x140, 0x160)) - {0x146, 0x148, 0x14E}
# ST, STG, STS, ATOM, ATOMS, RED and ATOMG.
_VOLTA_STORES = frozenset([0x185, 0x186, 0x188, 0x18A, 0x18C, 0x18E, 0x1A8])


def _volta_steps(code: bytes) -> Iterator[Step]:
    for (word,) in _VOLTA_INSTRUCTION.iter_unpack(_whole(code, _VOLTA_INSTRUCTION)):
        opcode = word & _VOLTA_OPCODE_MASK
        if opcode in _VOLTA_STEPS and word >> _VOLTA_PREDICATE_SHIFT == _ALWAYS:
            yield _VOLTA_STEPS[opcode]
        elif opcode in _VOLTA_CONTROL or opcode in _VOLTA_STORES:
            yield Step.OTHER


# Maxwell and Pascal have three instructions of 8 bytes after each word of scheduling. The opcode is at the top.
_FIRST_MAXWELL = 50
_MAXWELL_GROUP = Struct("<8x3Q")
_MAXWELL_OPCODE_SHIFT = 52
_MAXWELL_PREDICATE_SHIFT = 16
_MAXWELL_PREDICATE_MASK = 0xF
_MAXWELL_UNPREDICATED = {0xE22: Step.FAR_CALL, 0xE26: Step.NEAR_CALL, 0xE3A: Step.TRAP}
_MAXWELL_PREDICATED = {0xE24: Step.BRANCH, 0xE30: Step.EXIT}
# A call through a pointer pushes its return address, and then jumps.
_MAXWELL_PRET = 0xE27
_MAXWELL_JMX = 0xE20
_MAXWELL_CONTROL = range(0xE20, 0xE40)
# ST, RED and ATOM.
_MAXWELL_STORES = frozenset([*range(0xA00, 0xC00), 0xEBF, *range(0xED0, 0xEE0)])
# STG and LDG differ only in the bit after the opcode.
_MAXWELL_STG_SHIFT = 51
_MAXWELL_STG = 0x1DDB


def _maxwell_steps(code: bytes) -> Iterator[Step]:
    has_pushed_return = False
    for word in chain.from_iterable(_MAXWELL_GROUP.iter_unpack(_whole(code, _MAXWELL_GROUP))):
        opcode = word >> _MAXWELL_OPCODE_SHIFT
        is_unconditional = (word >> _MAXWELL_PREDICATE_SHIFT) & _MAXWELL_PREDICATE_MASK == _ALWAYS
        if opcode == _MAXWELL_PRET:
            has_pushed_return = True
        elif opcode == _MAXWELL_JMX and has_pushed_return and is_unconditional:
            has_pushed_return = False
            yield Step.FAR_CALL
        elif opcode in _MAXWELL_UNPREDICATED:
            yield _MAXWELL_UNPREDICATED[opcode]
        elif opcode in _MAXWELL_PREDICATED and is_unconditional:
            yield _MAXWELL_PREDICATED[opcode]
        elif opcode in _MAXWELL_CONTROL or opcode in _MAXWELL_STORES or word >> _MAXWELL_STG_SHIFT == _MAXWELL_STG:
            yield Step.OTHER


_VOLTA = Encoding(b"\x5c\x79\0\0", _volta_steps)
_MAXWELL = Encoding(b"\0\xa0\xe3", _maxwell_steps)
