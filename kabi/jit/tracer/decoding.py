"""Turns the tracer's events into records. A loop repeats the same bytes, and its calls then share their tuples."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from struct import Struct
from typing import Any

from kabi.abi.openmp import bits
from kabi.abi.openmp.idents import line_in, name_in
from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import Event, MapperRun, MemoryBody
from kabi.jit.tracer.memory import Memory, Parts, format_of
from kabi.model.drafts import made
from kabi.model.launch import Arg, Contents, Launch
from kabi.model.run import DataCall, MemoryCall

# A `layout.Body`, with the members of the launch struct apart.
_BODY = Struct("<6qII6QQQ3I3II4x")
_ENTRY = Struct("<6Q")
_RANGE = Struct("<4Q")
_ALL_BITS = (1 << 64) - 1
_ALL_ARRAYS = (True,) * 6
_DATA_CALLS = {layout.BEGIN: "begin", layout.END: "end", layout.UPDATE: "update"}
_MEMORY_CALLS = {
    layout.ALLOC: "alloc",
    layout.FREE: "free",
    layout.ASSOCIATE: "associate",
    layout.DISASSOCIATE: "disassociate",
    layout.COPY: "copy",
}
_RAN_ON = {layout.SUCCEEDED: "device", layout.FAILED: "host"}
_DEFAULT_DEVICE = -1
_UNKNOWN = {
    (has_device, has_returned): frozenset(["device"][has_device:] + ["ran_on"][has_returned:])
    for has_device in (False, True)
    for has_returned in (False, True)
}
_map_bits = cache(bits.map_bits)
_flag_bits = cache(bits.FLAGS.names)

# For each run of a mapper, in order: its entry's index, and the entries that it added.
_Runs = tuple[tuple[int, bytes], ...]


class Decoder:
    """`pids` has the pid for each process's note."""

    def __init__(self, memory: Memory, pids: dict[int, int]) -> None:
        self._memory = memory
        self._pids = pids
        self._fields = cache(self._read_fields)
        self._args = cache(self._read_args)
        self._arg = cache(self._read_arg)
        self._contents = cache(self._read_contents)
        self._range = cache(_read_range)
        self._name = cache(lambda note: name_in(memory.text(note)))
        self._line = cache(lambda note: line_in(memory.text(note)))

    def _events(self, index: int) -> Iterator[tuple[int, ...]]:
        area = self._memory.areas[index]
        count = min(max(self._memory.ring(index).count, 0), area.most)
        return format_of(Event).iter_unpack(self._memory.view[area.events :][: count * layout.EVENT_SIZE])

    def calls(self, index: int) -> dict[int, Any]:
        """The launches or the data calls that were kept whole, by sequence number."""
        parts = Parts(self._memory, index)
        found = {}
        for event in self._events(index):
            stamp, _, _, _, _, _, body_at, body_size, added, ranges_at, ranges_size = event
            body = parts.at(body_at, body_size)
            runs = () if added == layout.UNKNOWN else _mapper_runs(parts, added)
            ranges = parts.at(ranges_at, ranges_size) if ranges_size else b""
            if (
                body
                and runs is not None
                and ranges is not None
                and (call := self._call(index, event, body, runs, ranges))
            ):
                found[stamp - 1] = call
        return found

    def call_in_flight(self, index: int, offset: int) -> Any:
        """The launch or the data call that a thread's note holds, if it holds one."""
        event = self._memory.record(Event, offset)
        body = self._memory.view[offset + layout.EVENT_SIZE : offset + layout.FLIGHT_SIZE][: event.body_size]
        return self._call(index, event, bytes(body), (), b"") if event.stamp else None

    def _call(self, index: int, event: Any, body: bytes, runs: _Runs, ranges: bytes) -> Launch | DataCall | None:
        stamp, process, thread, device, outcome, overlaps_until, *_ = event
        pid = self._pids.get(process)
        shared = self._fields(index, body, runs)
        if stamp <= 0 or pid is None or shared is None:
            return None
        fields = shared.copy()
        fields["sequence"] = stamp - 1
        fields["pid"] = pid
        fields["thread"] = thread
        has_device = device != _DEFAULT_DEVICE
        if has_device:
            fields["device"] = device
        if overlaps_until:
            fields["overlaps_until"] = overlaps_until
        if ranges:
            fields["contents"] = self._contents(ranges)
        if index == layout.DATA_CALLS:
            fields["returned"] = outcome in _RAN_ON
            return made(DataCall, fields)
        fields["ran_on"] = _RAN_ON.get(outcome)
        fields["unknown"] = _UNKNOWN[has_device, outcome in _RAN_ON]
        return made(Launch, fields)

    def _read_fields(self, index: int, body: bytes, runs: _Runs) -> dict[str, Any] | None:
        """What a call has in common with its repeats. None if the bytes are no call for this ring."""
        if len(body) < _BODY.size or (len(body) - _BODY.size) % _ENTRY.size:
            return None
        kind, nowait, kernel, where, teams, threads, version, _, *members = _BODY.unpack_from(body)
        args = self._args(body[_BODY.size :], tuple(members[:6]), runs)
        fields: dict[str, Any] = {"args": args, "where": self._line(where)}
        if index == layout.DATA_CALLS:
            return fields | {"call": _DATA_CALLS[kind], "nowait": bool(nowait) or None} if kind in _DATA_CALLS else None
        if kind != layout.LAUNCH:
            return None
        fields |= {"kernel": self._memory.text(kernel), "version": version, "num_args": len(args)}
        tripcount, flags, *geometry = members[6:]
        if version >= 1:
            fields["tripcount"] = tripcount
        if version >= 2:
            fields |= {"flags": flags, "flag_bits": _flag_bits(flags), "dyn_cgroup_mem": geometry[6]}
            fields |= {"num_teams": tuple(geometry[:3]), "thread_limit": tuple(geometry[3:6])}
        elif teams != layout.UNKNOWN:
            fields |= {"num_teams": (teams, 0, 0), "thread_limit": (threads, 0, 0)}
        return fields

    def _read_args(self, entries: bytes, given: tuple[int, ...], runs: _Runs) -> tuple[Arg, ...]:
        args = [self._arg(row, given) for row in _ENTRY.iter_unpack(entries)]
        for index, data in runs:
            if 0 <= index < len(args):
                added = self._args(data, (*_ALL_ARRAYS[:-1], False), ())
                if args[index].added is None:
                    args[index] = replace(args[index], added=added)
                elif added != args[index].added:
                    args[index] = replace(args[index], added_at_end=added)
        return tuple(args)

    def _read_arg(self, row: tuple[int, ...], given: tuple[int, ...]) -> Arg:
        """An array that was null leaves its field unknown."""
        base, ptr, size, map_type, name, mapper = row if all(given) else map(_if_given, row, given)
        fields = {"base": base, "ptr": ptr, "size": size, "mapper": mapper, "name": self._name(name or 0)}
        if map_type is not None:
            fields |= {"map_type": map_type, "map_bits": _map_bits(map_type), "member_of": bits.member_of(map_type)}
        return made(Arg, fields)

    def _read_contents(self, ranges: bytes) -> tuple[Contents, ...] | None:
        merged: dict[tuple[int, int], tuple[int, int]] = {}
        for ptr, size, before, after in _RANGE.iter_unpack(ranges[: len(ranges) - len(ranges) % _RANGE.size]):
            earlier = merged.get((ptr, size), (0, 0))
            merged[ptr, size] = (earlier[0] or before, earlier[1] or after)
        return tuple(self._range(*place, *hashes) for place, hashes in merged.items()) or None

    def memory_calls(self) -> dict[int, MemoryCall]:
        parts = Parts(self._memory, layout.MEMORY_CALLS)
        found = {}
        for stamp, process, _, device, _, _, body_at, *_ in self._events(layout.MEMORY_CALLS):
            body = parts.at(body_at, layout.MEMORY_BODY_SIZE)
            if stamp <= 0 or not body or process not in self._pids:
                continue
            kind, ptr, size = format_of(MemoryBody).unpack(body)
            if kind in _MEMORY_CALLS:
                fields = {"call": _MEMORY_CALLS[kind], "sequence": stamp - 1, "pid": self._pids[process]}
                fields |= {"device": device, "ptr": ptr & _ALL_BITS, "size": size if size >= 0 else None}
                found[stamp - 1] = made(MemoryCall, fields)
        return found


def _if_given(value: int, is_given: int) -> Any:
    return value if is_given else None


def _read_range(ptr: int, size: int, before: int, after: int) -> Contents:
    return made(Contents, {"ptr": ptr, "size": size, "before": before or None, "after": after or None})


def _mapper_runs(parts: Parts, position: int) -> _Runs | None:
    """None if one of them has been lost."""
    runs = []
    while position != layout.UNKNOWN:
        head = parts.at(position, layout.MAPPER_RUN_SIZE)
        if not head:
            return None
        previous, index, size = format_of(MapperRun).unpack(head)
        whole = parts.at(position, len(head) + size)
        if not whole or size % _ENTRY.size or previous >= position:
            return None
        runs.append((index, whole[len(head) :]))
        position = previous
    return tuple(reversed(runs))
