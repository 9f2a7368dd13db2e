"""The facts of a traced run, in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter

from kabi.model.launch import Launch
from kabi.model.run import Moved, Run
from kabi.model.wording import counted


def run_facts(run: Run) -> Iterator[tuple[str, str]]:
    """Yields a label and a line for each thing that a trace has beside its launches."""
    if places := place_words(run.launches):
        yield "ran on", places
    if unfinished := sum(launch.ran_on is None for launch in run.launches):
        yield "unfinished", f"{counted(unfinished, 'launch', 'launches')} did not return"
    yield "data calls", _by_kind([call.call for call in run.data_calls]) or "none"
    if run.memory_calls:
        yield "device memory", _by_kind([call.call for call in run.memory_calls])
    if run.processes or run.moved != Moved():
        yield "moved", moved_words(run.moved)
    if run.cut:
        launches = counted(run.cut.launches, "launch", "launches")
        yield "not kept", f"{launches}, {counted(run.cut.data_calls, 'data call')}"
    if (processes := len({process.pid for process in run.processes})) > 1:
        yield "processes", f"{processes:,}"
    for caveat in run.caveats:
        yield "note", caveat


def _by_kind(calls: Sequence[str]) -> str:
    return ", ".join(f"{count:,} {call}" for call, count in Counter(calls).items())


def place_words(launches: Sequence[Launch]) -> str:
    places: Counter[str] = Counter()
    for (ran_on, device), count in Counter(map(attrgetter("ran_on", "device"), launches)).items():
        if ran_on:
            places["the host" if ran_on == "host" else f"device {device}"] += count
    if len(places) == 1:
        return next(iter(places))
    return ", ".join(f"{name} ({count:,})" for name, count in sorted(places.items()))


def moved_words(moved: Moved) -> str:
    if moved.to_device is None or moved.from_device is None:
        return "unknown: this runtime does not report its copies, and they do not follow from the calls"
    return f"{counted(moved.to_device, 'byte')} to the device, {moved.from_device:,} back"
