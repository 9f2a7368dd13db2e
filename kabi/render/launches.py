"""A launch and its entries, in words."""

from collections.abc import Iterator, Sequence

from kabi.abi.openmp import bits, delivery
from kabi.abi.openmp.versions import NO_TEAMS
from kabi.model.launch import Arg, Dimensions, Launch
from kabi.model.wording import counted, known

_PLACES_SHOWN = 2
_BELOW_MEMBER_OF = 1 << bits.MEMBER_OF_SHIFT
_NUMBER_LABELS = {"tripcount": "trip count", "dyn_cgroup_mem": "dynamic memory"}


def entry_words(arg: Arg) -> str:
    """Describes an entry, such as "0x320 literal implicit, 4 bytes"."""
    if arg.map_type is None:
        size = "size ?" if arg.size is None else counted(arg.size, "byte")
        return f"{arg.kind or 'map type ?'}, {size}"
    words = [" ".join(map_words(arg))]
    if arg.member_of is not None:
        words.append(f"member of {arg.member_of}")
    words.append("size at run time" if arg.size is None else counted(arg.size, "byte"))
    if arg.mapper_name:
        words.append(f"mapper({arg.mapper_name})")
    elif arg.mapper:
        words.append(f"mapper at {arg.mapper:#x}")
    return f"{arg.map_type % _BELOW_MEMBER_OF:#x} {', '.join(words)}"


def map_words(arg: Arg) -> list[str]:
    """The words for an entry's map type, as a map clause would have them."""
    names = " ".join(name for name in arg.map_bits or () if name != "target_param")
    return names.replace("to from", "tofrom").split() or ["alloc"]


def launch_words(launch: Launch) -> str:
    """Describes a launch: its version, its counts, and whatever settings are not the default."""
    words = [f"version {known(launch.version)}", _count_words(launch)]
    words += _setting_words(launch)
    words += launch.flag_bits or ()
    return ", ".join(words)


def _count_words(launch: Launch) -> str:
    entries = "? entries" if launch.num_args is None else counted(launch.num_args, "entry", "entries")
    parameters = delivery.parameter_entries(launch)
    if parameters is None or len(parameters) == launch.num_args:
        return entries
    return f"{entries} ({counted(len(parameters), 'parameter')})"


def _setting_words(launch: Launch) -> Iterator[str]:
    for label, sizes in {"teams": launch.num_teams, "threads": launch.thread_limit}.items():
        if sizes and sizes[0] not in (0, NO_TEAMS):
            yield f"{label} {_dimension_words(sizes)}"
    for name, label in _NUMBER_LABELS.items():
        value = getattr(launch, name)
        is_unknown = value is None and name in launch.unknown
        if value or is_unknown:
            yield f"{label} {known(value)}"


def _dimension_words(sizes: Dimensions) -> str:
    x, y, z = sizes
    if y or z:
        return " x ".join(map(known, sizes))
    return known(x)


def places(launches: Sequence[Launch], *, everything: bool) -> str:
    """Says where launches of one form are made, if that is known, and how many a trace has of them."""
    sites = _sites(launches, everything=everything)
    if launches[0].sequence is None or len(launches) == 1:
        return sites
    return f"the first of {len(launches):,} {sites}".rstrip()


def _sites(launches: Sequence[Launch], *, everything: bool) -> str:
    sites = list(dict.fromkeys(launch.source or launch.where or "" for launch in launches))
    shown = sites if everything else sites[:_PLACES_SHOWN]
    if not any(shown):
        return ""
    more = f" and {len(sites) - len(shown)} more" if len(shown) < len(sites) else ""
    return f"at {', '.join(shown)}{more}"
