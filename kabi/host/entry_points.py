"""The runtime's launch functions, and which of their arguments is which."""

from typing import NamedTuple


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
