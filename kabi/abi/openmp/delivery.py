"""Which entry of a launch becomes which parameter of a kernel."""

from collections.abc import Sequence
from typing import Final, Literal, NamedTuple, TypeVar

from kabi.abi.openmp.bits import TARGET_PARAM
from kabi.abi.openmp.versions import VERSIONS
from kabi.model.binary import DynPtr, Kernel
from kabi.model.launch import Launch

DYN_PTR: Final = "dyn_ptr"
# Where a value comes from: the index of an entry, or the runtime's own pointer.
Source = int | Literal["dyn_ptr"]
_Value = TypeVar("_Value")


def sent_place(launch: Launch, kernel: Kernel | None) -> DynPtr | None:
    """Where the runtime puts dyn_ptr for this launch. Under label 2, only the kernel can say."""
    if launch.version not in VERSIONS:
        return None
    version = VERSIONS[launch.version]
    if kernel is None or kernel.dyn_ptr is None:
        return version.sole_dyn_ptr
    if kernel.dyn_ptr in version.dyn_ptr:
        return kernel.dyn_ptr
    # A kernel that suits neither reading of label 2 is shown against the first.
    return version.dyn_ptr[0]


def value_name(launch: Launch, source: Source | None) -> str:
    """What a person calls the value: its name in the source code, if the launch has that."""
    if source is None:
        return "nothing"
    if source == DYN_PTR:
        return DYN_PTR
    assert launch.args is not None
    return launch.args[source].name or f"entry {source}"


def parameter_entries(launch: Launch) -> list[int] | None:
    """The indices of the entries that become parameters; None if any map type is unknown."""
    if launch.args is None:
        return None
    indices = []
    for index, arg in enumerate(launch.args):
        if arg.map_type is None:
            return None
        if arg.map_type & TARGET_PARAM:
            indices.append(index)
    return indices


def with_dyn_ptr(own: Sequence[_Value], dyn_ptr: DynPtr) -> list[_Value | Literal["dyn_ptr"]]:
    """A program's own values, with dyn_ptr in the given place."""
    if dyn_ptr == "first":
        return [DYN_PTR, *own]
    if dyn_ptr == "last":
        return [*own, DYN_PTR]
    return [*own]


def delivered(launch: Launch, dyn_ptr: DynPtr) -> list[Source] | None:
    """The values that a runtime passes, in order, when it puts dyn_ptr in the given place."""
    entries = parameter_entries(launch)
    if entries is None:
        return None
    if dyn_ptr != "last":
        return with_dyn_ptr(entries, dyn_ptr)
    # The runtime overwrites the last parameter, whether or not the compiler meant it as the slot.
    return [*entries[:-1], DYN_PTR] if entries else []


def wanted(values: list[Source], dyn_ptr: DynPtr) -> list[Source]:
    """The order in which a kernel built from the same source expects these values."""
    own = [value for value in values if value != DYN_PTR]
    return with_dyn_ptr(own, dyn_ptr)


def received(values: list[Source], dyn_ptr: DynPtr) -> dict[Source, Source | None]:
    """For each value that a kernel expects, the one that it finds in that place; None past the last."""
    found: dict[Source, Source | None] = {}
    for place, expected in enumerate(wanted(values, dyn_ptr)):
        found[expected] = values[place] if place < len(values) else None
    return found


class Mismatch(NamedTuple):
    """Where dyn_ptr is sent and where it is taken. If those agree, it is the number of values that does not."""

    sent: DynPtr
    taken: DynPtr
    values: list[Source] | None


def mismatch(launch: Launch, kernel: Kernel) -> Mismatch | None:
    """How a launch and a kernel disagree; None if nothing that is known says that they do."""
    sent = sent_place(launch, kernel)
    if sent is None:
        return None
    taken = kernel.dyn_ptr or sent
    values = delivered(launch, sent)
    is_miscounted = values is not None and kernel.value_count not in (None, len(values))
    if taken != sent or is_miscounted:
        return Mismatch(sent, taken, values)
    return None
