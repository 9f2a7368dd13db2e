"""Every launch in a program: chooses the functions to analyse, and the state that each one starts in."""

from dataclasses import replace

from kabi.abi.openmp.bits import decode
from kabi.host.dataflow import cells, library
from kabi.host.dataflow.code import Caller, Code
from kabi.host.dataflow.engine import Dataflow, Observed
from kabi.host.dataflow.state import USUAL_COPY, State
from kabi.host.openmp.entry_points import LAUNCH_CALLS
from kabi.model.launch import Launch

# Each function earns steps by its length, and leaves the rest to later ones, so a file's time grows with its size.
# Compilers' code takes about 1 step a byte, and deep loops around dozens of regions about 10.
_SPARE_STEPS, _STEPS_A_BYTE, _MOST_STEPS = 100_000, 64, 1_000_000


def launches(code: Code) -> list[Launch]:
    search = _Search(code)
    search.analyse(code.callers(LAUNCH_CALLS))
    search.follow_tasks()
    found = {key: launch for observed in search.results.values() for key, launch in observed.launches.items()}
    return [
        decode(replace(found[key], where=code.where(key[0])))
        for key in sorted(found, key=lambda key: (key[0], key[1] or 0))
    ]


class _Search:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.fragments: set[int] = set()
        self.results: dict[Caller, Observed] = {}
        self.largest_copy = USUAL_COPY
        self.steps = _SPARE_STEPS

    def _run(self, caller: Caller, entry: State | None = None) -> Observed:
        """Runs again if a launch proves to have arrays longer than the copies that were followed."""
        entry = entry or self.code.enter(caller.bounds.start)
        entry.largest_copy = self.largest_copy
        self.steps += _STEPS_A_BYTE * len(caller.bounds)
        dataflow = Dataflow(self.code, caller, self.fragments, allowed := min(self.steps, _MOST_STEPS))
        observed = dataflow.run(entry)
        self.steps -= allowed - dataflow.steps_left
        longest = max((8 * len(launch.args or ()) for launch in observed.launches.values()), default=0)
        if longest <= self.largest_copy:
            return observed
        self.largest_copy = longest
        return self._run(caller, entry)

    def analyse(self, callers: list[Caller]) -> None:
        while callers:
            caller = callers.pop()
            observed, start = self._run(caller), caller.bounds.start
            # The machine outliner cuts a launch in two; the half with the call means nothing by itself.
            is_fragment = _lacks_types(observed) and self.code.is_straight(start)
            if is_fragment and start in self.fragments:
                continue
            if is_fragment and (outer := self.code.callers(address=start)):
                self.fragments.add(start)
                callers += outer
            else:
                self.results[caller] = observed

    def follow_tasks(self) -> None:
        """A deferred launch reads arrays that another function copied into its task."""
        waiting = {caller.bounds.start: caller for caller, observed in self.results.items() if _lacks_sizes(observed)}
        tasks: dict[int, State] = {}
        for creator in self.code.callers(library.TASK_ALLOCATORS) if waiting else ():
            for entry, state in self._run(replace(creator, sites=frozenset())).tasks.items():
                tasks.setdefault(entry, state).absorb(state)
        for start in waiting.keys() & tasks.keys():
            task = cells.address(library.task_address(tasks[start], start))
            state = self.code.enter(start, [cells.unknown(8), task])
            state.memory, state.recent = tasks[start].memory, tasks[start].recent
            self.results[waiting[start]] = self._run(waiting[start], state)


def _lacks_types(observed: Observed) -> bool:
    return any(
        launch.kernel is None or launch.args is None or any(arg.map_type is None for arg in launch.args)
        for launch in observed.launches.values()
    )


def _lacks_sizes(observed: Observed) -> bool:
    return any(launch.args and launch.args[0].size is None for launch in observed.launches.values())
