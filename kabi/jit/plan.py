"""What to run in the JIT. Nothing here needs llvmlite, so only the child process imports it."""

from dataclasses import dataclass
from typing import Literal

from kabi.abi.device.hsa import Triple
from kabi.abi.device.static_loops import Loop
from kabi.abi.openmp.versions import HostForm
from kabi.model.binary import DynPtr
from kabi.model.launch import Launch

ENVIRONMENT = 0xD1D1_D1D1_D1D1_D1D1
ALL_ONES = (1 << 64) - 1
# Fills the places that no value was passed for.
NOTHING = 0xEEEE_EEEE_EEEE_EEEE
_BASE, _PTR = 0xBA5E << 48, 0x9712 << 48


@dataclass(frozen=True)
class Probe:
    """A kernel that reports each of its `own` parameters, and its dyn_ptr."""

    own: int
    dyn_ptr: DynPtr
    form: HostForm = "parameters"

    @property
    def roles(self) -> list[str]:
        return [f"p{index}" for index in range(self.own)] + ["dyn_ptr"] * (self.dyn_ptr != "none")


@dataclass(frozen=True)
class Runtime:
    """The defaults are what LLVM 23 does."""

    # The launch environment, and the lowest label that gets one.
    environment: int = ENVIRONMENT
    environment_from: int = 3
    # From this label up to 3, the runtime appends the entry for dyn_ptr itself.
    appends_from: int = 3
    # How a label is compared with 3 to decide on the rotation.
    rotation: Literal["<=", "=="] = "<="


@dataclass(frozen=True)
class Run:
    launch: Launch
    probe: Probe
    runtime: Runtime = Runtime()


@dataclass(frozen=True)
class RealRun:
    """A launch through the libomptarget at a path."""

    path: str
    release: int
    launch: Launch
    probe: Probe
    all_probes: tuple[Probe, ...] = ()


@dataclass(frozen=True)
class SignatureCall:
    """The types and values that a caller passes, and the names and types that its callee declares."""

    arguments: list[tuple[str, int]]
    parameters: dict[str, str]


@dataclass(frozen=True)
class LoopRuns:
    """Each loop comes with the work-items of its grid and of a group."""

    code: str
    symbol: str
    flag: int
    loops: dict[str, tuple[Loop, int, int]]


@dataclass(frozen=True)
class GroupQueries:
    """Each grid is its global and its local size."""

    code: str
    symbol: str
    result: str
    takes_dimension: bool
    dimensions: int
    code_object_version: int
    grids: dict[str, tuple[Triple, Triple]]


def probe_values(index: int) -> tuple[int, int]:
    """A base and a pointer. Every half of each tells its entry, so a value cut in two still shows its source."""
    return _BASE | index << 32 | 0xBA << 24 | index, _PTR | index << 32 | 0x97 << 24 | index


def value_name(value: int) -> str:
    special = {ENVIRONMENT: "dyn_ptr", ALL_ONES: "all-ones", NOTHING: "nothing", 0: "null"}
    index = value & 0xFFFF
    names = dict(zip(probe_values(index), (f"e{index}", f"e{index}.ptr"), strict=True))
    return special.get(value) or names.get(value) or hex(value)
