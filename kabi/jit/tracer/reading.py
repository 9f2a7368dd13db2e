"""Puts a trace together from the shared memory, once the program has ended."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from kabi.jit.tracer import layout
from kabi.jit.tracer.decoding import Decoder
from kabi.jit.tracer.layout import GlobalNote, Note, ProcessNote
from kabi.jit.tracer.memory import Memory
from kabi.model.results import Trace
from kabi.model.run import Cut, Global, Moved, Process, Tally
from kabi.model.wording import counted

_RELEASE = re.compile(r"libomptarget\.so\.(\d\d)|llvm-(\d\d)/lib/libomptarget")
_ALL_BITS = (1 << 64) - 1


def read(memory: Memory, status: int) -> Trace:
    notes = memory.notes()
    found = _contents(memory, notes, layout.PROCESS, ProcessNote)
    processes: dict[int, ProcessNote] = {offset: note for offset, note in found.items() if note.pid > 0}
    decoder = Decoder(memory, {offset: note.pid for offset, note in processes.items()})
    launches, data_calls = (_calls(decoder, notes, index) for index in (layout.LAUNCHES, layout.DATA_CALLS))
    memory_calls = decoder.memory_calls()
    whole = _tally(processes.values())
    whole_from, whole_until = _whole_part(memory, launches.keys() | data_calls.keys() | memory_calls.keys())
    cut = Cut(
        launches=max(0, whole.launches - len(launches)),
        data_calls=max(0, whole.data_calls - len(data_calls)),
        memory_calls=max(0, whole.memory_calls - len(memory_calls)),
        whole_from=whole_from,
        whole_until=whole_until,
    )
    by_pid: dict[int, list[ProcessNote]] = {}
    for note in processes.values():
        by_pid.setdefault(note.pid, []).append(note)
    missed_a_library = any(note.kind == layout.UNFOLLOWED for note in notes.values())
    return Trace(
        _in_order(launches),
        _counts(memory, notes),
        status,
        data_calls=_in_order(data_calls),
        memory_calls=_in_order(memory_calls),
        moved=Moved() if missed_a_library else whole.moved,
        missed_a_library=missed_a_library,
        processes=_processes(memory, notes, processes, status),
        cut=cut if whole_until - whole_from < memory.header.sequence else None,
        caveats=list(_caveats(memory, notes, processes.values())),
        tallies={pid: _tally(own) for pid, own in by_pid.items()},
    )


def _contents(memory: Memory, notes: dict[int, Note], kind: int, record: Any) -> dict[int, Any]:
    return {at: memory.record(record, at + layout.NOTE_SIZE) for at, note in notes.items() if note.kind == kind}


def _calls(decoder: Decoder, notes: dict[int, Note], index: int) -> dict[int, Any]:
    """Those that were kept, and any that did not return."""
    calls = decoder.calls(index)
    for offset, note in notes.items():
        if note.kind == layout.FLIGHT and (call := decoder.call_in_flight(index, offset + layout.NOTE_SIZE)):
            calls.setdefault(call.sequence, call)
    return calls


def _in_order(calls: dict[int, Any]) -> list[Any]:
    return [calls[sequence] for sequence in sorted(calls)]


def _whole_part(memory: Memory, kept: Collection[int]) -> tuple[int, int]:
    """The unbroken run of sequence numbers at the start, or at the end."""
    if memory.keeps_last:
        start = end = max(0, memory.header.sequence)
        while start - 1 in kept:
            start -= 1
        return start, end
    end = 0
    while end in kept:
        end += 1
    return 0, end


def _counts(memory: Memory, notes: dict[int, Note]) -> Counter[str | None]:
    counts = Counter[str | None]({None: memory.header.unregistered_launches})
    for offset, note in notes.items():
        if note.kind == layout.KERNEL and note.launches:
            counts[memory.text(offset)] += note.launches
    return +counts


def _tally(notes: Collection[ProcessNote]) -> Tally:
    is_known = all(note.reports_copies or not note.used_a_device for note in notes)
    to_device = sum(note.to_device & _ALL_BITS for note in notes)
    from_device = sum(note.from_device & _ALL_BITS for note in notes)
    return Tally(
        launches=sum(note.launches for note in notes),
        data_calls=sum(note.data_calls for note in notes),
        memory_calls=sum(note.memory_calls for note in notes),
        moved=Moved(to_device, from_device) if is_known and notes else Moved(),
    )


def _processes(memory: Memory, notes: dict[int, Note], found: dict[int, ProcessNote], status: int) -> list[Process]:
    variables: dict[int, list[Global]] = {}
    for each in _contents(memory, notes, layout.GLOBAL, GlobalNote).values():
        variable = Global(name=memory.text(each.name), ptr=each.ptr & _ALL_BITS, size=each.size & _ALL_BITS)
        variables.setdefault(each.process, []).append(variable)
    made: dict[int, Process] = {}
    for offset, note in found.items():
        origin = made.get(note.origin)
        made[offset] = Process(
            pid=note.pid,
            since=max(0, note.since),
            forked_from=origin.pid if origin else None,
            runtime=_release(memory.text(note.runtime_path)),
            devices=note.devices if note.devices >= 0 else None,
            unified_memory=bool(note.requirements & layout.UNIFIED_MEMORY) if note.runtime_path else None,
            globals=tuple(dict.fromkeys([*(origin.globals if origin else ()), *variables.get(offset, ())])),
            exited=True if note.exited else None,
        )
    # Only of its own child does kabi learn that a signal ended it.
    own = [offset for offset, note in found.items() if note.parent_pid == os.getpid()]
    if own and status < 0:
        made[own[-1]] = replace(made[own[-1]], exited=False)
    return sorted(made.values(), key=lambda process: process.since)


def _release(path: str | None) -> int | None:
    matches = list(_RELEASE.finditer(path or ""))
    return int(matches[-1][1] or matches[-1][2]) if matches else None


def _caveats(memory: Memory, notes: dict[int, Note], processes: Collection[ProcessNote]) -> Iterator[str]:
    if any(note.used_a_device and not note.reports_copies for note in processes):
        yield (
            "the runtime reported no copies, so the bytes moved are known only where a replay is exact; reports take "
            "libomptarget 18 or later, no OMP_TOOL=disabled, and no OMPT tool that is preloaded or linked in"
        )
    if too_large := sum(note.too_large for note in processes):
        yield (
            f"{counted(too_large, 'hash', 'hashes')} of ranges above {layout.ALWAYS_HASHED >> 20} MiB "
            f"{'was' if too_large == 1 else 'were'} left out to save time, so stale copies and repeated transfers of "
            "those are not found; trace --hash-all takes them"
        )
    if unreadable := sum(note.unreadable for note in processes):
        yield f"{counted(unreadable, 'hash', 'hashes')} could not be taken, since the host's memory was not readable"
    for path in dict.fromkeys(memory.text(at) for at, note in notes.items() if note.kind == layout.UNFOLLOWED):
        yield f"{path} was opened with RTLD_DEEPBIND in a way that kabi cannot follow, so its calls are not seen"
