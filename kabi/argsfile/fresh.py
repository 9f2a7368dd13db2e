"""A new args file, for launches that came from somewhere else."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from typing import Any

from kabi.model.codec import SCHEMA_VERSION, plain
from kabi.model.launch import Launch
from kabi.model.limits import MAX_ARGS_FILE, MAX_YAML

_REPEATS = ("map_bits", "member_of", "flag_bits")
_ROOM = 200
_HEXADECIMAL = ("map_type", "flags")


def write(launches: Sequence[Launch]) -> str:
    """YAML with one entry to a line, or JSON if that would be too long to read back."""
    lines, size = ["launches:" if launches else "launches: []"], 0
    for launch in launches:
        own = [f"  {'  ' if index else '- '}{line}" for index, line in enumerate(_lines(launch))]
        lines += own
        size += sum(map(len, own))
        # Room is left for the entries that an upgrade adds.
        if size > MAX_YAML // 2:
            return as_json(launches)
    return "\n".join(lines) + "\n"


def _encoded(launches: Sequence[Launch]) -> Iterator[str]:
    known: dict[int, str] = {}
    for launch in launches:
        yield known.get(id(launch)) or known.setdefault(id(launch), json.dumps(plain(launch)))


def as_json(launches: Sequence[Launch]) -> str:
    body = ",\n".join(_encoded(launches))
    return f'{{"schema": {SCHEMA_VERSION}, "launches": [\n{body}\n]}}\n'


def fitting(launches: Sequence[Launch]) -> Sequence[Launch]:
    """As many as kabi can read again, with room for an upgrade."""
    sizes = accumulate(len(text) + _ROOM for text in _encoded(launches))
    return launches[: sum(1 for _ in takewhile(lambda size: size < MAX_ARGS_FILE, sizes))]


def _lines(launch: Launch) -> list[str]:
    record = plain(launch)
    args = record.pop("args")
    lines = _pairs(record)
    if not args:
        return [*lines, f"args: {json.dumps(args)}"]
    entries = (f"  - {{{', '.join(_pairs(arg))}}}" for arg in args)
    comments = (f"  # {'|'.join(arg['map_bits'])}" if arg["map_bits"] else "" for arg in args)
    return [*lines, "args:", *map(str.__add__, entries, comments)]


def _pairs(record: dict[str, Any]) -> list[str]:
    return [f"{key}: {_value(key, value)}" for key, value in record.items() if key not in _REPEATS]


def _value(key: str, value: Any) -> str:
    if key in _HEXADECIMAL and value:
        return hex(value)
    # A quoted and escaped string cannot become syntax, whatever a binary put in it.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)
