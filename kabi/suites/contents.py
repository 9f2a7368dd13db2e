"""Does a conversion hand the runtime every value that it was given, and the right entry for dyn_ptr?

The expectation is the launch before its conversion, and the slot that clang 23 emits. Nothing of it comes from the
pass, from the table of versions or from the struct models.
"""

from collections.abc import Iterator
from dataclasses import replace

from kabi.abi.openmp import passes
from kabi.jit.plan import Handover, probe_values
from kabi.model.errors import KabiError
from kabi.model.launch import Arg, Dimensions, Launch
from kabi.suites import runner
from kabi.suites.runner import Planned
from kabi.suites.structs import LAYOUT_FROM_2

# For each of 18 regions, clang 23's list is clang 22's and then this entry.
SLOT = Arg(map_type=0x120, size=0, base=0, ptr=0)
FIRST_LABEL_WITH_SLOT = 4
# The usual conversion comes first, since the screen shows only the first failures.
_SOURCES = (3, 0, 1, 2, 4, 5)
_TARGETS = (4, 5, 3)

_MAP_TYPES = (
    0x320,  # an implicit literal
    0x20,  # a struct
    0x0002_0000_0000_0001,  # a member of entry 1
    0x0002_0000_0000_0013,  # a pointer in that struct, with what it points at
    0x4000,  # attach
    0xFFFF_FFFF_FFFF_FFDF,  # every bit but the one that makes a parameter
    0x23,  # tofrom
)


def _full_entry(index: int, map_type: int) -> Arg:
    """An entry whose every value tells its field and its index, and needs more than 32 bits."""
    base, ptr = probe_values(index)
    size = 0x51_0000_0001 + index
    mapper = 0x3A99_0000_0000_0000 + index
    return Arg(map_type=map_type, size=size, base=base, ptr=ptr, name=f"name{index}", mapper=mapper)


# Without their label, and without the slot that goes with it.
_SAMPLES = {
    "a value in every field": Launch(
        kernel="kernel",
        version=None,
        args=tuple(_full_entry(index, map_type) for index, map_type in enumerate(_MAP_TYPES)),
        num_teams=(0xB1B1_B1B1, 0xB2B2_B2B2, 0xB3B3_B3B3),
        thread_limit=(0xC1C1_C1C1, 0xC2C2_C2C2, 0xC3C3_C3C3),
        tripcount=0x9999_9999_0000_0009,
        # Every bit but is_cuda, with which there is no list.
        flags=0xFFFF_FFFF_FFFF_FFFD,
        dyn_cgroup_mem=0xDDDD_DDDD,
    ),
    # The runtime's own upgrade turns these teams into 1, 1, 1. A compiler does not.
    "no teams, and zeros elsewhere": Launch(
        version=None,
        args=(Arg(map_type=0x220, size=0, base=0, ptr=0, mapper=0),),
        num_teams=(0xFFFF_FFFF, 0, 0),
        thread_limit=(0, 0, 0),
        tripcount=0,
        flags=0,
        dyn_cgroup_mem=0,
    ),
    "no entries": Launch(version=None, args=()),
    "a last entry that equals the slot": Launch(version=None, args=(Arg(map_type=0x23), SLOT)),
}


def plans() -> Iterator[Planned]:
    """The samples, from every version to every target."""
    for target in _TARGETS:
        for source in _SOURCES:
            yield from sample_plans(source, target)


def sample_plans(source: int, target: int) -> Iterator[Planned]:
    """One case for each sample, converted between these two versions."""
    for name, sample in _SAMPLES.items():
        args = sample.args or ()
        if source >= FIRST_LABEL_WITH_SLOT:
            args = (*args, SLOT)
        before = replace(sample, version=source, args=args, num_args=len(args))
        title = f"every field, converted to {target}: from version {source}, {name}"
        try:
            yield plan(title, before, passes.convert(before, target), target)
        except KabiError as error:
            yield runner.refused(title, error, _expected(before, target))


def plan(title: str, before: Launch, after: Launch, target: int) -> Planned:
    """A case that hands `after` to compiled code, and holds what arrives to `before`."""
    return Planned(title, "kabi.jit.receiver:receive", Handover(after, LAYOUT_FROM_2), _expected(before, target))


def _expected(before: Launch, target: int) -> dict[str, object]:
    """What a runtime must be handed for this launch under the target's label. An unknown value travels as 0."""
    args = before.args or ()
    has_slot = (before.version or 0) >= FIRST_LABEL_WITH_SLOT
    needs_slot = target >= FIRST_LABEL_WITH_SLOT
    if needs_slot and not has_slot:
        args = (*args, SLOT)
    elif has_slot and not needs_slot:
        args = args[:-1]
    return {
        "kernel": before.kernel,
        "version": target,
        "num_args": len(args),
        "tripcount": before.tripcount or 0,
        "flags": hex(before.flags or 0),
        "num_teams": _sizes(before.num_teams),
        "thread_limit": _sizes(before.thread_limit),
        "dyn_cgroup_mem": before.dyn_cgroup_mem or 0,
        **{f"entry {index}": _expected_entry(arg) for index, arg in enumerate(args)},
    }


def _sizes(dimensions: Dimensions | None) -> list[int]:
    return [size or 0 for size in dimensions or (0, 0, 0)]


def _expected_entry(arg: Arg) -> dict[str, object]:
    return {
        "map_type": hex(arg.map_type or 0),
        "size": arg.size or 0,
        "base": hex(arg.base or 0),
        "ptr": hex(arg.ptr or 0),
        "name": arg.name,
        "mapper": hex(arg.mapper or 0),
    }
