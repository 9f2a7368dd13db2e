"""A new args file, for launches that came from somewhere else."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from kabi.model.codec import SCHEMA_VERSION, plain
from kabi.model.launch import Launch
from kabi.model.limits import MAX_ARGS_FILE, MAX_YAML

# Keys that only repeat a number's bits.
_REPEATS = ("map_bits", "member_of", "flag_bits")
_HEXADECIMAL = ("map_type", "flags")
# Both leave room for the entries that an upgrade adds.
_LONGEST_YAML = MAX_YAML // 2
_ROOM_PER_LAUNCH = 200


def write(launches: Sequence[Launch]) -> str:
    """Returns YAML with one entry to a line, or JSON if that would be too long to read back."""
    if not launches:
        return "launches: []\n"
    lines = ["launches:"]
    size = 0
    for launch in launches:
        first, *others = _lines(launch)
        item = [f"  - {first}"]
        item += [f"    {line}" for line in others]
        lines += item
        size += sum(map(len, item))
        if size > _LONGEST_YAML:
            return as_json(launches)
    return "\n".join(lines) + "\n"


def as_json(launches: Sequence[Launch]) -> str:
    """Returns JSON with one launch to a line."""
    body = ",\n".join(_encoded(launches))
    return f'{{"schema": {SCHEMA_VERSION}, "launches": [\n{body}\n]}}\n'


def fitting(launches: Sequence[Launch]) -> Sequence[Launch]:
    """Returns as many of the launches as kabi can read again, also after an upgrade."""
    size = 0
    for index, text in enumerate(_encoded(launches)):
        size += len(text) + _ROOM_PER_LAUNCH
        if size >= MAX_ARGS_FILE:
            return launches[:index]
    return launches


def _encoded(launches: Sequence[Launch]) -> Iterator[str]:
    # In a trace a repeated launch is one object, so going by identity encodes it once, and not 100,000 times.
    text_of: dict[int, str] = {}
    for launch in launches:
        if id(launch) not in text_of:
            text_of[id(launch)] = json.dumps(plain(launch))
        yield text_of[id(launch)]


def _lines(launch: Launch) -> list[str]:
    record = plain(launch)
    args = record.pop("args")
    lines = _pairs(record)
    if args:
        lines.append("args:")
        lines += map(_entry_line, args)
    else:
        lines.append(f"args: {json.dumps(args)}")
    return lines


def _entry_line(arg: dict[str, Any]) -> str:
    line = "  - {" + ", ".join(_pairs(arg)) + "}"
    if arg["map_bits"]:
        line += "  # " + "|".join(arg["map_bits"])
    return line


def _pairs(record: dict[str, Any]) -> list[str]:
    return [f"{key}: {_value(key, value)}" for key, value in record.items() if key not in _REPEATS]


def _value(key: str, value: Any) -> str:
    if key in _HEXADECIMAL and value:
        return hex(value)
    # A quoted and escaped string cannot become syntax, whatever a binary put in it.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)
