"""Single instructions, as bytes, against results worked out from the architecture manuals."""

import random

import pytest

from kabi.formats.elf import SHF_EXECINSTR, Elf
from kabi.host.dataflow import cells
from kabi.host.elf.program import Area, Program
from kabi.host.isa.aarch64 import AArch64
from kabi.host.isa.x86_64 import X86
from tests.support import OPENMP

START = 0x2000_0000
SAMPLES = {X86: "hostonly-clang22-O2.o", AArch64: "members-clang19-O2-aarch64.o"}


def machine(isa, code):
    """An instruction set over a sample program that has `code` at START."""
    program = Program(Elf(memoryview((OPENMP / SAMPLES[isa]).read_bytes())))
    program.areas.append(Area(".text", START, memoryview(code), SHF_EXECINSTR))
    program._index()
    return isa(program)


@pytest.mark.parametrize(
    ("isa", "code", "register", "width", "value"),
    [
        (X86, "6a05 58", "rax", 8, 5),  # push 5; pop rax
        (X86, "83c9ff", "rcx", 8, 0xFFFFFFFF),  # or ecx, -1
        (X86, "b811223344 b4ff", "rax", 8, 0x4433FF11),  # mov eax; mov ah
        (X86, "ba01000000 48f7e1", "rdx", 8, None),  # mul rcx writes rdx
        (X86, "b807000000 4891", "rax", 8, None),  # xchg rcx, rax
        (X86, "b804ff0000 660f6ec0 660f3822c0", "v0", 16, 0xFFFFFFFFFFFFFFFF_0000000000000004),  # movd; pmovsxbq
        (X86, "b803000000 c5f96ec0 c4e27d59c0", "v0", 32, sum(3 << (64 * lane) for lane in range(4))),  # vpbroadcastq
        (AArch64, "680080d2 e800c0f2", "x8", 8, 0x00000007_00000003),  # mov; movk lsl 32
        (AArch64, "08008012", "x8", 8, 0xFFFFFFFF),  # mov w8, -1
        (AArch64, "6904000f", "v9", 8, 0x00000003_00000003),  # movi v9.2s, 3
        (AArch64, "a80080d2 ff23bfa9 e92bc1a8", "x10", 8, 5),  # stp with write-back; ldp
        (AArch64, "a80080d2 0809c99a", "x8", 8, None),  # udiv
    ],
)
def test_result(isa, code, register, width, value):
    data = bytes.fromhex(code)
    cpu = machine(isa, data)
    pc = START
    state = cpu.enter(pc)
    while pc < START + len(data):
        pc = cpu.step(pc, state)
    assert cells.integer(state.get(register, width)) == value


@pytest.mark.parametrize("isa", SAMPLES)
def test_any_bytes_leave_a_stack_pointer(isa):
    cpu = machine(isa, random.Random(1).randbytes(40_000))
    for pc in range(START, START + 40_000, isa.SHORTEST):
        state = cpu.enter(START)
        if isinstance(cpu.step(pc, state), int):
            assert cells.integer(state.get("sp", 8)) is not None
