"""What `grid` says."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from kabi.model.codec import OPTIONAL

PerAxis = Annotated[tuple[int, ...], tuple[int, int, int]]


@dataclass(slots=True, frozen=True)
class ThreadWork:
    """The iterations that one thread runs, in order."""

    block: int
    thread: int
    iterations: Sequence[int]


@dataclass(slots=True)
class LoopPlan:
    """Who runs what. `beyond` holds the iterations that are run although the loop does not have them."""

    entry_point: str
    generation: str
    iterations: int
    threads: list[ThreadWork]
    lost: list[int]
    repeated: list[int]
    beyond: list[int]

    @property
    def is_sound(self) -> bool:
        """Whether each iteration is run exactly once, and no other."""
        return not (self.lost or self.repeated or self.beyond)


@dataclass(slots=True)
class Grid:
    """The result of `grid`. `num_groups` is what each device library would report."""

    groups: PerAxis
    last_group: PerAxis
    hidden: dict[str, int]
    num_groups: dict[str, PerAxis]
    notes: list[str]
    loop: LoopPlan | None = field(default=None, metadata=OPTIONAL)
