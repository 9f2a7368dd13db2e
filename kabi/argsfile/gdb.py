"""Launches that gdb printed: the struct, and then each of its arrays."""

import re
from collections.abc import Iterator
from typing import Any

from kabi.abi.openmp import spelling
from kabi.abi.openmp.kernel_args import ARRAYS, KernelArgsV3
from kabi.argsfile.tree import TOO_DEEP, line_of
from kabi.model.errors import KabiError, located
from kabi.model.limits import MAX_ARGS, MAX_NESTING

# Not in a comment, where someone may have kept the print that an args file was made from.
_MARK = re.compile(r"(?m)(?:^|\r)[^#\r\n\"]{0,20}?\$\d+ = \{\s*Version = ")
_STRUCT = re.compile(r"\{\s*Version = ")
_PRINT = re.compile(r"\$\d+ = (?=\{)")
_TOKEN = re.compile(r'\s*("(?:\\.|[^"\\])*"|<[^<>]*(?:<[^<>]*>[^<>]*)*>|\.\.\.|[-\w]+|\S)')
_ARRAY_NAMES = [KernelArgsV3.members()[name].c_name for name in ARRAYS]
# The bit fields of Flags that are wider than one bit.
_FLAG_WIDTHS = {"DynCGroupMemFallback": 2}


def is_print(text: str) -> bool:
    return "Version = " in text and bool(_MARK.search(text))


def records(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each launch in the struct's spelling, and its offset. An array is known by the command that printed it."""
    start, record, end = 0, None, 0
    for match in _PRINT.finditer(text):
        named = re.findall("|".join(_ARRAY_NAMES), text[end : match.start()])
        is_struct = _STRUCT.match(text, match.end())
        if not is_struct and not (record and named):
            end = match.end()
            continue
        try:
            value, end = _value(text, match.end(), 0)
            if is_struct:
                yield from [(start, _completed(record))] if record else ()
                start, record = match.start(), _struct(value)
            elif record:
                record[named[-1]] = [_name(item) for item in value] if named[-1] == "ArgNames" else value
        except KabiError:
            with located(line_of(text, match.start())):
                raise
    yield from [(start, _completed(record))] if record else ()


def _token(text: str, position: int) -> tuple[str, int]:
    match = _TOKEN.match(text, position)
    if match is None:
        raise KabiError("the print ends before its closing brace")
    return match[1], match.end()


def _value(text: str, position: int, depth: int) -> tuple[Any, int]:
    word, position = _token(text, position)
    if word != "{":
        return word, position
    if depth > MAX_NESTING:
        raise KabiError(TOO_DEEP)
    items: list[Any] = []
    fields: dict[str, Any] = {}
    while word != "}":
        item, position = _value(text, position, depth + 1)
        word, position = _token(text, position)
        if word == "=" and isinstance(item, str):
            fields[item], position = _value(text, position, depth + 1)
            word, position = _token(text, position)
        count = 1
        # After a value may come a repeat count, the symbol at an address, or the string there.
        while word[0] in '<"':
            repeats = re.fullmatch(r"<repeats\s+(\d{1,9})\s+times>", word)
            count, item = int(repeats[1]) if repeats else count, word if word[0] == '"' else item
            word, position = _token(text, position)
        if word == "...":
            raise KabiError("gdb cut the array short; print it again after `set print elements unlimited`")
        if word not in (",", "}") or len(items) + count > MAX_ARGS:
            too_many = f"it has more entries than kabi's limit of {MAX_ARGS:,}"
            raise KabiError(too_many if word in (",", "}") else f"cannot read {word[:20]!r} here")
        items += [item] * count
    return fields or items, position


def _name(item: Any) -> str | None:
    match = re.match(r'";([^;]*);', item) if isinstance(item, str) else None
    return match[1] if match and match[1] != "unknown" else None


def _struct(fields: dict[str, Any]) -> dict[str, Any]:
    """The arrays' addresses mean nothing outside the process."""
    record = {name: value for name, value in fields.items() if name not in _ARRAY_NAMES}
    if isinstance(bit_fields := record.get("Flags"), dict):
        record["Flags"], shift = 0, 0
        for name, value in bit_fields.items():
            record["Flags"] |= spelling.number(value) << shift
            shift += _FLAG_WIDTHS.get(name, 1)
    return record


def _completed(record: dict[str, Any]) -> dict[str, Any]:
    """Without any array, only the count is known."""
    return record if any(name in record for name in _ARRAY_NAMES) else record | {"args": None}
