"""Every call that an observer wants: chooses the functions to analyse, and shares the steps among them."""

from typing import Generic

from kabi.host.dataflow.code import Caller, Code
from kabi.host.dataflow.engine import Dataflow, Observed, Site
from kabi.host.dataflow.library import Library
from kabi.host.dataflow.observer import Fact, Observer
from kabi.host.dataflow.state import USUAL_COPY, State

# Each function earns steps by its length, and leaves the rest to later ones, so a file's time grows with its size.
# Compilers' code takes about 1 step a byte, and deep loops around dozens of observed calls about 10.
_SPARE_STEPS = 100_000
_STEPS_A_BYTE = 64
_MOST_STEPS = 1_000_000


def observe(code: Code, observer: Observer[Fact], library: Library) -> dict[Site, Fact | None]:
    """The fact at each call that an observer names, by address. None for a call that could not be followed."""
    search = Search(code, observer, library)
    search.analyse_callers()
    return search.facts()


class Search(Generic[Fact]):
    """The parts of `observe`, for an observer that runs some functions again from a state of its own."""

    def __init__(self, code: Code, observer: Observer[Fact], library: Library) -> None:
        code.recognise({*observer.calls, *library.names()})
        code.space.landmarks = observer.landmarks
        self.code = code
        self.results: dict[Caller, Observed[Fact]] = {}
        self._observer = observer
        self._library = library
        self._fragments: set[int] = set()
        self._largest_copy = USUAL_COPY
        self._steps = _SPARE_STEPS

    def analyse_callers(self) -> None:
        """Fills `results` from every function that makes an observed call, itself or through a fragment."""
        waiting = self.code.callers(self._observer.calls)
        while waiting:
            caller = waiting.pop()
            start = caller.bounds.start
            observed = self.run(caller)
            # The machine outliner cuts a call sequence in two; the half with the call means nothing by itself.
            is_fragment = self._is_partial(observed) and self.code.is_straight(start)
            if is_fragment and start in self._fragments:
                continue
            outer = self.code.callers(address=start) if is_fragment else []
            if outer:
                self._fragments.add(start)
                waiting += outer
            else:
                self.results[caller] = observed

    def _is_partial(self, observed: Observed[Fact]) -> bool:
        return any(fact is None or self._observer.is_partial(fact) for fact in observed.facts.values())

    def run(self, caller: Caller, entry: State | None = None) -> Observed[Fact]:
        """Analyses one function, and again if its arrays prove longer than the copies that were followed."""
        if entry is None:
            entry = self.code.enter(caller.bounds.start)
        while True:
            observed = self._run_once(caller, entry)
            known = [fact for fact in observed.facts.values() if fact is not None]
            longest = max(map(self._observer.longest_array, known), default=0)
            if longest <= self._largest_copy:
                return observed
            self._largest_copy = longest

    def _run_once(self, caller: Caller, entry: State) -> Observed[Fact]:
        entry.largest_copy = self._largest_copy
        self._steps += _STEPS_A_BYTE * len(caller.bounds)
        allowed = min(self._steps, _MOST_STEPS)
        dataflow = Dataflow(self.code, self._observer, self._library, caller, self._fragments, allowed)
        observed = dataflow.run(entry)
        self._steps -= allowed - dataflow.steps_left
        return observed

    def facts(self) -> dict[Site, Fact | None]:
        """The facts of all the results, by address and then by subject."""
        found: dict[Site, Fact | None] = {}
        for observed in self.results.values():
            found.update(observed.facts)
        order = sorted(found, key=lambda site: (site.address, site.subject or 0))
        return {site: found[site] for site in order}
