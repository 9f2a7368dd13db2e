"""What the host code of a CUDA or HIP file registers with its runtime. Only `check` reads it."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Position(NamedTuple):
    """Where something starts in a host file."""

    section: str
    offset: int


@dataclass(slots=True)
class RegisteredFatbin:
    # None if the fatbin is not in this file.
    position: Position | None
    symbols: set[str] = field(default_factory=set)
    # Whether `symbols` are all that the host registers with it.
    is_complete: bool = False
    # By symbol, the address by which the host knows the kernel.
    handles: dict[str, int | None] = field(default_factory=dict)


@dataclass(slots=True)
class Registered:
    fatbins: list[RegisteredFatbin] = field(default_factory=list)
    # The kernels that have a host function which nothing registers.
    left_out: list[str] = field(default_factory=list)
    # Why nothing could be read.
    unread: str | None = None
