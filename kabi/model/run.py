"""What a traced program did beside its launches: all that is needed to judge the run later, and elsewhere."""

from dataclasses import dataclass, field
from typing import Literal

from kabi.model.codec import ADDRESS, OPTIONAL
from kabi.model.launch import Arg, Contents, Launch


@dataclass(slots=True, frozen=True, kw_only=True)
class DataCall:
    """One call for `target data`, `enter data`, `exit data` or `update`. Its fields mean what a launch's do."""

    call: Literal["begin", "end", "update"]
    sequence: int
    pid: int
    thread: int
    device: int | None
    where: str | None = field(default=None, metadata=OPTIONAL)
    args: tuple[Arg, ...]
    nowait: bool | None = field(default=None, metadata=OPTIONAL)
    returned: bool = True
    overlaps_until: int | None = field(default=None, metadata=OPTIONAL)
    contents: tuple[Contents, ...] | None = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True, frozen=True, kw_only=True)
class MemoryCall:
    """One routine that succeeded in making or ending device memory, or an association with it.

    `copy` is an omp_target_memcpy or its kin, of which `ptr` and `size` are one side.
    """

    call: Literal["alloc", "free", "associate", "disassociate", "copy"]
    sequence: int
    pid: int
    device: int | None
    # The host's address for an association, and otherwise the device's.
    ptr: int = field(metadata=ADDRESS)
    size: int | None = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True, frozen=True, kw_only=True)
class Global:
    """A `declare target` variable, which is mapped for as long as its library is loaded.

    With a size of 0 it is an `indirect` function, which a kernel may call by its address on the host.
    """

    name: str | None
    ptr: int = field(metadata=ADDRESS)
    size: int


@dataclass(slots=True, frozen=True, kw_only=True)
class Process:
    """One program image that called the runtime. After an exec, the same pid has another."""

    pid: int
    # Its calls are those of its pid from this sequence number on.
    since: int = 0
    # The process whose mappings it inherited by a fork, as they were at `since`.
    forked_from: int | None = field(default=None, metadata=OPTIONAL)
    # The release of its libomptarget.
    runtime: int | None = None
    # What omp_get_num_devices says, which is also the host's number.
    devices: int | None = None
    unified_memory: bool | None = None
    globals: tuple[Global, ...] = ()
    # Whether it ended by itself, and not by a signal. Unknown after an exec, and for a killed process that is not
    # the command itself.
    exited: bool | None = None


@dataclass(slots=True, frozen=True)
class Moved:
    """The bytes that the runtime copied in the whole run, in calls that were kept or not."""

    to_device: int | None = None
    from_device: int | None = None


@dataclass(slots=True, frozen=True, kw_only=True)
class Tally:
    """All that one process did, kept or not."""

    launches: int
    data_calls: int
    memory_calls: int
    moved: Moved


@dataclass(slots=True, frozen=True, kw_only=True)
class Cut:
    """What a trace counted and did not keep. It has every call from `whole_from` to before `whole_until`."""

    launches: int
    data_calls: int
    memory_calls: int = 0
    whole_from: int
    whole_until: int


@dataclass(slots=True)
class Run:
    """A trace, as its file holds it. Each list is in the order of `sequence`."""

    launches: list[Launch]
    data_calls: list[DataCall] = field(default_factory=list, kw_only=True)
    moved: Moved = field(default=Moved(), kw_only=True)
    memory_calls: list[MemoryCall] = field(default_factory=list, kw_only=True)
    processes: list[Process] = field(default_factory=list, kw_only=True)
    cut: Cut | None = field(default=None, metadata=OPTIONAL, kw_only=True)
    # What the tracer could not see or did not hash.
    caveats: list[str] = field(default_factory=list, kw_only=True)
