"""The host ranges that are on one device, and how the runtime finds them."""

from bisect import bisect_right, insort
from dataclasses import dataclass, field, replace

# The count of a `declare target` variable or an association. No run can use it up.
FOREVER = 1 << 62


@dataclass(slots=True)
class Mapping:
    """A host range with a copy on the device, which goes once both counts are 0."""

    start: int
    end: int
    # The pointer of which it is a section. None where the call gave only the address of that pointer.
    base: int | None
    dynamic: int = 0
    hold: int = 0
    # How much of the count the runtime added by itself, and no end takes away.
    stuck: int = 0
    # By the address of each attached pointer in it: the pointee, and the pointer's size.
    attached: dict[int, tuple[int, int]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def is_permanent(self) -> bool:
        return self.dynamic == FOREVER

    def holds(self, start: int, size: int) -> bool:
        """Whether a range that meets the mapping lies all inside it."""
        return not size or (self.start <= start and start + size <= self.end)

    def has_pointer_in(self, start: int, size: int) -> bool:
        """Whether a range has an attached pointer. An array of structs has thousands, and asks for each struct."""
        addresses = range(start, start + size)
        if size < len(self.attached):
            return not self.attached.keys().isdisjoint(addresses)
        return any(address in addresses for address in self.attached)


@dataclass(slots=True)
class Mappings:
    """Mappings that do not overlap, by their starts."""

    by_start: dict[int, Mapping] = field(default_factory=dict)
    _starts: list[int] = field(default_factory=list)

    def add(self, mapping: Mapping) -> None:
        insort(self._starts, mapping.start)
        self.by_start[mapping.start] = mapping

    def remove(self, mapping: Mapping) -> None:
        del self._starts[bisect_right(self._starts, mapping.start) - 1]
        del self.by_start[mapping.start]

    def meeting(self, start: int, size: int) -> Mapping | None:
        """The first mapping that a range overlaps. A size of 0 is a pointer, which is also found from a base on."""
        if exact := self.by_start.get(start):
            return exact
        index = bisect_right(self._starts, start)
        if index:
            below = self.by_start[self._starts[index - 1]]
            if start < below.end:
                return below
        if index == len(self._starts):
            return None
        above = self.by_start[self._starts[index]]
        if size:
            return above if start + size > above.start else None
        return above if above.base is not None and start >= above.base else None

    def above(self, address: int) -> Mapping | None:
        """The first mapping that starts after an address."""
        index = bisect_right(self._starts, address)
        return self.by_start[self._starts[index]] if index < len(self._starts) else None

    def copy(self) -> "Mappings":
        copies = {start: replace(each, attached=dict(each.attached)) for start, each in self.by_start.items()}
        return Mappings(copies, list(self._starts))
