"""Launches that gdb printed: the struct, and then each of its arrays."""

import re
from collections.abc import Iterator
from typing import Any

from kabi.abi.openmp import spelling
from kabi.abi.openmp.kernel_args import ARRAYS, KernelArgsV3
from kabi.argsfile.tree import TOO_DEEP, TOO_MANY_ENTRIES, line_of
from kabi.model.errors import Damaged, KabiError, PastLimit, Unsupported, located
from kabi.model.limits import MAX_ARGS, MAX_NESTING

# Not in a comment, where someone may have kept the print that an args file was made from.
_UNCOMMENTED_STRUCT = re.compile(r"(?m)(?:^|\r)[^#\r\n\"]{0,20}?\$\d+ = \{\s*Version = ")
_STRUCT = re.compile(r"\{\s*Version = ")
_PRINT = re.compile(r"\$\d+ = (?=\{)")
# A string, a note in angle brackets, gdb's mark of a cut, a word, or one sign.
_TOKEN = re.compile(r'\s*("(?:\\.|[^"\\])*"|<[^<>]*(?:<[^<>]*>[^<>]*)*>|\.\.\.|[-\w]+|\S)')
_REPEATS = re.compile(r"<repeats\s+(\d{1,9})\s+times>")
# An entry's name is stored as ";name;file;line;column;;".
_STORED_NAME = re.compile(r'";([^;]*);')
_ARRAY_NAMES = [KernelArgsV3.members()[name].c_name for name in ARRAYS]
_ARRAY_NAME = re.compile("|".join(_ARRAY_NAMES))
# The bit fields of Flags that are wider than one bit.
_FLAG_WIDTHS = {"DynCGroupMemFallback": 2}
_LONGEST_QUOTE = 20


def is_print(text: str) -> bool:
    """Tells whether gdb printed a launch's struct in the text."""
    # The plain search spares a large JSON file the slow pattern.
    return "Version = " in text and bool(_UNCOMMENTED_STRUCT.search(text))


def records(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields the offset of each launch, and the launch in the struct's spelling."""
    record: dict[str, Any] = {}
    record_offset = 0
    previous_end = 0
    for printed in _PRINT.finditer(text):
        # An array is known by the command that printed it.
        named = _ARRAY_NAME.findall(text, previous_end, printed.start())
        previous_end = printed.end()
        try:
            if _STRUCT.match(text, printed.end()):
                if record:
                    yield record_offset, _completed(record)
                fields, previous_end = _value(text, printed.end(), depth=0)
                record = _struct(fields)
                record_offset = printed.start()
            elif record and named:
                items, previous_end = _value(text, printed.end(), depth=0)
                array = named[-1]
                record[array] = [_name(item) for item in items] if array == "ArgNames" else items
        except KabiError:
            # Counting lines only after a failure keeps a long file from taking quadratic time.
            with located(line_of(text, printed.start())):
                raise
    if record:
        yield record_offset, _completed(record)


def _token(text: str, position: int) -> tuple[str, int]:
    """Returns the next token, and the position after it."""
    match = _TOKEN.match(text, position)
    if match is None:
        raise Damaged("the print ends before its closing brace")
    return match[1], match.end()


def _value(text: str, position: int, depth: int) -> tuple[Any, int]:
    """Returns a word, an array's list or a struct's dict, and the position after it."""
    token, position = _token(text, position)
    if token != "{":
        return token, position
    if depth > MAX_NESTING:
        raise PastLimit(TOO_DEEP)
    items: list[Any] = []
    fields: dict[str, Any] = {}
    while token != "}":
        item, position = _value(text, position, depth + 1)
        token, position = _token(text, position)
        if token == "=" and isinstance(item, str):
            fields[item], position = _value(text, position, depth + 1)
            token, position = _token(text, position)
        count = 1
        # After a value may come the string at that address, the symbol there, or a repeat count.
        while token[0] in '<"':
            if token[0] == '"':
                item = token
            elif repeats := _REPEATS.fullmatch(token):
                count = int(repeats[1])
            token, position = _token(text, position)
        if token == "...":
            raise Unsupported("gdb cut the array short; print it again after `set print elements unlimited`")
        if token not in (",", "}"):
            raise Unsupported(f"cannot read {token[:_LONGEST_QUOTE]!r} here")
        if len(items) + count > MAX_ARGS:
            raise PastLimit(TOO_MANY_ENTRIES)
        items += [item] * count
    return fields or items, position


def _name(item: Any) -> str | None:
    match = _STORED_NAME.match(item) if isinstance(item, str) else None
    if match is None or match[1] == "unknown":
        return None
    return match[1]


def _struct(fields: dict[str, Any]) -> dict[str, Any]:
    """Returns the struct's fields without the arrays' addresses, which mean nothing outside the process."""
    record = {name: value for name, value in fields.items() if name not in _ARRAY_NAMES}
    if isinstance(record.get("Flags"), dict):
        record["Flags"] = _packed_flags(record["Flags"])
    return record


def _packed_flags(bit_fields: dict[str, Any]) -> int:
    flags = 0
    shift = 0
    for name, value in bit_fields.items():
        flags |= spelling.number(value) << shift
        shift += _FLAG_WIDTHS.get(name, 1)
    return flags


def _completed(record: dict[str, Any]) -> dict[str, Any]:
    """Marks the entries as unknown if no array was printed."""
    if any(name in record for name in _ARRAY_NAMES):
        return record
    return record | {"args": None}
