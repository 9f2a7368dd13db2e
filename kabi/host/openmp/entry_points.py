"""The runtime's launch functions, and which of their arguments is which."""

from typing import NamedTuple

from kabi.formats import elf
from kabi.formats.cursor import contains
from kabi.formats.elf import Elf

ENTRY_SECTIONS = ("omp_offloading_entries", "llvm_offload_entries")


class EntryPoint(NamedTuple):
    """The positions of a launch function's arguments."""

    region: int
    # None in version 0, where the count and the arrays follow the region's id.
    struct: int | None
    # The thread limit follows it.
    teams: int | None


LAUNCH_CALLS = {
    "__tgt_target_kernel": EntryPoint(region=4, struct=5, teams=2),
    "__tgt_target_kernel_nowait": EntryPoint(region=4, struct=5, teams=2),
    "__tgt_target_mapper": EntryPoint(region=2, struct=None, teams=None),
    "__tgt_target_nowait_mapper": EntryPoint(region=2, struct=None, teams=None),
    "__tgt_target_teams_mapper": EntryPoint(region=2, struct=None, teams=10),
    "__tgt_target_teams_nowait_mapper": EntryPoint(region=2, struct=None, teams=10),
}


def imports_a_launch(file: Elf) -> bool:
    """Whether a launch function is among a file's undefined symbols."""
    for table in file.linking_tables():
        # Searching the names first spares most files the reading of their symbols.
        if contains(file.strings(table), b"__tgt_target_"):
            undefined = (symbol for symbol in file.symbols(table) if symbol.section == elf.SHN_UNDEF)
            return any(symbol.name in LAUNCH_CALLS for symbol in undefined)
    return False
