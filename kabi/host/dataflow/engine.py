"""A forward dataflow over one function: paths are followed apart, and keep what they agree on where they meet."""

import heapq
from dataclasses import dataclass, field, replace

from kabi.host.dataflow import cells, library
from kabi.host.dataflow.cells import DERIVED, Value
from kabi.host.dataflow.code import MAX_CHOICES, Call, Caller, Choice, Code, Jump, Return
from kabi.host.dataflow.state import State
from kabi.host.openmp.entry_points import LAUNCH_CALLS
from kabi.host.openmp.launch_call import agree, read_launch
from kabi.model.launch import Launch

# Paths through overlapping instructions meet at no label, so each runs the rest again. Compilers write next to none.
_MOST_OVERLAPS = 20
_INLINE_DEPTH = 4


@dataclass
class Observed:
    # By call site and region: one call can serve two regions.
    launches: dict[tuple[int, int | None], Launch] = field(default_factory=dict)
    # The memory that each task's entry function starts with.
    tasks: dict[int, State] = field(default_factory=dict)


class Dataflow:
    """`fragments` are pieces of a launch that the compiler moved out into functions of their own."""

    def __init__(self, code: Code, caller: Caller, fragments: set[int], steps: int) -> None:
        self.code, self.caller, self.fragments = code, caller, fragments
        self.observed = Observed()
        self._states: dict[tuple[int, int], State] = {}
        self._queue: list[tuple[int, int]] = []
        self._queued: set[tuple[int, int]] = set()
        self._labels: set[int] = set()
        self._visited: set[int] = set()
        self._previous: dict[int, int] = {}
        self._overlaps = 0
        self.steps_left = steps
        self._lost_a_jump = False

    def run(self, entry: State) -> Observed:
        entry.unoptimised = self.code.is_unoptimised(self.caller)
        self._solve(self.caller.bounds.start, entry)
        for start in self.code.block_starts(self.caller):
            if (self.caller.sites <= self._visited and not self._lost_a_jump) or self.steps_left <= 0:
                break
            if start not in self._visited:
                self._solve(start, replace(self.code.enter(start), largest_copy=entry.largest_copy))
        if self.steps_left <= 0:
            # Paths that were not followed could contradict anything but the kernel's name.
            seen = self.observed.launches
            self.observed = Observed({key: Launch(kernel=seen[key].kernel, version=None, args=None) for key in seen})
        for site in self.caller.sites - self._visited:
            self.observed.launches[site, None] = Launch(version=None, args=None)
        return self.observed

    def _solve(self, start: int, entry: State) -> None:
        self._reach(start, entry)
        while self._queue and self.steps_left > 0:
            key = heapq.heappop(self._queue)
            self._queued.remove(key)
            paths = [(key[0], self._states[key].copy())]
            while paths:
                paths += self._follow(*paths.pop())

    def _reach(self, pc: int, state: State) -> None:
        key = pc, state.region or 0
        self._labels.add(pc)
        if key not in self._states:
            self._states[key] = state.copy()
            self._states[key].notes.clear()
        elif not self.code.join(pc, self._states[key], state):
            return
        if key not in self._queued:
            self._queued.add(key)
            heapq.heappush(self._queue, key)

    def _follow(self, pc: int, state: State) -> list[tuple[int, State]]:
        """Runs until the path ends or meets another. Returns the paths that a conditional move splits it into."""
        while self.steps_left > 0:
            self.steps_left -= 1
            self._visited.add(pc)
            flow = self.code.step(pc, state)
            following: int | None = None
            if isinstance(flow, int):
                following = flow
            elif isinstance(flow, Choice):
                return [(pc, outcome) for outcome in flow.states]
            elif isinstance(flow, Jump):
                for target, arriving in flow.targets:
                    self._reach(target, arriving)
                following = flow.next
            elif isinstance(flow, Call):
                self._lost_a_jump |= flow.target is None and flow.next is None
                returns = self._call(pc, flow, state, site=pc, depth=0)
                if flow.landing_pad is not None:
                    self._reach(flow.landing_pad, state)
                following = flow.next if returns else None
            if following is None or following == self.caller.bounds.stop:
                break
            if following in self._labels:
                self._reach(following, state)
                break
            self._overlaps += self._previous.get(following, pc) != pc
            self._previous[following] = pc
            if self._overlaps > _MOST_OVERLAPS:
                self.steps_left = 0
            pc = following
        return []

    def _call(self, pc: int, call: Call, state: State, site: int | None, depth: int) -> bool:
        """Applies a call, and says whether it returns. A launch is recorded under `site`, if there is one."""
        name = None if call.target is None else self.code.callee_name(call.target)
        result: Value | None = None
        if name in LAUNCH_CALLS:
            self._launch(name, call, state, site)
        elif name is not None:
            result = library.apply(name, call, state, self.observed.tasks)
        elif call.target is not None and depth < _INLINE_DEPTH and self.code.is_straight(call.target):
            self.code.descend(state, call)
            returns = self._run_through(call.target, state, site if call.target in self.fragments else None, depth)
            self.code.returned(pc, state, None, entered=True)
            return returns
        else:
            state.age()
        state.notes.clear()
        self.code.returned(pc, state, result and cells.doubted(result, DERIVED), entered=False)
        return name not in library.NO_RETURN

    def _run_through(self, pc: int, state: State, site: int | None, depth: int) -> bool:
        while self.steps_left > 0:
            self.steps_left -= 1
            flow = self.code.step(pc, state)
            if isinstance(flow, int):
                pc = flow
            elif isinstance(flow, Call):
                returns = self._call(pc, flow, state, site, depth + 1)
                if flow.next is None or not returns:
                    return returns
                pc = flow.next
            elif isinstance(flow, Choice):
                # One path only: go on as if too many choices had been made, which keeps what both agree on.
                state.notes = {"choices": MAX_CHOICES}
            else:
                return isinstance(flow, Return)
        return False

    def _launch(self, name: str, call: Call, state: State, site: int | None) -> None:
        region, launch = read_launch(name, call, state)
        if site is not None:
            earlier = self.observed.launches.get((site, region))
            self.observed.launches[site, region] = agree(earlier, launch) if earlier else launch
        state.region = None
        state.age()
