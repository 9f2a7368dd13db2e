"""A trace as a file: JSON with one call to a line, or YAML."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from typing import Any

from kabi.model.codec import SCHEMA_VERSION, keys_of, plain
from kabi.model.launch import Arg
from kabi.model.limits import MAX_ARGS_FILE, MAX_YAML
from kabi.model.run import Cut, MemoryCall, Run
from kabi.render.json_encoders import encode, encoder_for, members_encoder

_CALL_LISTS = ("launches", "data_calls", "memory_calls")
# A key that may be unknown is among these, since `unknown` is not compared.
_VARYING = ("sequence", "device", "ran_on", "overlaps_until", "contents", "args")
# Both leave room for the entries that an upgrade adds.
_LONGEST_YAML = MAX_YAML // 2
_ROOM_PER_LAUNCH = 200
# No call takes fewer characters.
_SHORTEST_CALL = 64


def trace_file(run: Run, *, as_yaml: bool, keeps_last: bool) -> tuple[bytes, Run]:
    """Returns the file, and what is in it: calls are left out until kabi can read it again, also after an upgrade."""
    if as_yaml and len(_calls(run)) * _SHORTEST_CALL < _LONGEST_YAML:
        data = "".join(_yaml(run)).encode()
        if len(data) <= _LONGEST_YAML:
            return data, run
    while True:
        pieces = list(_json(run))
        size = sum(map(len, pieces)) + _ROOM_PER_LAUNCH * len(run.launches)
        count = len(_calls(run))
        if size < MAX_ARGS_FILE or not count:
            return b"".join(pieces), run
        run = _shortened(run, int(0.95 * count * MAX_ARGS_FILE / size), keeps_last)


def _calls(run: Run) -> list[Any]:
    return [*run.launches, *run.data_calls, *run.memory_calls]


def _shortened(run: Run, count: int, keeps_last: bool) -> Run:
    """The run with only its first or last `count` calls."""
    numbers = sorted(call.sequence for call in _calls(run))
    cut = run.cut or Cut(launches=0, data_calls=0, whole_from=0, whole_until=numbers[-1] + 1)
    kept = range(numbers[-count - 1] + 1, numbers[-1] + 1) if keeps_last else range(numbers[count])
    lists: dict[str, Any] = {
        name: [call for call in getattr(run, name) if call.sequence in kept] for name in _CALL_LISTS
    }
    whole_from = max(cut.whole_from, kept.start)
    cut = Cut(
        launches=cut.launches + len(run.launches) - len(lists["launches"]),
        data_calls=cut.data_calls + len(run.data_calls) - len(lists["data_calls"]),
        memory_calls=cut.memory_calls + len(run.memory_calls) - len(lists["memory_calls"]),
        whole_from=whole_from,
        whole_until=max(whole_from, min(cut.whole_until, kept.stop)),
    )
    return replace(run, cut=cut, **lists)


def _members(run: Run) -> Iterator[tuple[str, Any]]:
    for key in keys_of(Run):
        value = getattr(run, key.attribute)
        if value is not None:
            yield key.name, value


def _json(run: Run) -> Iterator[bytes]:
    yield f'{{"schema": {SCHEMA_VERSION}'.encode()
    for name, value in _members(run):
        yield f',\n"{name}": '.encode()
        if name in _CALL_LISTS and value:
            lines = list(_call_lines(value))
            lines[-1] = lines[-1].removesuffix(b",")
            yield from (b"[", *lines, b"\n]")
        else:
            yield encode(value).encode()
    yield b"}\n"


def _call_lines(calls: list[Any]) -> Iterator[bytes]:
    """Each line comes with the line break before it and a comma. What a loop repeats is encoded once."""
    record = calls[0].__class__
    if record is MemoryCall:
        yield from (f"\n{encoder_for(record)(call)},".encode() for call in calls)
        return
    repeated = tuple(key.name for key in keys_of(record) if key.name not in _VARYING)
    repeated_values = attrgetter(*repeated)
    encode_repeated = members_encoder(record, without=_VARYING)
    encode_varying = members_encoder(record, without=(*repeated, "args"))
    encode_arg = members_encoder(Arg)
    heads: dict[object, str] = {}
    # By identity. The run holds every entry, so no id is used twice.
    entries: dict[int, str] = {}
    for call in calls:
        values = repeated_values(call)
        head = heads.get(values) or heads.setdefault(values, encode_repeated(call))
        args = [entries.get(id(arg)) or entries.setdefault(id(arg), f"{{{encode_arg(arg)}}}") for arg in call.args]
        yield f'\n{{{head},{encode_varying(call)},"args":[{",".join(args)}]}},'.encode()


def _yaml(run: Run) -> Iterator[str]:
    from kabi.argsfile import fresh

    for name, value in _members(run):
        if isinstance(value, list) and value:
            yield f"{name}:\n"
            yield from (f"{line}\n" for item in value for line in fresh.item_lines(plain(item)))
        else:
            yield f"{name}: {fresh.flow(plain(value))}\n"
