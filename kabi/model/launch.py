"""One launch of an OpenMP kernel, whatever it was read from."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from kabi.model.codec import ADDRESS, OPTIONAL, OPTIONAL_OR_UNKNOWN, PRIVATE

Dimensions = tuple[int | None, int | None, int | None]
_fixed_by_compiler = attrgetter("map_type", "name")


@dataclass(slots=True, frozen=True, kw_only=True)
class Arg:
    """One entry of a launch's arrays. `map_bits` and `member_of` repeat what `map_type` says."""

    map_type: int | None
    map_bits: tuple[str, ...] | None = None
    member_of: int | None = field(default=None, metadata=OPTIONAL)
    size: int | None = None
    name: str | None = field(default=None, metadata=OPTIONAL)
    base: int | None = field(default=None, metadata=ADDRESS)
    ptr: int | None = field(default=None, metadata=ADDRESS)
    mapper: int | None = field(default=None, metadata=ADDRESS)
    # Where a symbol gives it, the type that the mapper is declared for, after its name if it has one: `deep: Grid`.
    mapper_name: str | None = field(default=None, metadata=OPTIONAL)
    # A log's word for the map type, which fixes only some of its bits.
    kind: str | None = field(default=None, metadata=OPTIONAL)
    # In a trace, the entries that its mapper added, which the runtime takes in its place.
    added: "tuple[Arg, ...] | None" = field(default=None, metadata=OPTIONAL)
    # A launch runs the mapper again after the kernel. This is left out if it added the same.
    added_at_end: "tuple[Arg, ...] | None" = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True, frozen=True, kw_only=True)
class Contents:
    """The hash of all of a host range's bytes, as a call began and once it had returned. None was not taken."""

    ptr: int = field(metadata=ADDRESS)
    size: int
    before: int | None = field(default=None, metadata=ADDRESS)
    after: int | None = field(default=None, metadata=ADDRESS)


@dataclass(slots=True, frozen=True, kw_only=True)
class Launch:
    """What the host hands to the runtime. None is a fact that the source does not give."""

    kernel: str | None = None
    version: int | None
    num_args: int | None = None
    args: tuple[Arg, ...] | None
    where: str | None = field(default=None, metadata=OPTIONAL)
    source: str | None = field(default=None, metadata=OPTIONAL)
    num_teams: Dimensions | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    thread_limit: Dimensions | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    tripcount: int | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    flags: int | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    flag_bits: tuple[str, ...] | None = field(default=None, metadata=OPTIONAL)
    dyn_cgroup_mem: int | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    # From here on, only a trace has them. All kinds of call, in all processes, are numbered together as they begin.
    sequence: int | None = field(default=None, metadata=OPTIONAL)
    pid: int | None = field(default=None, metadata=OPTIONAL)
    thread: int | None = field(default=None, metadata=OPTIONAL)
    # The default device is given by its number.
    device: int | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    # Unknown if the call did not return.
    ran_on: Literal["device", "host"] | None = field(default=None, metadata=OPTIONAL_OR_UNKNOWN)
    # The last call of its process that began before it returned, if any did.
    overlaps_until: int | None = field(default=None, metadata=OPTIONAL)
    contents: tuple[Contents, ...] | None = field(default=None, metadata=OPTIONAL)
    # The optional fields that the launch has, but whose value is not known.
    unknown: frozenset[str] = field(default=frozenset(), metadata=PRIVATE, repr=False)


def form_of(launch: Launch) -> Hashable:
    """What a launch has in common with its repeats. Of a traced one, that is what the compiler fixed."""
    if launch.sequence is None or launch.args is None:
        return launch
    return launch.kernel, launch.version, launch.flags, *map(_fixed_by_compiler, launch.args)


def distinct(launches: Iterable[Launch]) -> list[Launch]:
    """The first launch of each form."""
    firsts: dict[Hashable, Launch] = {}
    for launch in launches:
        firsts.setdefault(form_of(launch), launch)
    return list(firsts.values())
