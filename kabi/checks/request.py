"""What every check is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kabi.abi.vendors.vendor import Driver, Target
from kabi.model.binary import Binary, RuntimeFunction
from kabi.model.launch import Launch
from kabi.model.results import Table

# For each code that a check reports: what is wrong, what happens, and what to do.
Codes = dict[str, tuple[str | Table, ...]]


class Runtime(NamedTuple):
    """A libomptarget. Without a path, only its release is known."""

    release: int
    path: str | None = None
    soname: str | None = None


@dataclass(frozen=True)
class Request:
    """The binaries, and all that the user said about where they will run."""

    # The binaries, with only the kernels that -k selects.
    selected: Sequence[Binary]
    # Each binary whole, and the launches to judge against it.
    launches: Sequence[tuple[Binary, Sequence[Launch]]]
    # By the names that the user typed.
    gpus: Mapping[str, Target]
    driver: Driver | None
    call: Sequence[str] | None
    device_libs: Mapping[str, Sequence[RuntimeFunction]]
    runtime_of: Callable[[Binary], Runtime | None]

    def driver_for(self, gpu: Target) -> Driver | None:
        """The driver that the user named, if it is of the GPU's vendor."""
        return self.driver if type(self.driver) is gpu.vendor.driver_type else None
