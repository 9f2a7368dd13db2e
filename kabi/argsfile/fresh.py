"""A new args file, for launches that came from somewhere else."""

import json
from collections.abc import Sequence
from typing import Any

from kabi.model.codec import SCHEMA_VERSION, plain
from kabi.model.launch import Launch
from kabi.model.limits import MAX_YAML

# Keys that only repeat a number's bits.
_REPEATS = ("map_bits", "member_of", "flag_bits")
_HEXADECIMAL = ("map_type", "flags")
# It leaves room for the entries that an upgrade adds.
_LONGEST_YAML = MAX_YAML // 2


def write(launches: Sequence[Launch]) -> str:
    """Returns YAML with one entry to a line, or JSON if that would be too long to read back."""
    if not launches:
        return "launches: []\n"
    lines = ["launches:"]
    size = 0
    for launch in launches:
        item = item_lines(plain(launch))
        lines += item
        size += sum(map(len, item))
        if size > _LONGEST_YAML:
            return as_json(launches)
    return "\n".join(lines) + "\n"


def as_json(launches: Sequence[Launch]) -> str:
    """Returns JSON with one launch to a line."""
    body = ",\n".join(json.dumps(plain(launch)) for launch in launches)
    return f'{{"schema": {SCHEMA_VERSION}, "launches": [\n{body}\n]}}\n'


def item_lines(record: dict[str, Any] | str) -> list[str]:
    """Returns one item of a YAML list, with each entry of its `args` on a line of its own."""
    if isinstance(record, str):
        return [f"  - {flow(record)}"]
    lines = _pairs({key: value for key, value in record.items() if key != "args"})
    if record.get("args"):
        lines.append("args:")
        lines += map(_entry_line, record["args"])
    elif "args" in record:
        lines.append(f"args: {flow(record['args'])}")
    first, *others = lines
    return [f"  - {first}", *(f"    {line}" for line in others)]


def _entry_line(arg: dict[str, Any]) -> str:
    line = f"  - {flow(arg)}"
    if arg["map_bits"]:
        line += "  # " + "|".join(arg["map_bits"])
    return line


def _pairs(record: dict[str, Any]) -> list[str]:
    return [
        f"{key}: {hex(value) if key in _HEXADECIMAL and value else flow(value)}"
        for key, value in record.items()
        if key not in _REPEATS
    ]


def flow(value: Any) -> str:
    """Returns a plain value as YAML on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(_pairs(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    # A quoted and escaped string cannot become syntax, whatever a binary put in it.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)
