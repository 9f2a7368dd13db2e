"""The runtime's launch functions, and which of their arguments is which."""

from typing import NamedTuple

from kabi.formats import elf
from kabi.formats.cursor import contains
from kabi.formats.elf import Elf

ENTRY_SECTIONS = ("omp_offloading_entries", "llvm_offload_entries")


class EntryPoint(NamedTuple):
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
    for table in file.linking_tables():
        if contains(file.strings(table), b"__tgt_target_"):
            return any(s.name in LAUNCH_CALLS and s.section == elf.SHN_UNDEF for s in file.symbols(table))
    return False
