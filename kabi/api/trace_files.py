"""Splits a trace by process."""

from dataclasses import replace

from kabi.model.results import Trace
from kabi.model.run import Moved, Run


def by_process(trace: Trace) -> dict[int, Run]:
    """A run for each pid that made calls. One that was forked after its parent's first call stays with its parent.

    It has its parent's mappings, and could not be judged alone.
    """
    first_call: dict[int | None, int] = {}
    for calls in (trace.launches, trace.data_calls, trace.memory_calls):
        for call in calls:
            sequence = call.sequence or 0
            first_call[call.pid] = min(sequence, first_call.get(call.pid, sequence))
    head_of: dict[int, int] = {}
    for process in trace.processes:
        parent = process.forked_from
        inherits = parent in head_of and first_call.get(head_of[parent], process.since) < process.since
        head_of.setdefault(process.pid, head_of[parent] if parent and inherits else process.pid)
    families: dict[int, set[int]] = {}
    for pid in sorted(_callers(trace)):
        families.setdefault(head_of[pid], {head_of[pid]}).add(pid)
    return {head: _part(trace, pids) for head, pids in families.items()}


def _callers(trace: Trace) -> set[int]:
    return {pid for pid, tally in trace.tallies.items() if tally.launches or tally.data_calls or tally.memory_calls}


def _part(trace: Trace, pids: set[int]) -> Run:
    tallies = [trace.tallies[pid] for pid in pids]
    run = Run(
        [call for call in trace.launches if call.pid in pids],
        data_calls=[call for call in trace.data_calls if call.pid in pids],
        memory_calls=[call for call in trace.memory_calls if call.pid in pids],
        processes=[
            process if process.forked_from in pids else replace(process, forked_from=None)
            for process in trace.processes
            if process.pid in pids
        ],
        caveats=trace.caveats,
    )
    if trace.missed_a_library or pids >= _callers(trace):
        run.moved = trace.moved
    elif all(tally.moved.to_device is not None for tally in tallies):
        to_device = sum(tally.moved.to_device or 0 for tally in tallies)
        run.moved = Moved(to_device, sum(tally.moved.from_device or 0 for tally in tallies))
    launches = sum(tally.launches for tally in tallies) - len(run.launches)
    data_calls = sum(tally.data_calls for tally in tallies) - len(run.data_calls)
    memory_calls = sum(tally.memory_calls for tally in tallies) - len(run.memory_calls)
    if trace.cut and (launches or data_calls or memory_calls):
        run.cut = replace(trace.cut, launches=launches, data_calls=data_calls, memory_calls=memory_calls)
    return run
