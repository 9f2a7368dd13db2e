"""A process's calls, cut down to what a replay reads. Calls that are alike in that are one object."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from operator import attrgetter

from kabi.abi.openmp.map_entries import Entry, entries_of, is_plain_value
from kabi.checks.running.ranges import Ranges, Span
from kabi.model.launch import Arg, Launch
from kabi.model.run import DataCall, MemoryCall, Run

Call = Launch | DataCall | MemoryCall
# A range's start and size.
_Place = tuple[int, int]
Hashes = dict[_Place, int | None]
# Up to this size a range is a scalar or nearly so, and sending it again is no finding.
LARGEST_SCALAR = 64
_NOWAIT = 0x1
_ARG_FACTS = attrgetter("map_type", "base", "ptr", "size", "name", "mapper", "added", "added_at_end")


@dataclass(slots=True, eq=False)
class Step:
    """The first of some calls that a replay cannot tell apart. Entries are None if the trace lacks a fact of theirs."""

    call: Call
    entries: tuple[Entry, ...] | None = ()
    entries_at_end: tuple[Entry, ...] | None = ()
    before: Hashes = field(default_factory=dict)
    after: Hashes = field(default_factory=dict)
    # False where the trace lacks some of the launches around it.
    is_in_whole_part: bool = True

    @property
    def is_nowait(self) -> bool:
        if isinstance(self.call, Launch):
            return bool((self.call.flags or 0) & _NOWAIT)
        return isinstance(self.call, DataCall) and bool(self.call.nowait)

    def spans(self) -> Iterator[Span]:
        """The addresses that it names or hashes."""
        yield from (span_of(entry) for entry in self.entries or () if entry.start)
        yield from ((start, start + size) for start, size in self.before)


def span_of(entry: Entry) -> Span:
    return entry.start, entry.start + max(entry.size, 1)


class Steps:
    """Makes the steps of one run. A loop's calls differ in plain values and in hashes that no rule compares."""

    def __init__(self, run: Run) -> None:
        self._whole = range(run.cut.whole_from, run.cut.whole_until) if run.cut else None
        lasting = Ranges(_lasting_spans(run))
        # A range's one tuple for all its hashes, and whether it stays mapped between calls.
        self._place = cache(lambda start, size: ((start, size), lasting.meets(start, size)))
        calls: list[Launch | DataCall] = [*run.launches, *run.data_calls]
        all_contents = chain.from_iterable(filter(None, map(attrgetter("contents"), calls)))
        self._times_seen = Counter(map(attrgetter("before"), all_contents))
        self._lists_by_identity: dict[int, _List] = {}
        self._lists: dict[Hashable, _List] = {}
        self._hashes_by_identity: dict[int, tuple[_Hash, ...]] = {}
        self._steps: dict[Hashable, Step] = {}

    def of(self, calls: Sequence[Call]) -> list[Step]:
        """One step for each of a process's calls."""
        self._steps = {}
        by_identity: dict[Hashable, Step] = {}
        whole = self._whole
        steps = []
        for call in calls:
            is_whole = whole is None or call.sequence in whole
            if isinstance(call, Launch):
                facts: Hashable = (call.kernel, call.device, call.ran_on, call.flags, is_whole)
            elif isinstance(call, DataCall):
                facts = (call.call, call.where, call.device, call.returned, call.nowait, is_whole)
            else:
                facts = (call.call, call.device, call.ptr, call.size)
                steps.append(self._steps.setdefault(facts, Step(call)))
                continue
            key = (id(call.args), id(call.contents), facts)
            step = by_identity.get(key)
            if step is None:
                step = by_identity[key] = self._step(call, facts, is_whole=is_whole)
            steps.append(step)
        return steps

    def _step(self, call: Launch | DataCall, facts: Hashable, *, is_whole: bool) -> Step:
        listed = self._lists_by_identity.get(id(call.args)) or self._list(call.args)
        hashes = self._hashes_by_identity.get(id(call.contents))
        if hashes is None:
            hashes = self._hashes_by_identity[id(call.contents)] = self._telling_hashes(call)
        key = (listed, hashes, facts)
        step = self._steps.get(key)
        if step is None:
            step = self._steps[key] = Step(call, listed.entries, listed.entries_at_end, {}, {}, is_whole)
            for place, before, after in hashes:
                step.before[place] = before
                # A nowait copy may still be under way when its call returns.
                if after is not None and not step.is_nowait:
                    step.after[place] = after
        return step

    def _list(self, args: Sequence[Arg] | None) -> "_List":
        key = None
        if args is not None:
            key = tuple([arg.map_type if is_plain_value(arg.map_type or 0) else _ARG_FACTS(arg) for arg in args])
        listed = self._lists.get(key)
        if listed is None:
            listed = self._lists[key] = _List(entries_of(args), entries_of(args, at_end=True))
        self._lists_by_identity[id(args)] = listed
        return listed

    def _telling_hashes(self, call: Launch | DataCall) -> "tuple[_Hash, ...]":
        """The hashes of ranges that stay mapped between calls, and those that may show a repeated copy."""
        hashes: list[_Hash] = []
        for each in call.contents or ():
            place, is_lasting = self._place(each.ptr, each.size)
            if is_lasting or (each.size > LARGEST_SCALAR and each.before and self._times_seen[each.before] > 1):
                hashes.append((place, each.before, each.after))
        return tuple(hashes)


_Hash = tuple[_Place, int | None, int | None]


@dataclass(slots=True, eq=False)
class _List:
    entries: tuple[Entry, ...] | None
    entries_at_end: tuple[Entry, ...] | None


def _lasting_spans(run: Run) -> Iterator[Span]:
    """What can be mapped while no launch is running."""
    lists = {id(call.args): call.args for call in run.data_calls if call.call == "begin"}
    for args in lists.values():
        yield from map(span_of, entries_of(args) or ())
    for process in run.processes:
        yield from ((each.ptr, each.ptr + each.size) for each in process.globals)
    for call in run.memory_calls:
        if call.call == "associate":
            yield call.ptr, call.ptr + (call.size or 0)
