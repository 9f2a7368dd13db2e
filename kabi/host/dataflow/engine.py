"""A forward dataflow over one function: paths are followed apart, and keep what they agree on where they meet."""

import heapq
from collections.abc import Collection
from dataclasses import dataclass
from typing import Generic, NamedTuple

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import DERIVED, Value
from kabi.host.dataflow.code import Call, Caller, Choice, Code, Jump, Return, stop_choosing
from kabi.host.dataflow.library import Library
from kabi.host.dataflow.observer import Fact, Observer
from kabi.host.dataflow.state import State

# Paths through overlapping instructions meet at no label, so each runs the rest again. Compilers write next to none.
_MOST_OVERLAPS = 20
_INLINE_DEPTH = 4
_NO_LANDMARK = 0

# An address where paths meet, and the landmark of those paths.
_Meeting = tuple[int, int]


class Site(NamedTuple):
    """An observed call, and what the observer says it is about."""

    address: int
    subject: int | None = None


@dataclass
class Observed(Generic[Fact]):
    # None for a call whose arguments are not known.
    facts: dict[Site, Fact | None]
    # False if the steps ran out before every path was followed.
    is_complete: bool


class Dataflow(Generic[Fact]):
    """One run over one function, of at most `steps` instructions.

    `fragments` are functions that hold only the end of a call sequence, which the compiler moved out of its place.
    An observed call inside one counts as made where the fragment is called.
    """

    def __init__(
        self,
        code: Code,
        observer: Observer[Fact],
        library: Library,
        caller: Caller,
        fragments: Collection[int],
        steps: int,
    ) -> None:
        self.steps_left = steps
        self._code = code
        self._observer = observer
        self._library = library
        self._caller = caller
        self._fragments = fragments
        self._facts: dict[Site, Fact | None] = {}
        self._states: dict[_Meeting, State] = {}
        # A heap, so that the lowest address goes first, and most paths into a label arrive before it is left.
        self._queue: list[_Meeting] = []
        self._queued: set[_Meeting] = set()
        self._labels: set[int] = set()
        self._visited: set[int] = set()
        # For each instruction, the one that last fell through to it.
        self._previous: dict[int, int] = {}
        self._overlaps = 0
        self._lost_a_jump = False

    def run(self, entry: State) -> Observed[Fact]:
        """Follows the function from a state at its start. Every site of the caller is in the result."""
        entry.unoptimised = self._code.is_unoptimised(self._caller)
        self._solve(self._caller.bounds.start, entry)
        self._solve_unreached_blocks(entry.largest_copy)
        is_complete = self.steps_left > 0
        if not is_complete:
            # Paths that were not followed could contradict anything but the subject.
            self._facts = dict.fromkeys(self._facts)
        for address in self._caller.sites - self._visited:
            self._facts[Site(address)] = None
        return Observed(self._facts, is_complete)

    def _solve_unreached_blocks(self, largest_copy: int) -> None:
        """Starts afresh at blocks that no known path reaches, for as long as one may lead to an observed call."""
        for start in self._code.block_starts(self._caller):
            has_seen_all = self._caller.sites <= self._visited and not self._lost_a_jump
            if has_seen_all or self.steps_left <= 0:
                return
            if start not in self._visited:
                state = self._code.enter(start)
                state.largest_copy = largest_copy
                self._solve(start, state)

    def _solve(self, start: int, entry: State) -> None:
        """Follows every path from an address, until no label's state changes."""
        self._reach(start, entry)
        while self._queue and self.steps_left > 0:
            meeting = heapq.heappop(self._queue)
            self._queued.remove(meeting)
            label, _ = meeting
            paths = [(label, self._states[meeting].copy())]
            while paths:
                pc, state = paths.pop()
                paths += self._follow(pc, state)

    def _reach(self, pc: int, state: State) -> None:
        """Merges a path into a label, and queues the label if that told anything new."""
        meeting = (pc, state.landmark or _NO_LANDMARK)
        self._labels.add(pc)
        if meeting not in self._states:
            self._states[meeting] = state.copy()
            self._states[meeting].notes.clear()
        elif not self._code.join(pc, self._states[meeting], state):
            return
        if meeting not in self._queued:
            self._queued.add(meeting)
            heapq.heappush(self._queue, meeting)

    def _follow(self, pc: int, state: State) -> list[tuple[int, State]]:
        """Runs until the path ends or meets another. Returns the paths that a conditional move splits it into."""
        while self.steps_left > 0:
            self.steps_left -= 1
            self._visited.add(pc)
            flow = self._code.step(pc, state)
            if isinstance(flow, Choice):
                return [(pc, outcome) for outcome in flow.states]
            following = flow if isinstance(flow, int) else self._transfer(pc, flow, state)
            if following is None or following == self._caller.bounds.stop:
                break
            if following in self._labels:
                self._reach(following, state)
                break
            if self._previous.get(following, pc) != pc:
                self._count_overlap()
            self._previous[following] = pc
            pc = following
        return []

    def _count_overlap(self) -> None:
        self._overlaps += 1
        if self._overlaps > _MOST_OVERLAPS:
            self.steps_left = 0

    def _transfer(self, pc: int, flow: Jump | Call | Return, state: State) -> int | None:
        """Applies a jump, call or return. Returns where this path goes on, if it does."""
        if isinstance(flow, Return):
            return None
        if isinstance(flow, Jump):
            for target, arriving in flow.targets:
                self._reach(target, arriving)
            return flow.next
        if flow.target is None and flow.next is None:
            self._lost_a_jump = True
        returns = self._call(pc, flow, state, site=pc, depth=0)
        if flow.landing_pad is not None:
            self._reach(flow.landing_pad, state)
        return flow.next if returns else None

    def _call(self, pc: int, call: Call, state: State, site: int | None, depth: int) -> bool:
        """Applies a call, and says whether it returns. A fact is recorded under `site`, if there is one."""
        if call.target is not None:
            name = self._code.callee_name(call.target)
            name = self._observer.name_by_arguments(call, name) or name
            if name is not None:
                if name in self._observer.calls:
                    self._observe(name, call, state, site)
                self._return_from_unseen(pc, state, self._library.apply(name, call, state))
                return name not in self._library.no_return
            if depth < _INLINE_DEPTH and self._code.is_straight(call.target):
                # Any callee but a fragment is analysed by itself, and gives its facts there.
                inner_site = site if call.target in self._fragments else None
                self._code.descend(state, call)
                returns = self._run_through(call.target, state, inner_site, depth)
                self._code.returned(pc, state, None, entered=True)
                return returns
        state.age()
        self._return_from_unseen(pc, state, None)
        return True

    def _return_from_unseen(self, pc: int, state: State, result: Value | None) -> None:
        """Finishes a call whose instructions were not followed."""
        state.notes.clear()
        if result is not None:
            result = cells.doubted(result, DERIVED)
        self._code.returned(pc, state, result, entered=False)

    def _run_through(self, pc: int, state: State, site: int | None, depth: int) -> bool:
        """Applies the body of a function that has no branch, and says whether it returns."""
        while self.steps_left > 0:
            self.steps_left -= 1
            flow = self._code.step(pc, state)
            if isinstance(flow, int):
                pc = flow
            elif isinstance(flow, Call):
                returns = self._call(pc, flow, state, site, depth + 1)
                if flow.next is None or not returns:
                    return returns
                pc = flow.next
            elif isinstance(flow, Choice):
                # There is only one path here, so take the same instruction again without splitting.
                stop_choosing(state)
            else:
                return isinstance(flow, Return)
        return False

    def _observe(self, name: str, call: Call, state: State, address: int | None) -> None:
        subject = self._observer.subject(name, call)
        fact = self._observer.read(name, call, state)
        state.landmark = None
        if address is not None:
            self._record(Site(address, subject), fact)

    def _record(self, site: Site, fact: Fact | None) -> None:
        if site not in self._facts:
            self._facts[site] = fact
            return
        earlier = self._facts[site]
        if earlier is None or fact is None:
            self._facts[site] = None
        else:
            self._facts[site] = self._observer.merge(earlier, fact)
