"""Do the struct models pack each field where real compilers put it?"""

from collections.abc import Iterator
from typing import Any

from kabi.abi.openmp.kernel_args import STRUCTS
from kabi.jit.plan import Field, Layout, PackedStruct
from kabi.suites.runner import Planned

# `__tgt_kernel_arguments` as clang 15 emits it. These numbers were measured, and must not be derived from the models.
_LAYOUT_1: Layout = (
    Field("version", offset=0, bits=32),
    Field("num_args", offset=4, bits=32),
    Field("bases", offset=8, bits=64),
    Field("ptrs", offset=16, bits=64),
    Field("sizes", offset=24, bits=64),
    Field("map_types", offset=32, bits=64),
    Field("names", offset=40, bits=64),
    Field("mappers", offset=48, bits=64),
    Field("tripcount", offset=56, bits=64),
)
_SIZE_1 = 64
# The same from clang 16 to 23. No release emits label 4, which lies between two that share this layout.
LAYOUT_FROM_2: Layout = (
    *_LAYOUT_1,
    Field("flags", offset=64, bits=64),
    Field("num_teams", offset=72, bits=32, length=3),
    Field("thread_limit", offset=84, bits=32, length=3),
    Field("dyn_cgroup_mem", offset=96, bits=32),
)
_SIZE_FROM_2 = 104

# Each value names its field, and fills it.
_VALUES: dict[str, Any] = {
    "num_args": 0x2222_2222,
    "bases": 0x3333_3333_0000_0003,
    "ptrs": 0x4444_4444_0000_0004,
    "sizes": 0x5555_5555_0000_0005,
    "map_types": 0x6666_6666_0000_0006,
    "names": 0x7777_7777_0000_0007,
    "mappers": 0x8888_8888_0000_0008,
    "tripcount": 0x9999_9999_0000_0009,
}
_VALUES_FROM_2: dict[str, Any] = {
    **_VALUES,
    "flags": 0xAAAA_AAAA_0000_000A,
    "num_teams": [0xB1B1_B1B1, 0xB2B2_B2B2, 0xB3B3_B3B3],
    "thread_limit": [0xC1C1_C1C1, 0xC2C2_C2C2, 0xC3C3_C3C3],
    "dyn_cgroup_mem": 0xDDDD_DDDD,
}


def plans() -> Iterator[Planned]:
    """One case for each label that has a struct."""
    yield _plan(1, _VALUES, _LAYOUT_1, _SIZE_1)
    for label in (2, 3, 4, 5):
        yield _plan(label, _VALUES_FROM_2, LAYOUT_FROM_2, _SIZE_FROM_2)


def _plan(label: int, values: dict[str, Any], layout: Layout, size: int) -> Planned:
    members = {"version": label, **values}
    packed = PackedStruct(STRUCTS[label](**members).pack(), layout)
    expected = {"size": size, **members}
    return Planned(f"struct fields: version {label}", "kabi.jit.receiver:read_fields", packed, expected)
