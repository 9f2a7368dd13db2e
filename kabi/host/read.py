"""The offload entries and launches of one host file. The analysis is imported only if the file launches."""

from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.formats.ir.module import Module
from kabi.host.dataflow.code import Code
from kabi.host.elf.program import Program
from kabi.host.elf.relocations import STATIC
from kabi.host.isa.ir_space import ModuleSpace
from kabi.host.openmp import entries
from kabi.host.openmp.entry_points import ENTRY_SECTIONS, LAUNCH_CALLS, imports_a_launch
from kabi.host.openmp.registration import read_registration
from kabi.model.binary import Binary, Entry
from kabi.model.errors import KabiError, located


def read_elf(file: Elf, binary: Binary) -> None:
    launches = imports_a_launch(file)
    if file.machine not in STATIC or not file.wide or not file.little_endian:
        processor = file.processor or f"machine {file.machine}"
        raise KabiError(f"kabi reads launches from x86-64 and AArch64 code only, and this is {processor}")
    program = Program(file)
    found: list[Entry] = []
    for area in program.areas:
        if area.name in ENTRY_SECTIONS:
            with located(area.name):
                found += entries.read_entries(area.data, area.name, program)
    binary.entries, binary.registration = found, read_registration(program)
    if launches or not LAUNCH_CALLS.keys().isdisjoint(file.defined_symbols):
        _add_launches(_machine_code(program), binary)
    if launches and not binary.launches:
        raise KabiError("the file refers to the runtime's launch function, but no call to it was found")


def _machine_code(program: Program) -> Code:
    if program.file.machine == elf.EM_X86_64:
        from kabi.host.isa.x86_64 import X86

        return X86(program)
    from kabi.host.isa.aarch64 import AArch64

    return AArch64(program)


def read_module(module: Module, binary: Binary) -> None:
    from kabi.host.isa.ir_code import IrCode

    space = ModuleSpace(module)
    found: list[Entry] = []
    for variable in module.variables.values():
        if variable.section in ENTRY_SECTIONS:
            table = bytes((cell or 0) & 0xFF for cell in space.contents(variable))
            found += entries.read_entries(memoryview(table), variable.section, space)
    binary.entries = found
    if not LAUNCH_CALLS.keys().isdisjoint(module.functions):
        _add_launches(IrCode(space), binary)


def _add_launches(code: Code, binary: Binary) -> None:
    from kabi.host.openmp.sites import launches

    binary.launches = launches(code)
