"""What each version label promises the kernel, and who emits it."""

from dataclasses import dataclass
from typing import Literal

from kabi.model.binary import DynPtr

# How a kernel of the host plugin takes its values.
HostForm = Literal["parameters", "packed", "pointers"]

HOST_FORMS: dict[HostForm, str] = {
    "parameters": "one 8-byte parameter for each value",
    "packed": "one pointer to the packed values",
    "pointers": "one pointer to an array of pointers to the values",
}
# The x of `num_teams` in a region without a teams construct.
NO_TEAMS = 0xFFFFFFFF


@dataclass(frozen=True)
class Version:
    """One value of the struct's `Version` field. `change` says how it differs from the one before."""

    label: int
    emitted_by: str
    # Where the kernels built with this label take dyn_ptr. Two answers mean that the label does not say.
    dyn_ptr: tuple[DynPtr, ...]
    host_form: HostForm
    change: str

    @property
    def sole_dyn_ptr(self) -> DynPtr | None:
        """Where a kernel takes dyn_ptr, if the label alone says so."""
        return self.dyn_ptr[0] if len(self.dyn_ptr) == 1 else None

    @property
    def has_slot(self) -> bool:
        """Whether the compiler ends the arrays with an entry for dyn_ptr."""
        return self.dyn_ptr == ("last",)


VERSIONS = {
    version.label: version
    for version in (
        Version(0, "clang 14", ("none",), "parameters", "The arrays are arguments of the call itself."),
        Version(1, "clang 15", ("none",), "parameters", "The arrays move into a struct."),
        Version(
            2,
            "clang 16 to 18",
            ("none", "first"),
            "parameters",
            "The struct gains flags and the geometry. clang 18 added dyn_ptr and kept the label, "
            "so only the kernel's image says whether there is one.",
        ),
        Version(
            3,
            "clang 19 to 22, flang 22",
            ("first",),
            "parameters",
            "The label now promises a dyn_ptr, which the runtime passes before the other parameters.",
        ),
        Version(
            4,
            "LLVM trunk between 22 and 23",
            ("last",),
            "packed",
            "dyn_ptr moves to the end, and the compiler emits its entry: map type 0x120, size 0.",
        ),
        Version(
            5,
            "clang 23",
            ("last",),
            "pointers",
            "The list is that of version 4. Host kernels take their values in another form, "
            "and the host plugin of runtime 23 refuses every older label.",
        ),
    )
}


def label_for(dyn_ptr: DynPtr | None) -> int | None:
    """The latest label that suits a kernel with a dyn_ptr in this place."""
    if dyn_ptr in (None, "none"):
        return None
    return max(label for label, version in VERSIONS.items() if version.sole_dyn_ptr == dyn_ptr)
