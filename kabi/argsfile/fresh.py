"""A new args file, for launches that came from somewhere else."""

import json
from collections.abc import Sequence
from typing import Any

from kabi.argsfile.reader import YAML_LIMIT
from kabi.model.codec import SCHEMA_VERSION, plain
from kabi.model.launch import Launch

_REPEATS = ("map_bits", "member_of", "flag_bits")
_HEXADECIMAL = ("map_type", "flags")


def write(launches: Sequence[Launch]) -> str:
    """YAML with one entry to a line, or JSON if that would be too long to read back."""
    lines = ["launches:" if launches else "launches: []"]
    for launch in launches:
        lines += (f"  {'  ' if index else '- '}{line}" for index, line in enumerate(_lines(launch)))
    text = "\n".join(lines) + "\n"
    if len(text) <= YAML_LIMIT // 2:
        return text
    return json.dumps({"schema": SCHEMA_VERSION, "launches": plain(launches)}) + "\n"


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
