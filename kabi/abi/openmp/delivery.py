"""Which entry of a launch becomes which parameter of a kernel."""

from typing import Final, Literal, NamedTuple

from kabi.abi.openmp.bits import TARGET_PARAM
from kabi.abi.openmp.versions import VERSIONS
from kabi.model.binary import DynPtr, Kernel
from kabi.model.launch import Launch

DYN_PTR: Final = "dyn_ptr"
# The index of an entry, or the runtime's own pointer.
Source = int | Literal["dyn_ptr"]


def sent_place(launch: Launch, kernel: Kernel | None) -> DynPtr | None:
    """Where the runtime puts dyn_ptr for this launch. Under label 2, only the kernel can say."""
    places = VERSIONS[launch.version].dyn_ptr if launch.version in VERSIONS else ()
    if kernel and kernel.dyn_ptr in places:
        return kernel.dyn_ptr
    # A kernel that suits neither reading of label 2 is shown against the first.
    return places[0] if len(places) == 1 or (places and kernel and kernel.dyn_ptr) else None


def value_name(launch: Launch, source: Source | None) -> str:
    if source is None or isinstance(source, str):
        return source or "nothing"
    return (launch.args or ())[source].name or f"entry {source}"


def parameter_entries(launch: Launch) -> list[int] | None:
    """The indices of the entries that become parameters; None if any map type is unknown."""
    if launch.args is None or any(arg.map_type is None for arg in launch.args):
        return None
    return [index for index, arg in enumerate(launch.args) if (arg.map_type or 0) & TARGET_PARAM]


def delivered(launch: Launch, dyn_ptr: DynPtr) -> list[Source] | None:
    """The values that a runtime passes, in order, when it puts dyn_ptr in the given place."""
    entries = parameter_entries(launch)
    if entries is None:
        return None
    if dyn_ptr == "first":
        return [DYN_PTR, *entries]
    if dyn_ptr == "last" and entries:
        # The runtime overwrites the last parameter, whether or not the compiler meant it as the slot.
        return [*entries[:-1], DYN_PTR]
    return [*entries]


def wanted(values: list[Source], dyn_ptr: DynPtr) -> list[Source]:
    """The order in which a kernel built from the same source expects these values."""
    own: list[Source] = [value for value in values if value != DYN_PTR]
    if dyn_ptr == "none":
        return own
    return [DYN_PTR, *own] if dyn_ptr == "first" else [*own, DYN_PTR]


def received(values: list[Source], dyn_ptr: DynPtr) -> dict[Source, Source | None]:
    """For each value that a kernel expects, the one that it finds in that place."""
    expected = wanted(values, dyn_ptr)
    return {role: values[place] if place < len(values) else None for place, role in enumerate(expected)}


class Mismatch(NamedTuple):
    """Where dyn_ptr is sent and where it is taken. If those agree, it is the number of values that does not."""

    sent: DynPtr
    taken: DynPtr
    values: list[Source] | None


def mismatch(launch: Launch, kernel: Kernel) -> Mismatch | None:
    sent = sent_place(launch, kernel)
    if sent is None:
        return None
    taken, values = kernel.dyn_ptr or sent, delivered(launch, sent)
    is_miscounted = values is not None and kernel.value_count not in (None, len(values))
    return Mismatch(sent, taken, values) if taken != sent or is_miscounted else None
