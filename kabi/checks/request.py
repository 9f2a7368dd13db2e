"""What every check is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kabi.abi.vendors.drivers import Version
from kabi.abi.vendors.targets import Target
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
    # The binaries, with only the kernels that -k selects.
    selected: Sequence[Binary]
    # Each binary whole, and the launches to judge against it.
    launches: Sequence[tuple[Binary, Sequence[Launch]]]
    # By the names that the user typed.
    gpus: Mapping[str, Target]
    driver: Version | None
    call: Sequence[str] | None
    device_libs: Mapping[str, Sequence[RuntimeFunction]]
    runtime_of: Callable[[Binary], Runtime | None]
