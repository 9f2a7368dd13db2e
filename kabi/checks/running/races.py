"""The addresses that calls of several threads used at the same time, so that their order is unknown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kabi.abi.openmp.bits import FROM
from kabi.checks.running.ranges import Ranges, Span
from kabi.checks.running.steps import Call, Step, span_of
from kabi.model.run import DataCall, MemoryCall

# Calls that overlap in time, each with its thread.
_Group = frozenset[tuple[int | None, Step]]


@dataclass(slots=True, frozen=True)
class Races:
    """`shared` was used by two threads at once. The other two are what such calls mapped, shared or not."""

    shared: Ranges = field(default_factory=Ranges)
    mapped: Ranges = field(default_factory=Ranges)
    mapped_by_data_calls: Ranges = field(default_factory=Ranges)

    def hides_copies(self, start: int, size: int) -> bool:
        """Whether it is unknown which call copied the range, and when."""
        return bool(self.shared.spans) and self.shared.meets(start, size)

    def hides_presence(self, pointer: int) -> bool:
        """Whether another call may have had the address mapped at the time."""
        return self.shared.meets(pointer, 0) and self.mapped.meets(pointer, 0)

    def hides_count(self, start: int, size: int) -> bool:
        """Whether the range's count is unknown. Launches leave it as it was, in any order."""
        return self.shared.meets(start, size) and self.mapped_by_data_calls.meets(start, size)


def races_of(calls: Sequence[Call], steps: Sequence[Step]) -> Races:
    """The races among one process's calls."""
    shared: set[Span] = set()
    racing: set[Step] = set()
    for group in set(_groups(calls, steps)):
        shared.update(_shared(group))
        racing.update(step for _, step in group)
    mapped = [(step, span_of(entry)) for step in racing for entry in step.entries or () if entry.size]
    by_data_calls = [span for step, span in mapped if isinstance(step.call, DataCall) and step.call.call != "update"]
    return Races(Ranges(shared), Ranges(span for _, span in mapped), Ranges(by_data_calls))


def _groups(calls: Sequence[Call], steps: Sequence[Step]) -> Iterator[_Group]:
    group: set[tuple[int | None, Step]] = set()
    until = -1
    for call, step in zip(calls, steps, strict=True):
        if isinstance(call, MemoryCall) or (call.overlaps_until is None and not group):
            continue
        if group and (call.sequence or 0) > until:
            yield frozenset(group)
            group = set()
            if call.overlaps_until is None:
                continue
        group.add((call.thread, step))
        until = max(until, call.overlaps_until or 0)
    if group:
        yield frozenset(group)


def _shared(group: _Group) -> Iterator[Span]:
    """Each device has its own table, so calls for different ones meet only in what is copied back to the host."""
    for device in {step.call.device for _, step in group}:
        yield from _overlaps(frozenset(call for call in group if call[1].call.device == device))
    written = Ranges(span_of(entry) for _, step in group for entry in step.entries or () if entry.map_type & FROM)
    yield from ((start, end) for start, end in _overlaps(group) if written.meets(start, end - start))


def _overlaps(group: _Group) -> Iterator[Span]:
    by_thread: dict[int | None, set[Span]] = defaultdict(set)
    for thread, step in group:
        by_thread[thread].update(step.spans())
    # Once each thread's spans are merged, any two that overlap are of different threads.
    spans = sorted(span for own in by_thread.values() for span in Ranges(own).spans)
    reached = 0
    for start, end in spans:
        if start < reached:
            yield start, min(end, reached)
        reached = max(reached, end)
