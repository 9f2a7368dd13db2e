"""Turns the tracer's events into records. A loop repeats the same bytes, and its calls then share their tuples."""

from collections.abc import Iterator
from functools import cache
from itertools import repeat
from struct import Struct
from typing import Any, NamedTuple

from kabi.abi.openmp import bits
from kabi.abi.openmp.idents import line_in, name_in
from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import Event, MapperRun, MemoryBody
from kabi.jit.tracer.memory import Memory, Parts, format_of
from kabi.model.drafts import changed, draft_of, made, values_of
from kabi.model.launch import Arg, Contents, Launch
from kabi.model.run import DataCall, MemoryCall

# A `layout.Body`, with the members of the launch struct apart.
_BODY = Struct("<6qII6QQQ3I3II4x")
_ENTRY = Struct("<6Q")
_RANGE = Struct("<4Q")
_ALL_BITS = (1 << 64) - 1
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
_ARG_DRAFT = draft_of(Arg)
_CONTENTS_DRAFT = draft_of(Contents)
_flag_bits = cache(bits.FLAGS.names)

# For each run of a mapper, in order: its entry's index, and the entries that it added.
_Runs = tuple[tuple[int, bytes], ...]


class _Given(NamedTuple):
    """The arrays that were not null. The others leave their fields unknown. The defaults are a mapper's."""

    bases: bool = True
    ptrs: bool = True
    sizes: bool = True
    map_types: bool = True
    names: bool = True
    mappers: bool = False


class _Head(NamedTuple):
    """What a call has in common with its repeats, whatever their entries."""

    draft: type
    record: type
    fields: tuple[Any, ...]
    given: _Given


class Decoder:
    """`pids` has the pid for each process's note."""

    def __init__(self, memory: Memory, pids: dict[int, int]) -> None:
        self._memory = memory
        self._pids = pids
        self._head = cache(self._read_head)
        self._args = cache(self._read_args)
        self._arg = cache(self._read_arg)
        self._contents = cache(self._read_contents)
        self._range = cache(_read_range)
        self._name = cache(lambda note: name_in(memory.text(note)))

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
            if not body or runs is None or ranges is None:
                continue
            if call := self._call(index, event, body, runs, ranges):
                found[stamp - 1] = call
        return found

    def call_in_flight(self, index: int, offset: int) -> Any:
        """The launch or the data call that a thread's note holds, if it holds one."""
        event = self._memory.record(Event, offset)
        body = self._memory.view[offset + layout.EVENT_SIZE : offset + layout.FLIGHT_SIZE][: event.body_size]
        return self._call(index, event, bytes(body), (), b"") if event.stamp else None

    def _call(self, index: int, event: Any, body: bytes, runs: _Runs, ranges: bytes) -> Any:
        stamp, process, thread, device, outcome, overlaps_until = event[:6]
        pid = self._pids.get(process)
        head = self._head(index, body[: layout.BODY_SIZE], len(body))
        if stamp <= 0 or pid is None or head is None:
            return None
        draft, record, fields, given = head
        call = draft(*fields)
        call.args = self._args(body[layout.BODY_SIZE :], given, runs)
        call.sequence = stamp - 1
        call.pid = pid
        call.thread = thread
        call.device = None if device == _DEFAULT_DEVICE else device
        call.overlaps_until = overlaps_until or None
        call.contents = self._contents(ranges)
        if record is Launch:
            call.ran_on = _RAN_ON.get(outcome)
            call.unknown = _UNKNOWN[device != _DEFAULT_DEVICE, outcome in _RAN_ON]
        else:
            call.returned = outcome in _RAN_ON
        call.__class__ = record
        return call

    def _read_head(self, index: int, head: bytes, size: int) -> _Head | None:
        """None if the bytes are no call for this ring."""
        count, rest = divmod(size - _BODY.size, _ENTRY.size)
        if count < 0 or rest:
            return None
        kind, nowait, kernel, where, teams, threads, version, _, *members = _BODY.unpack(head)
        fields: dict[str, Any] = {"where": line_in(self._memory.text(where))}
        record: type
        if index == layout.DATA_CALLS and kind in _DATA_CALLS:
            record = DataCall
            fields |= {"call": _DATA_CALLS[kind], "nowait": bool(nowait) or None}
        elif index == layout.LAUNCHES and kind == layout.LAUNCH:
            record = Launch
            fields |= {"kernel": self._memory.text(kernel), "version": version, "num_args": count}
            fields |= _settings(version, teams, threads, members[6:])
        else:
            return None
        draft = draft_of(record)
        return _Head(draft, record, values_of(record)(draft(**fields)), _Given(*map(bool, members[:6])))

    def _read_args(self, entries: bytes, given: _Given, runs: _Runs) -> tuple[Arg, ...]:
        args = list(map(self._arg, _ENTRY.iter_unpack(entries), repeat(given)))
        for index, data in runs:
            if 0 <= index < len(args):
                added = self._args(data, _Given(), ())
                if args[index].added is None:
                    args[index] = changed(args[index], added=added)
                elif added != args[index].added:
                    args[index] = changed(args[index], added_at_end=added)
        return tuple(args)

    def _read_arg(self, row: tuple[int, ...], given: _Given) -> Any:
        base, ptr, size, map_type, name, mapper = row
        arg = _ARG_DRAFT()
        if given.map_types:
            arg.map_type = map_type
            arg.map_bits, arg.member_of = _parts_of(map_type)
        if given.sizes:
            arg.size = size
        if given.bases:
            arg.base = base
        if given.ptrs:
            arg.ptr = ptr
        if given.mappers:
            arg.mapper = mapper
        arg.name = self._name(name)
        arg.__class__ = Arg
        return arg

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


def _settings(version: int, teams: int, threads: int, members: list[int]) -> dict[str, Any]:
    """What the struct of a version holds beside its arrays. Before version 2, the call may give the geometry."""
    tripcount, flags, *geometry, dyn_cgroup_mem = members
    settings: dict[str, Any] = {"tripcount": tripcount} if version >= 1 else {}
    if version >= 2:
        settings |= {"flags": flags, "flag_bits": _flag_bits(flags), "dyn_cgroup_mem": dyn_cgroup_mem}
        settings |= {"num_teams": tuple(geometry[:3]), "thread_limit": tuple(geometry[3:])}
    elif teams != layout.UNKNOWN:
        settings |= {"num_teams": (teams, 0, 0), "thread_limit": (threads, 0, 0)}
    return settings


@cache
def _parts_of(map_type: int) -> tuple[tuple[str, ...], int | None]:
    return bits.map_bits(map_type), bits.member_of(map_type)


def _read_range(ptr: int, size: int, before: int, after: int) -> Any:
    contents = _CONTENTS_DRAFT(ptr, size, before or None, after or None)
    contents.__class__ = Contents
    return contents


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
