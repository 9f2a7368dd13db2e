"""One device of one process in a replay: its table, what is known of each mapping's contents, and the rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from kabi.abi.openmp import bits
from kabi.abi.openmp.map_entries import Entry
from kabi.abi.openmp.mapping_table import POINTER_SIZE, Copy, Effects, Table
from kabi.abi.openmp.mappings import Mapping
from kabi.checks.running.faults import Fault, Tally, Use
from kabi.checks.running.races import Races
from kabi.checks.running.steps import LARGEST_SCALAR, Hashes, Step
from kabi.model.launch import Launch
from kabi.model.run import MemoryCall

_FROM_ELEMENT_ZERO = re.compile(r"\[0?:[^\[]*\]$")
_COMPUTED_LENGTH = re.compile(r":(?!0\])[^\[]*\]$")
_NO_LOOKUP = bits.LITERAL | bits.PRIVATE | bits.FB_NULLIFY


@dataclass(slots=True)
class Notes:
    """What a replay knows of one mapping."""

    # None for a global or an association.
    origin: Use | None = None
    is_inherited: bool = False
    # The hashes that the host's range, and parts of it, had at its last copy.
    copied: Hashes = field(default_factory=dict)
    # Whether the program has asked for its device address, and can now copy it unseen.
    is_exposed: bool = False
    users: frozenset[str | None] = frozenset()


@dataclass(slots=True)
class Device:
    """Two of these are equal if every later call would be judged alike on both."""

    table: Table
    races: Races = field(compare=False)
    tally: Tally = field(compare=False)
    # These four go by a mapping's start.
    notes: dict[int, Notes] = field(default_factory=dict)
    # The entry of the last launch that asked for the mapping back, and did not get it.
    unfetched: dict[int, Use] = field(default_factory=dict)
    # A kernel can reach these through a pointer, with no entry of their own.
    pointees: set[int] = field(default_factory=set)
    # Those in an open use_device_ptr or use_device_addr region.
    lent: set[int] = field(default_factory=set)
    # The size of each block from omp_target_alloc, by its address. An indirect function is as good as an empty one.
    allocated: dict[int, int] = field(default_factory=dict)
    last_sent: Hashes = field(default_factory=dict)

    def copy(self) -> "Device":
        notes = {start: replace(each, copied=dict(each.copied)) for start, each in self.notes.items()}
        return replace(
            self,
            table=self.table.copy(),
            notes=notes,
            unfetched=dict(self.unfetched),
            pointees=set(self.pointees),
            lent=set(self.lent),
            allocated=dict(self.allocated),
            last_sent=dict(self.last_sent),
        )

    def inherited(self, races: Races) -> "Device":
        """The device as a forked child finds it. What the parent left undone is not the child's fault."""
        child = replace(self.copy(), races=races, unfetched={}, last_sent={})
        for notes in child.notes.values():
            notes.is_inherited = True
        return child

    def associate(self, start: int, size: int) -> None:
        self.table.associate(start, size)
        self.notes.setdefault(start, Notes())

    def memory_call(self, call: MemoryCall) -> None:
        if call.call == "alloc":
            self.allocated[call.ptr] = call.size or 0
        elif call.call == "free":
            self.allocated.pop(call.ptr, None)
        elif call.call == "associate":
            self.associate(call.ptr, call.size or 0)
        elif call.call == "disassociate":
            self.table.disassociate(call.ptr)
            self._forget(call.ptr)
        else:
            self._copied_by_hand(call.ptr)

    def begin(self, step: Step, entries: tuple[Entry, ...]) -> Effects:
        effects = self.table.begin(entries)
        for start, entry in effects.made.items():
            self.notes[start] = Notes(Use(step, entry))
        for mapping in effects.pointees:
            self.pointees.add(mapping.start)
        for entry, mapping in effects.found:
            if entry.map_type & bits.RETURN_PARAM:
                self.notes[mapping.start].is_exposed = True
                self.lent.add(mapping.start)
        self._note_copies(step, effects)
        return effects

    def update(self, step: Step, entries: tuple[Entry, ...]) -> None:
        self._note_copies(step, self.table.update(entries))

    def end(self, step: Step, entries: tuple[Entry, ...]) -> None:
        effects = self.table.end(entries)
        is_launch = isinstance(step.call, Launch)
        for entry, mapping in effects.found:
            if entry.map_type & bits.RETURN_PARAM:
                self.lent.discard(mapping.start)
            if is_launch and entry.map_type & bits.FROM and entry.size and not entry.is_implied:
                self.unfetched[mapping.start] = Use(step, entry)
        self._note_copies(step, effects)
        for mapping in effects.removed:
            self._judge_removal(mapping)
            self._forget(mapping.start)

    def run_kernel(self, step: Step, kernel: str | None, begun: Effects) -> None:
        """Judges what a launch's kernel is given, once its entries are mapped."""
        if self.unfetched:
            for start in self.unfetched.keys() & self.pointees:
                del self.unfetched[start]
        for entry, mapping in [*begun.found, *self._reached(step, begun)]:
            notes = self.notes[mapping.start]
            self.unfetched.pop(mapping.start, None)
            if kernel not in notes.users:
                notes.users |= {kernel}
            if notes.copied and (entry.map_type & bits.TO or not entry.size):
                self._judge_contents(step, entry, mapping, notes)
        for entry in step.entries or ():
            if not entry.size and entry.map_type & bits.TARGET_PARAM and not entry.map_type & _NO_LOOKUP:
                self._judge_pointer(step, entry)

    def judge_leaks(self) -> None:
        for start, mapping in self.table.mappings.by_start.items():
            notes = self.notes[start]
            left = mapping.dynamic + mapping.hold - mapping.stuck
            if notes.origin is None or notes.is_inherited or left <= 0:
                continue
            if self.races.hides_count(start, mapping.size):
                self.tally.doubt("race", notes.origin)
            else:
                self.tally.add(Fault("leak", notes.origin, mapping.size, left=left, users=notes.users))

    def _reached(self, step: Step, begun: Effects) -> Iterator[tuple[Entry, Mapping]]:
        """The other mappings, behind a member that the kernel names, as in this->p, or a lambda's captured pointer."""
        pointers = [entry for entry in step.entries or () if entry.map_type & bits.LITERAL]
        for entry, holder in begun.found:
            if entry.is_member and entry.size == POINTER_SIZE and entry.start in holder.attached:
                start, _ = holder.attached[entry.start]
                pointers.append(entry._replace(start=start))
        named = {mapping.start for _, mapping in begun.found} if pointers else ()
        for entry in pointers:
            pointee = self.table.mappings.meeting(entry.start, 0)
            if pointee and pointee.start not in named:
                yield entry._replace(size=0), pointee

    def _note_copies(self, step: Step, effects: Effects) -> None:
        self.tally.is_exact &= effects.is_exact
        for copy in effects.to_device:
            self.tally.counts["to_device"] += copy.size
            if copy.mapping:
                self._note_hashes(copy, copy.mapping, step.before)
            if copy.size > LARGEST_SCALAR and not copy.is_pointer:
                self._judge_repeat(step, copy.entry)
        for copy in effects.from_device:
            self.tally.counts["from_device"] += copy.size
            self._forget_if_overwritten(step, copy.entry)
            if copy.mapping:
                self._note_hashes(copy, copy.mapping, step.after)
                self.unfetched.pop(copy.mapping.start, None)
        if not step.is_in_whole_part:
            # A launch that the trace lacks may have copied or used any of them.
            for start in [*effects.made, *(mapping.start for _, mapping in effects.found)]:
                self.notes[start].copied = {}
            self.unfetched.clear()
            self.last_sent.clear()

    def _note_hashes(self, copy: Copy, mapping: Mapping, hashes: Hashes) -> None:
        """After a copy of any part, the program is taken to have sent all that it meant to."""
        places = ((mapping.start, mapping.end - mapping.start), (copy.entry.start, copy.entry.size))
        self.notes[mapping.start].copied = {place: hashes[place] for place in places if hashes.get(place) is not None}

    def _forget_if_overwritten(self, step: Step, entry: Entry) -> None:
        """Other bytes came back than were sent, so to send the same again resets the device's copy."""
        place = (entry.start, entry.size)
        if step.after.get(place) not in (None, self.last_sent.get(place)):
            self.last_sent.pop(place, None)

    def _judge_repeat(self, step: Step, entry: Entry) -> None:
        place = (entry.start, entry.size)
        contents = step.before.get(place)
        if contents is None:
            self.last_sent.pop(place, None)
        elif self.last_sent.get(place) != contents:
            self.last_sent[place] = contents
        elif self.races.hides_copies(*place):
            self.tally.doubt("race", Use(step, entry))
        else:
            self.tally.add(Fault("repeat", Use(step, entry), entry.size), key=(step.call.pid, step.call.device, place))

    def _judge_contents(self, step: Step, entry: Entry, mapping: Mapping, notes: Notes) -> None:
        """Compares the host's bytes with those of the last copy: all of the mapping's, or the part that is named."""
        whole = (mapping.start, mapping.end - mapping.start)
        is_part = bool(entry.size) and mapping.holds(entry.start, entry.size)
        place = (entry.start, entry.size) if is_part else whole
        now = step.before.get(place)
        then = notes.copied.get(place)
        if now is None or now == then or notes.is_exposed:
            return
        if self.races.hides_copies(*whole):
            self.tally.doubt("race", Use(step, entry))
        elif step.is_nowait and place == whole and len(notes.copied) > 1:
            # In a pipeline, the host fills the next part while the kernel works on the one that was sent.
            self.tally.doubt("part", Use(step, entry))
        elif then is not None:
            self.tally.add(Fault("stale-in", Use(step, entry), place[1], notes.origin))
        elif notes.copied.get(whole) is not None and step.before.get(whole) is not None:
            if notes.copied[whole] == step.before[whole]:
                notes.copied[place] = now
            else:
                self.tally.doubt("part", Use(step, entry))

    def _judge_removal(self, mapping: Mapping) -> None:
        use = self.unfetched.get(mapping.start)
        notes = self.notes[mapping.start]
        if use is None or notes.is_exposed:
            return
        if self.races.hides_copies(mapping.start, mapping.size):
            self.tally.doubt("race", use)
        else:
            self.tally.add(Fault("stale-out", use, use.entry.size, notes.origin))

    def _judge_pointer(self, step: Step, entry: Entry) -> None:
        if not entry.start or self.table.unified_memory or self.table.mappings.meeting(entry.start, 0):
            return
        # A section that happens to be empty, such as a[0:n], has no element to use.
        if self._is_allocated(entry.start) or _COMPUTED_LENGTH.search(entry.name or ""):
            return
        # No clause can name a variable of the compiler's own, such as .task_red. of in_reduction.
        if (entry.name or "").startswith("."):
            return
        use = Use(step, entry)
        if self.races.hides_presence(entry.start):
            self.tally.doubt("race", use)
        elif self.lent or self._may_be_a_base(entry.start):
            self.tally.doubt("device-pointer", use)
        else:
            self.tally.add(Fault("unmapped", use))

    def _may_be_a_base(self, pointer: int) -> bool:
        """Whether the next mapping is a section, such as s.p[10:50], of a pointer whose value the trace lacks."""
        mapping = self.table.mappings.above(pointer)
        if mapping is None or mapping.base is not None:
            return False
        origin = self.notes[mapping.start].origin
        return not (origin and _FROM_ELEMENT_ZERO.search(origin.entry.name or ""))

    def _is_allocated(self, pointer: int) -> bool:
        if pointer in self.allocated:
            return True
        return any(start <= pointer <= start + size for start, size in self.allocated.items())

    def _copied_by_hand(self, device_address: int) -> None:
        """omp_target_memcpy gives a device address, so it may have been that of any mapping or association."""
        is_own_memory = self._is_allocated(device_address)
        for start, notes in self.notes.items():
            if notes.origin is None or not is_own_memory:
                notes.copied = {}
                self.unfetched.pop(start, None)

    def _forget(self, start: int) -> None:
        self.notes.pop(start, None)
        self.unfetched.pop(start, None)
        self.pointees.discard(start)
        self.lent.discard(start)
