"""A launch and its entries, in words."""

from collections.abc import Sequence

from kabi.abi.openmp import bits, delivery
from kabi.abi.openmp.versions import NO_TEAMS
from kabi.model.launch import Arg, Launch
from kabi.model.wording import counted, known

_PLACES_SHOWN = 2


def entry_words(arg: Arg) -> str:
    """Such as "0x320 literal, implicit, 4 bytes"."""
    size = "size at run time" if arg.size is None else counted(arg.size, "byte")
    if arg.map_type is None:
        return f"{arg.kind or 'map type ?'}, {'size ?' if arg.size is None else size}"
    names = " ".join(name for name in arg.map_bits or () if name != "target_param").replace("to from", "tofrom")
    member = [] if arg.member_of is None else [f"member of {arg.member_of}"]
    shown = arg.map_type % (1 << bits.MEMBER_OF_SHIFT)
    return f"{shown:#x} " + ", ".join([names or "alloc", *member, size])


def launch_words(launch: Launch) -> str:
    """The version, the counts, and whatever settings are not the default."""
    parameters = delivery.parameter_entries(launch)
    words = [f"version {known(launch.version)}"]
    entries = "? entries" if launch.num_args is None else counted(launch.num_args, "entry", "entries")
    if parameters is not None and len(parameters) != launch.num_args:
        entries += f" ({counted(len(parameters), 'parameter')})"
    words.append(entries)
    for label, sizes in (("teams", launch.num_teams), ("threads", launch.thread_limit)):
        if sizes and sizes[0] not in (0, NO_TEAMS):
            words.append(f"{label} {' x '.join(known(size) for size in (sizes if any(sizes[1:]) else sizes[:1]))}")
    for label, name in (("trip count", "tripcount"), ("dynamic memory", "dyn_cgroup_mem")):
        value = getattr(launch, name)
        if value or (value is None and name in launch.unknown):
            words.append(f"{label} {known(value)}")
    return ", ".join([*words, *(launch.flag_bits or ())])


def places(launches: Sequence[Launch], everything: bool) -> str:
    sites = list(dict.fromkeys(launch.source or launch.where or "" for launch in launches))
    shown = sites if everything else sites[:_PLACES_SHOWN]
    more = f" and {len(sites) - len(shown)} more" if len(sites) > len(shown) else ""
    return f"at {', '.join(shown)}{more}" if any(shown) else ""
