"""What every check is given."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from kabi.abi.vendors.vendor import Driver, Target
from kabi.model.binary import Binary, RuntimeFunction
from kabi.model.launch import Launch
from kabi.model.results import Table
from kabi.model.shape import Shape

# For each code that a check reports: what is wrong, what happens, and what to do.
Codes = dict[str, tuple[str | Table, ...]]
_Answer = TypeVar("_Answer")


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
    # At most one for each vendor.
    drivers: Sequence[Driver]
    call: Sequence[str] | None
    device_libs: Mapping[str, Sequence[RuntimeFunction]]
    runtime_of: Callable[[Binary], Runtime | None]
    # The launch of --block, --grid and --shared.
    shape: Shape | None = None
    # The symbols that -k selects; None for all.
    wanted: set[str] | None = None
    # What --args names.
    args_file: Binary | None = None

    def driver_for(self, gpu: Target) -> Driver | None:
        """The driver that the user named for the GPU's vendor."""
        return next((driver for driver in self.drivers if type(driver) is gpu.vendor.driver_type), None)

    def once(self, work: Callable[..., _Answer], *arguments: Hashable) -> _Answer:
        """Returns `work(self, *arguments)`, which runs only once however many checks ask."""
        key = (work, *arguments)
        if key not in self._answers:
            self._answers[key] = work(self, *arguments)
        return cast("_Answer", self._answers[key])

    @cached_property
    def _answers(self) -> dict[Hashable, object]:
        return {}
