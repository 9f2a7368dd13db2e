"""`KernelArgsTy`, the struct that describes a launch to LLVM's OpenMP runtime, in every version."""

from typing import Any, ClassVar

from pydantic import Field

from kabi.abi.c.layout import U32, U64, I64Array, PointerArray, Struct, U32x3
from kabi.abi.openmp.versions import VERSIONS

_MODELS: dict[int, type["KernelArgs"]] = {}


class KernelArgs(Struct):
    """The common base. A field's title is its name in LLVM."""

    label: ClassVar[int]

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        """Registers each model that states a label of its own."""
        if "label" in vars(cls):
            _MODELS[cls.label] = cls


class _Labelled(KernelArgs):
    version: U32 = Field(title="Version", description="the label that the compiler wrote")


class _Arrays(KernelArgs):
    num_args: U32 = Field(0, title="NumArgs", description="the length of each array")
    bases: PointerArray = Field(0, title="ArgBasePtrs", description="base addresses, or literal values")
    ptrs: PointerArray = Field(0, title="ArgPtrs", description="where the mapped bytes start")
    sizes: I64Array = Field(0, title="ArgSizes", description="bytes to map")
    map_types: I64Array = Field(0, title="ArgTypes", description="map types")
    names: PointerArray = Field(0, title="ArgNames", description="source names; null without -g")
    mappers: PointerArray = Field(0, title="ArgMappers", description="user-defined mappers; often null")


class KernelArgsV0(_Arrays):
    """No struct: these are the arguments of `__tgt_target_mapper` that follow the region's id."""

    label = 0


# pydantic lists the fields of the last base first, so `version` comes before the arrays.
class KernelArgsV1(_Arrays, _Labelled):
    """The first struct."""

    label = 1
    tripcount: U64 = Field(0, title="Tripcount", description="loop iterations; 0 without a loop")


class KernelArgsV2(KernelArgsV1):
    """Gains flags and the geometry. Later versions change what the arrays hold, not the struct."""

    label = 2
    flags: U64 = Field(0, title="Flags", description="nowait and other launch flags")
    num_teams: U32x3 = Field((0, 0, 0), title="NumTeams", description="0 unspecified; x is -1 without teams")
    thread_limit: U32x3 = Field((0, 0, 0), title="ThreadLimit", description="0 unspecified")
    dyn_cgroup_mem: U32 = Field(0, title="DynCGroupMem", description="bytes of dynamic group memory")


class KernelArgsV3(KernelArgsV2):
    """The runtime passes `dyn_ptr` before the parameters."""

    label = 3


class KernelArgsV4(KernelArgsV3):
    """The arrays end with an entry for `dyn_ptr`."""

    label = 4


class KernelArgsV5(KernelArgsV4):
    """The same list as version 4. LLVM 23 renamed the geometry."""

    label = 5
    num_teams: U32x3 = Field((0, 0, 0), title="UserNumBlocks", description="0 unspecified; x is -1 without teams")
    thread_limit: U32x3 = Field((0, 0, 0), title="UserThreadLimit", description="0 unspecified")


def _model_of(label: int) -> type[KernelArgs]:
    """A version's model. One without its own has that of the version before it."""
    nearest = max(modelled for modelled in _MODELS if modelled <= label)
    return _MODELS[nearest]


STRUCTS = {label: _model_of(label) for label in VERSIONS}

# The struct's arrays, and the attribute of an `Arg` that each one holds.
ARRAYS = {
    "bases": "base",
    "ptrs": "ptr",
    "sizes": "size",
    "map_types": "map_type",
    "names": "name",
    "mappers": "mapper",
}
# The members that a `Launch` has under the same name.
SETTINGS = ("num_teams", "thread_limit", "tripcount", "flags", "dyn_cgroup_mem")
