"""Runs the observers over one host file. The analysis is imported only if the file has a call to observe."""

from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.formats.ir.module import Module
from kabi.host.dataflow import cells
from kabi.host.dataflow.code import Code
from kabi.host.elf.program import Program
from kabi.host.elf.relocations import STATIC
from kabi.host.isa.ir_space import ModuleSpace
from kabi.host.openmp.entries import Entries
from kabi.host.openmp.entry_points import ENTRY_SECTIONS, LAUNCH_CALLS, imports_a_launch
from kabi.host.openmp.registration import read_registration
from kabi.model.binary import Binary
from kabi.model.errors import Damaged, located


def read_elf(file: Elf, binary: Binary) -> None:
    """Gives a binary the offload entries, registration and launches of an ELF file."""
    imports_launch = imports_a_launch(file)
    if file.machine not in STATIC or not file.wide or not file.little_endian:
        processor = file.processor or f"machine {file.machine}"
        raise Damaged(f"kabi reads launches from x86-64 and AArch64 code only, and this is {processor}")
    program = Program(file, constant_sections=ENTRY_SECTIONS)
    entries = Entries(program)
    for area in program.areas:
        if area.name in ENTRY_SECTIONS:
            with located(area.name):
                entries.read(area.data, area.name)
    binary.registration = read_registration(program)
    binary.entries = entries.found
    defines_launch = any(name in file.defined_symbols for name in LAUNCH_CALLS)
    if imports_launch or defines_launch:
        _add_launches(machine_code(program), entries, binary)
    if imports_launch and not binary.launches:
        raise Damaged("the file refers to the runtime's launch function, but no call to it was found")


def machine_code(program: Program) -> Code:
    """The code of an x86-64 or AArch64 program."""
    if program.file.machine == elf.EM_X86_64:
        from kabi.host.isa.x86_64 import X86

        return X86(program)
    from kabi.host.isa.aarch64 import AArch64

    return AArch64(program)


def read_module(module: Module, binary: Binary) -> None:
    """Gives a binary the offload entries and launches of an LLVM module."""
    from kabi.host.isa.ir_code import IrCode

    space = ModuleSpace(module)
    entries = Entries(space)
    for variable in module.variables.values():
        if variable.section in ENTRY_SECTIONS:
            table = cells.to_bytes(space.contents(variable))
            entries.read(memoryview(table), variable.section)
    binary.entries = entries.found
    if any(name in module.functions for name in LAUNCH_CALLS):
        _add_launches(IrCode(space), entries, binary)


def _add_launches(code: Code, entries: Entries, binary: Binary) -> None:
    from kabi.host.openmp.sites import launches

    binary.launches = launches(code, entries.kernels)
