"""What a replay notes as it goes, before it is put into words."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kabi.abi.openmp.map_entries import Entry
from kabi.checks.running.steps import Step
from kabi.model.launch import Launch

Kind = Literal["overlap", "absent", "unmapped", "stale-in", "stale-out", "leak", "repeat"]
# Where a rule could not be applied.
Doubt = Literal["race", "part", "device-pointer"]


class Use(NamedTuple):
    """One entry of one call."""

    step: Step
    entry: Entry

    @property
    def kernel(self) -> str | None:
        return self.step.call.kernel if isinstance(self.step.call, Launch) else None

    @property
    def source(self) -> str | None:
        return getattr(self.step.call, "where", None)

    @property
    def site(self) -> Hashable:
        """What its repeats have in common: the construct and the variable, as far as the program names them."""
        construct = self.kernel or self.source
        return construct, self.entry.name or self.entry.place, None if construct else self.entry.size


class Fault(NamedTuple):
    """A rule's evidence. `size` is that of the mapping concerned."""

    kind: Kind
    use: Use
    size: int = 0
    # The entry that made the mapping.
    origin: Use | None = None
    # For a leak: the count that is left, and the kernels that used the mapping.
    left: int = 0
    users: frozenset[str | None] = frozenset()


@dataclass(slots=True)
class Tally:
    """All that a replay adds up. Every number is in `counts`, so that a loop's round can be multiplied."""

    counts: Counter[Hashable] = field(default_factory=Counter)
    # The first fault of each key in `counts`.
    faults: dict[Hashable, Fault] = field(default_factory=dict)
    doubts: dict[Doubt, dict[Hashable, Use]] = field(default_factory=dict)
    # Whether the bytes that it counted are all that the runtime copied.
    is_exact: bool = True

    def add(self, fault: Fault, key: Hashable = None) -> None:
        """Counts a fault with those of its site or, if there is a `key`, with those of that key."""
        key = (fault.kind, key or fault.use.site)
        self.counts[key] += 1
        self.faults.setdefault(key, fault)

    def doubt(self, doubt: Doubt, use: Use) -> None:
        self.doubts.setdefault(doubt, {}).setdefault(use.site, use)
