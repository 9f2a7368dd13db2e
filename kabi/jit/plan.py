"""What to run in the JIT. Nothing here needs llvmlite, so only the child process imports it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from kabi.abi.device.hsa import Triple
from kabi.abi.device.static_loops import Loop
from kabi.abi.openmp.versions import HostForm
from kabi.model.binary import DynPtr
from kabi.model.launch import Arg, Launch

ENVIRONMENT = 0xD1D1_D1D1_D1D1_D1D1
ALL_ONES = (1 << 64) - 1
WORD = 8
# The host memory that a program of data calls maps.
ARENA_SIZE = 256
# Fills the places that no value was passed for.
NOTHING = 0xEEEE_EEEE_EEEE_EEEE
# The marks of a probe's base and pointer, in the upper and in the lower half.
_BASE = 0xBA5E_0000_BA00_0000
_PTR = 0x9712_0000_9700_0000
_INDEX_MASK = 0xFFFF
_SPECIAL_VALUES = {ENVIRONMENT: "dyn_ptr", ALL_ONES: "all-ones", NOTHING: "nothing", 0: "null"}

Comparison = Literal["<=", "=="]


@dataclass(frozen=True)
class Probe:
    """A kernel that reports each of its `own` parameters, and its dyn_ptr."""

    own: int
    dyn_ptr: DynPtr
    form: HostForm = "parameters"

    @property
    def roles(self) -> list[str]:
        """The names under which the kernel reports its values."""
        own = [f"p{index}" for index in range(self.own)]
        return own if self.dyn_ptr == "none" else [*own, "dyn_ptr"]


@dataclass(frozen=True)
class Runtime:
    """How the launcher treats dyn_ptr. The defaults are what LLVM 23 does."""

    # The launch environment, and the lowest label that gets one.
    environment: int = ENVIRONMENT
    environment_from: int = 3
    # From this label up to 3, the runtime appends the entry for dyn_ptr itself.
    appends_from: int = 3
    # How a label is compared with 3 to decide on the rotation.
    rotation: Comparison = "<="


@dataclass(frozen=True)
class Run:
    """A launch through kabi's own launcher."""

    launch: Launch
    probe: Probe
    runtime: Runtime = Runtime()


class Field(NamedTuple):
    """Where compiled code looks for a member of a struct: `length` integers in a row."""

    name: str
    offset: int
    bits: int
    length: int = 1


Layout = tuple[Field, ...]


@dataclass(frozen=True)
class PackedStruct:
    """Bytes for compiled code to read by a layout."""

    data: bytes
    layout: Layout


@dataclass(frozen=True)
class Handover:
    """A launch for compiled code to read in full, by a layout."""

    launch: Launch
    layout: Layout


@dataclass(frozen=True)
class RealRun:
    """A launch through the libomptarget at a path."""

    path: str
    release: int
    launch: Launch
    probe: Probe
    all_probes: tuple[Probe, ...] = ()


class DataStep(NamedTuple):
    """A data call whose addresses are offsets into `ARENA_SIZE` bytes. `associate` maps its one entry for good."""

    call: Literal["begin", "end", "update", "associate"]
    args: tuple[Arg, ...]


class Outcome(NamedTuple):
    """The bytes that a data call copied each way, and the offset of each word that is mapped after it."""

    to_device: int
    from_device: int
    mapped: tuple[int, ...]


@dataclass(frozen=True)
class RealDataCalls:
    """Data calls through the libomptarget at a path."""

    path: str
    release: int
    steps: tuple[DataStep, ...]


@dataclass(frozen=True)
class SignatureCall:
    """The types and values that a caller passes, and the names and types that its callee declares."""

    arguments: list[tuple[str, int]]
    parameters: dict[str, str]


@dataclass(frozen=True)
class LoopRuns:
    """Loops to run through one entry point, each with the work-items of its grid and of a group."""

    code: str
    symbol: str
    flag: int
    loops: dict[str, tuple[Loop, int, int]]


@dataclass(frozen=True)
class GroupQueries:
    """Grids to ask one function about, each as its global and its local size."""

    code: str
    symbol: str
    result: str
    takes_dimension: bool
    dimensions: int
    code_object_version: int
    grids: dict[str, tuple[Triple, Triple]]


def probe_values(index: int) -> tuple[int, int]:
    """A base and a pointer. Every half of each tells its entry, so a value cut in two still shows its source."""
    in_both_halves = index << 32 | index
    return _BASE | in_both_halves, _PTR | in_both_halves


def value_name(value: int) -> str:
    """Says where a received value came from: `e2` is the base of entry 2."""
    if value in _SPECIAL_VALUES:
        return _SPECIAL_VALUES[value]
    index = value & _INDEX_MASK
    base, ptr = probe_values(index)
    return {base: f"e{index}", ptr: f"e{index}.ptr"}.get(value, hex(value))
