"""What libomptarget does with a call's entries on one device: what it maps, counts, copies and refuses.

A launch is a begin and an end of one list. `selftest mapping` holds all of this to real runtimes.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from kabi.abi.openmp import bits
from kabi.abi.openmp.map_entries import Entry
from kabi.abi.openmp.mappings import FOREVER, Mapping, Mappings

POINTER_SIZE = 8
# The releases that the table was run against.
RELEASES = (16, 18, 19, 21, 22, 23)
# From here on, a begin copies nothing over an attached pointer.
_SPARES_POINTERS_FROM = 21
# From here on, an entry also copies if another entry of its call made or ended the mapping.
_WHOLE_CALL_FROM = 23
# Before this, the first entry that a mapper adds changes no count, and so stays mapped for ever.
_MAPPERS_COUNT_FROM = 23
# Smaller firstprivate data travels in one buffer, with padding.
_LARGEST_PACKED = 1024
_NOT_MAPPED = bits.LITERAL | bits.PRIVATE


class Copy(NamedTuple):
    """Bytes that travel for an entry. They are the entry's own, unless they are a pointer in the mapping."""

    entry: Entry
    # None for firstprivate data.
    mapping: Mapping | None
    size: int
    is_pointer: bool = False


@dataclass(slots=True)
class Effects:
    """What one begin, end or update did."""

    # Each entry that has a mapping, new or not.
    found: list[tuple[Entry, Mapping]] = field(default_factory=list)
    # By the start of each new mapping, the entry that made it.
    made: dict[int, Entry] = field(default_factory=dict)
    removed: list[Mapping] = field(default_factory=list)
    to_device: list[Copy] = field(default_factory=list)
    from_device: list[Copy] = field(default_factory=list)
    # Each mapping that an attached pointer leads to.
    pointees: list[Mapping] = field(default_factory=list)
    # False if the copies' sizes depend on something that the entries do not say.
    is_exact: bool = True


class Abort(Exception):
    """The runtime ends the program: the entry overlaps `mapping` in part, or must be present and has none."""

    def __init__(self, entry: Entry, mapping: Mapping | None) -> None:
        super().__init__(entry, mapping)
        self.entry = entry
        self.mapping = mapping


@dataclass(slots=True)
class Table:
    """The mappings of one device in one process."""

    release: int
    unified_memory: bool = False
    mappings: Mappings = field(default_factory=Mappings)

    def copy(self) -> "Table":
        return replace(self, mappings=self.mappings.copy())

    def associate(self, start: int, size: int) -> None:
        """Maps a range for good, as `declare target` and omp_target_associate_ptr do."""
        if start not in self.mappings.by_start:
            self.mappings.add(Mapping(start, start + size, start, dynamic=FOREVER))

    def disassociate(self, start: int) -> None:
        if mapping := self.mappings.by_start.get(start):
            self.mappings.remove(mapping)

    def begin(self, entries: Sequence[Entry]) -> Effects:
        """Maps the entries, first to last, and then attaches pointers."""
        effects = Effects()
        later = []
        for entry in entries:
            if entry.map_type & (_NOT_MAPPED | bits.ATTACH):
                later.append(entry)
            else:
                self._begin(entry, effects)
        for entry in later:
            if not entry.map_type & _NOT_MAPPED:
                self._attach_if_due(entry, effects)
        if later:
            _send_private(later, effects)
        return effects

    def end(self, entries: Sequence[Entry]) -> Effects:
        """Releases the entries, last to first. A mapping goes only when all of them are done."""
        effects = Effects()
        waiting = []
        for entry in reversed(entries):
            if entry.map_type & (_NOT_MAPPED | bits.ATTACH):
                continue
            mapping = self._existing(entry, may_overlap=bool(entry.map_type & bits.IMPLICIT))
            if mapping is None:
                continue
            effects.found.append((entry, mapping))
            is_last = _release(entry, mapping, is_exempt=self._is_exempt(entry))
            if not entry.map_type & bits.FROM or not entry.size:
                continue
            if is_last or entry.map_type & bits.ALWAYS:
                effects.from_device.append(Copy(entry, mapping, entry.size))
            else:
                waiting.append((entry, mapping))
        for _, mapping in effects.found:
            if not mapping.dynamic and not mapping.hold and mapping.start in self.mappings.by_start:
                self.mappings.remove(mapping)
                effects.removed.append(mapping)
        if self.release >= _WHOLE_CALL_FROM:
            for entry, mapping in waiting:
                if mapping.start not in self.mappings.by_start:
                    effects.from_device.append(Copy(entry, mapping, entry.size))
            effects.from_device = _without_repeats(effects.from_device)
        return effects

    def update(self, entries: Sequence[Entry]) -> Effects:
        """Copies each entry that lies inside a mapping, and ignores the others."""
        effects = Effects()
        for entry in entries:
            if entry.map_type & _NOT_MAPPED:
                continue
            is_strided = bool(entry.map_type & bits.NON_CONTIG)
            if is_strided:
                # Its start and size describe the strides. Only its base is an address in the array.
                effects.is_exact = False
                mapping = self.mappings.meeting(entry.base, 0)
            else:
                mapping = self._existing(entry, may_overlap=False)
            if mapping is None:
                continue
            effects.found.append((entry, mapping))
            copy = Copy(entry, mapping, 0 if is_strided else entry.size)
            if entry.map_type & bits.FROM:
                effects.from_device.append(copy)
            if entry.map_type & bits.TO:
                effects.to_device.append(copy)
                if mapping.attached:
                    size = sum(size for _, size in mapping.attached.values())
                    effects.to_device.append(Copy(entry, mapping, size, is_pointer=True))
        return effects

    def _existing(self, entry: Entry, *, may_overlap: bool) -> Mapping | None:
        mapping = self.mappings.meeting(entry.start, entry.size)
        if mapping and (may_overlap or mapping.holds(entry.start, entry.size)):
            return mapping
        if entry.map_type & bits.PRESENT and not self.unified_memory:
            raise Abort(entry, mapping)
        return None

    def _is_exempt(self, entry: Entry) -> bool:
        return entry.opens_mapper and self.release < _MAPPERS_COUNT_FROM

    def _begin(self, entry: Entry, effects: Effects) -> None:
        is_exempt = self._is_exempt(entry)
        counts = not entry.is_member and not is_exempt
        holder = None
        if entry.map_type & bits.PTR_AND_OBJ:
            holder = self._enter_pointer(entry, effects, counts=counts)
            counts = not is_exempt
        mapping, state = self._enter(entry, effects, counts=counts)
        if mapping is None:
            return
        effects.found.append((entry, mapping))
        if state == "made" and is_exempt:
            mapping.stuck += 1
        if entry.map_type & bits.TO and entry.size and self._copies_in(entry, mapping, effects, is_new=state != "old"):
            effects.to_device.append(Copy(entry, mapping, entry.size))
        if holder:
            _attach(entry, holder, mapping, POINTER_SIZE, effects)

    def _enter_pointer(self, entry: Entry, effects: Effects, *, counts: bool) -> Mapping | None:
        """Maps the pointer of a PTR_AND_OBJ entry. An end releases only the pointee."""
        pointer = entry._replace(map_type=entry.map_type & ~bits.PTR_AND_OBJ, start=entry.base, size=POINTER_SIZE)
        holder, state = self._enter(pointer, effects, counts=counts)
        if holder and (counts or state == "made"):
            holder.stuck += 1
        return holder

    def _enter(
        self, entry: Entry, effects: Effects, *, counts: bool
    ) -> tuple[Mapping | None, Literal["made", "new", "old"]]:
        """Finds or makes an entry's mapping. To a member, one whose count is 1 is new."""
        mapping = self.mappings.meeting(entry.start, entry.size)
        if mapping:
            if not entry.map_type & bits.IMPLICIT and not mapping.holds(entry.start, entry.size):
                raise Abort(entry, mapping)
            if not counts:
                return mapping, "new" if mapping.dynamic + mapping.hold == 1 else "old"
            _count(entry, mapping)
            return mapping, "old"
        if self.unified_memory and not entry.map_type & bits.CLOSE:
            return None, "old"
        if entry.map_type & bits.PRESENT:
            raise Abort(entry, None)
        if entry.size <= 0:
            return None, "old"
        base = None if entry.map_type & bits.PTR_AND_OBJ else entry.base
        mapping = Mapping(entry.start, entry.start + entry.size, base)
        _count(entry, mapping)
        self.mappings.add(mapping)
        effects.made[mapping.start] = entry
        return mapping, "made"

    def _copies_in(self, entry: Entry, mapping: Mapping, effects: Effects, *, is_new: bool) -> bool:
        is_due = is_new or entry.map_type & bits.ALWAYS
        if not is_due and not (self.release >= _WHOLE_CALL_FROM and mapping.start in effects.made):
            return False
        return self.release < _SPARES_POINTERS_FROM or not mapping.has_pointer_in(entry.start, entry.size)

    def _attach_if_due(self, entry: Entry, effects: Effects) -> None:
        """An ATTACH entry has the pointer's address as its base, the pointee as its start, and the pointer's size."""
        holder = self.mappings.meeting(entry.base, entry.size)
        if holder is None or not holder.holds(entry.base, entry.size):
            return
        pointee = self.mappings.meeting(entry.start, 0)
        if pointee and (entry.map_type & bits.ALWAYS or holder.start in effects.made or pointee.start in effects.made):
            _attach(entry, holder, pointee, entry.size, effects)


def _without_repeats(copies: Sequence[Copy]) -> list[Copy]:
    """Leaves out each copy that lies inside an earlier one."""
    kept = []
    # Their spans in order, none of them inside another.
    spans: list[tuple[int, int]] = []
    for copy in copies:
        start = copy.entry.start
        end = start + copy.size
        index = bisect_right(spans, (start, FOREVER))
        if index and end <= spans[index - 1][1]:
            continue
        while index < len(spans) and spans[index][1] <= end:
            del spans[index]
        spans.insert(index, (start, end))
        kept.append(copy)
    return kept


def _count(entry: Entry, mapping: Mapping) -> None:
    if entry.map_type & bits.OMPX_HOLD:
        mapping.hold += 1
    elif mapping.dynamic != FOREVER:
        mapping.dynamic += 1


def _release(entry: Entry, mapping: Mapping, *, is_exempt: bool) -> bool:
    """Lowers the count, if this entry does. Returns whether it is the last user, or a member of the last."""
    is_held = bool(entry.map_type & bits.OMPX_HOLD)
    count, other = (mapping.hold, mapping.dynamic) if is_held else (mapping.dynamic, mapping.hold)
    if count == FOREVER:
        return False
    if entry.map_type & bits.DELETE:
        count = 1
    is_last = count == 1 and not other
    has_own_count = not entry.is_member or entry.map_type & bits.PTR_AND_OBJ
    if count and has_own_count and not is_exempt:
        count -= 1
    if is_held:
        mapping.hold = count
    else:
        mapping.dynamic = count
    return is_last


def _attach(entry: Entry, holder: Mapping, pointee: Mapping, size: int, effects: Effects) -> None:
    """Points the device's copy of a pointer at its pointee. One that has that value already is not sent again."""
    effects.pointees.append(pointee)
    before = holder.attached.get(entry.base)
    holder.attached[entry.base] = (pointee.start, size)
    if before is None:
        effects.to_device.append(Copy(entry, holder, size, is_pointer=True))
        return
    # Whether the value is the same depends on where the device's allocator put the pointee.
    effects.is_exact = False
    effects.to_device.append(Copy(entry, holder, 0, is_pointer=True))


def _send_private(entries: Sequence[Entry], effects: Effects) -> None:
    """Adds what a launch copies beside its mappings: firstprivate data, and the pointers in a lambda."""
    packed = 0
    for entry in entries:
        if entry.map_type & bits.LITERAL:
            effects.is_exact = False
        elif entry.map_type & bits.PRIVATE and entry.map_type & (bits.TO | bits.ATTACH):
            effects.to_device.append(Copy(entry, None, entry.size))
            packed += entry.size <= _LARGEST_PACKED
    if packed > 1:
        effects.is_exact = False
