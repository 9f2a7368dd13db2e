"""Runs the observers over one host file. The analysis is imported only if the file has a call to observe."""

from typing import TYPE_CHECKING

from kabi.abi.openmp import kernel_names
from kabi.formats import elf
from kabi.formats.cursor import c_string, find_all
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
from kabi.host.registering.sections import CONSTRUCTOR_SECTIONS, TABLE_SECTIONS, WRAPPER_SECTIONS
from kabi.model.binary import Binary
from kabi.model.errors import KabiError, Unsupported, located
from kabi.model.registered import Registered

if TYPE_CHECKING:
    from kabi.host.isa.machine_code import MachineCode

# The launch functions of clang 11 and earlier.
_OLD_LAUNCH_CALLS = ("__tgt_target", "__tgt_target_nowait", "__tgt_target_teams", "__tgt_target_teams_nowait")


def read_elf(file: Elf, binary: Binary) -> None:
    """Gives a binary the offload entries, registration and launches of an ELF file."""
    imports_launch = imports_a_launch(file)
    if file.machine not in STATIC or not file.wide or not file.little_endian:
        processor = file.processor or f"machine {file.machine}"
        raise Unsupported(f"kabi reads launches from x86-64 and AArch64 code only, and this is {processor}")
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
        _add_launches(machine_code(program), entries, binary, has_addresses=not program.is_object)
    if imports_launch and not binary.launches:
        raise Unsupported("the file refers to the runtime's launch function, but no call to it was found")
    imports = _imports(file)
    for name in _OLD_LAUNCH_CALLS:
        if name in imports:
            raise Unsupported(f"the file launches through {name}, which is older than any call that kabi reads")
    if not imports_launch and not defines_launch and _hides_its_runtime(file, imports, entries):
        raise Unsupported("the OpenMP runtime is linked in and its symbols are stripped, so no launch can be found")


def read_registered(file: Elf) -> Registered:
    """The CUDA and HIP kernels that an ELF file registers, or why they cannot be read."""
    from kabi.host.registering.constructors import registered_in

    if file.machine not in STATIC or not file.wide or not file.little_endian:
        return Registered(unread="kabi follows x86-64 and AArch64 code only")
    if not file.named(*WRAPPER_SECTIONS):
        return Registered(unread="no section holds the wrappers through which fatbins are registered")
    try:
        program = Program(file, constant_sections=WRAPPER_SECTIONS + CONSTRUCTOR_SECTIONS + TABLE_SECTIONS)
        return registered_in(machine_code(program), _listed_kernels(program))
    except KabiError as error:
        return Registered(unread=str(error))


def _listed_kernels(program: Program) -> dict[str, int]:
    """The host's address of each kernel in the tables of offload entries, other than OpenMP's."""
    entries = Entries(program)
    for area in program.areas:
        if area.name in TABLE_SECTIONS:
            entries.read(area.data, area.name)
    return {name: address for address, name in entries.kernels.items() if not name.startswith(kernel_names.PREFIX)}


def _imports(file: Elf) -> set[str]:
    """The names of the offload runtime's functions that the file leaves undefined."""
    names = set()
    for table in file.linking_tables():
        strings = file.strings(table)
        offsets = set(find_all(strings, b"__tgt_"))
        for name, _, _, section, _, _ in file.symbol_rows(table):
            if name in offsets and section == elf.SHN_UNDEF:
                names.add(c_string(strings, name, "a symbol's name"))
    return names


def _hides_its_runtime(file: Elf, imports: set[str], entries: Entries) -> bool:
    """Whether a program has OpenMP kernels to launch, but no symbol that leads to the runtime."""
    if imports or file.of_type(elf.SHT_SYMTAB) or not file.named(".llvm.offloading"):
        return False
    return any(entry.name and entry.name.startswith(kernel_names.PREFIX) for entry in entries.found)


def machine_code(program: Program) -> "MachineCode":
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
        _add_launches(IrCode(space), entries, binary, has_addresses=False)


def _add_launches(code: Code, entries: Entries, binary: Binary, *, has_addresses: bool) -> None:
    from kabi.host.openmp.sites import launches

    binary.launches = launches(code, entries.kernels, has_addresses=has_addresses)
