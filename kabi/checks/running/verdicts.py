"""A traced run's findings, and what could not be judged of it."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from kabi.abi.openmp.mapping_table import RELEASES
from kabi.checks.request import Request
from kabi.checks.running import codes, messages
from kabi.checks.running.fallback import fallbacks
from kabi.checks.running.faults import Doubt, Fault, Kind, Tally
from kabi.checks.running.replay import Replay, has_returned, replay
from kabi.model.errors import Problem
from kabi.model.findings import Check, Finding
from kabi.model.launch import Launch
from kabi.model.run import Cut, DataCall, Moved, Run
from kabi.model.terms import Severity
from kabi.model.wording import counted, listed, listed_at_most

CODES = codes.CODES
_CODE_OF: dict[Kind, str] = {
    "overlap": "mapping-conflict",
    "absent": "mapping-conflict",
    "unmapped": "unmapped-pointer",
    "stale-in": "stale-copy",
    "stale-out": "stale-copy",
    "leak": "leaked-mapping",
    "repeat": "repeated-transfer",
}
_DOUBTS: dict[Doubt, str] = {
    "race": "calls of several threads used the same memory at once, in an order that is unknown",
    "part": "the host changed a mapped range, and it is unknown whether in the part that a region names",
    "device-pointer": "a pointer that is in no mapping may be a device address, or the base of a mapped section",
}
_FEWEST_REPEATS = 10
_FEWEST_REPEATED_BYTES = 1 << 20
_VARIABLES_NAMED = 3


@dataclass(slots=True)
class Verdicts:
    """`gaps` says what was left unjudged. `moved` is known only if the replay gives it exactly."""

    findings: list[Finding] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    moved: Moved = field(default_factory=Moved)


def judge(request: Request, result: Check) -> None:
    """Judges the run that `--args` names, if that is a trace."""
    if request.args_file is None or request.args_file.run is None:
        return
    path = request.args_file.path
    run = request.args_file.run
    verdicts = verdicts_of(run, path, request.wanted)
    result.findings += verdicts.findings
    result.problems += [Problem(path, None, gap) for gap in verdicts.gaps]
    result.caveats += [*run.caveats, *verdicts.caveats]
    result.judged["data call"] += len(run.data_calls)


def verdicts_of(run: Run, path: str, wanted: set[str] | None = None) -> Verdicts:
    """Judges a run. With `wanted`, only what concerns those kernels is reported, but every call is replayed."""
    verdicts = Verdicts(list(fallbacks(run, path, wanted)))
    if run.cut:
        verdicts.gaps.append(_cut_words(run.cut))
    if any(launch.sequence is None for launch in run.launches):
        verdicts.gaps.append("a launch has no sequence number, so the run's mappings were not judged")
        return verdicts
    replayed = replay(run)
    if _copies_far_less(run, replayed):
        verdicts.caveats.append(
            "The runtime copied far less than the map clauses ask for, as it does where the device shares the host's "
            "memory. The run's mappings were not judged."
        )
        return verdicts
    for fault, times in _faults(replayed.tally):
        if wanted is None or fault.use.kernel in wanted or fault.users & wanted:
            verdicts.findings.append(_finding(fault, times, path))
    for call, reason in replayed.stops:
        verdicts.gaps.append(f"mappings were not judged from {messages.place(call)} on: {reason}")
    verdicts.caveats += _caveats(run, replayed.tally)
    if replayed.tally.is_exact and run.processes and not run.cut and _have_all_returned(run):
        verdicts.moved = replayed.moved
    return verdicts


def _have_all_returned(run: Run) -> bool:
    return all(launch.ran_on for launch in run.launches) and all(map(has_returned, run.data_calls))


def _copies_far_less(run: Run, replayed: Replay) -> bool:
    """Whether the runtime's own count shows that it does not keep the table. It can choose zero-copy by itself."""
    if run.moved.to_device is None or run.moved.from_device is None:
        return False
    counts = replayed.tally.counts
    is_halved = 2 * (run.moved.to_device + run.moved.from_device) < counts["to_device"] + counts["from_device"]
    calls: Iterator[Launch | DataCall] = chain(run.launches, run.data_calls)
    return is_halved and _have_all_returned(run) and not any(call.overlaps_until for call in calls)


def _faults(tally: Tally) -> Iterator[tuple[Fault, int]]:
    """Each fault and how often it happened. Repeated copies pass their threshold by range, and are told by site."""
    repeats: dict[Hashable, tuple[Fault, int]] = {}
    for key, fault in tally.faults.items():
        times = tally.counts[key]
        if fault.kind != "repeat":
            yield fault, times
        elif times >= _FEWEST_REPEATS and times * fault.size >= _FEWEST_REPEATED_BYTES:
            first, earlier_times = repeats.get(fault.use.site, (fault._replace(size=0), 0))
            repeats[fault.use.site] = (first._replace(size=first.size + times * fault.size), earlier_times + times)
    yield from repeats.values()


def _finding(fault: Fault, times: int, path: str) -> Finding:
    code = _CODE_OF[fault.kind]
    severity: Severity = "error" if code == "mapping-conflict" else "warning"
    use = fault.use
    message = messages.message(fault, times)
    return Finding(code, severity, message, path, use.kernel, source=use.source, variable=use.entry.name)


def _cut_words(cut: Cut) -> str:
    lacking = [counted(cut.launches, "launch", "launches")] if cut.launches else []
    if cut.data_calls:
        lacking.append(counted(cut.data_calls, "data call"))
    if cut.memory_calls:
        lacking.append(f"{counted(cut.memory_calls, 'call')} for device memory")
    unjudged = "not all of the run was judged"
    if cut.data_calls or cut.memory_calls:
        unjudged = "no mapping was judged" if cut.whole_from else "later mappings and leaks were not judged"
    return f"the trace lacks {listed(lacking or ['some calls'])}, so {unjudged}; a higher trace --max keeps them"


def _caveats(run: Run, tally: Tally) -> Iterator[str]:
    for doubt, uses in tally.doubts.items():
        names = [f"{messages.variable(use)} ({messages.place(use.step.call)})" for use in uses.values()]
        yield f"No verdict on {listed_at_most(names, _VARIABLES_NAMED)}: {_DOUBTS[doubt]}."
    for release in sorted({process.runtime for process in run.processes if process.runtime} - set(RELEASES)):
        yield f"kabi's mapping table was not run against libomptarget {release}; it follows the nearest release."
