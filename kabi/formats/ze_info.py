"""The YAML of a zebin's `.ze_info`: a few long lists, whose entries are parsed one at a time.

So damage costs only its own entry, and megabytes of text never become one tree.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import yaml_rs

from kabi.formats.cursor import text
from kabi.model.errors import Damaged, PastLimit
from kabi.model.limits import MAX_ZE_INFO_ENTRY

_TOP_KEY = re.compile(rb"\n(\w+):")
_ENTRY_START = re.compile(rb"\n *- ")
# The library recurses into nested blocks, and a deep enough nest kills the process. Each level takes a column.
_NESTING_AS_SPACES = bytes.maketrans(b"\t-?:", b"    ")
_TOO_DEEP = b" " * 256
_NO_ALIASES = yaml_rs.AliasLimits(max_total_replayed_events=0)
# The library takes an identifier such as _1 for a number.
_NAME_LIKE_A_NUMBER = re.compile(rb"name: +(_+\d\w*)(?=\r?$)", re.M)


class Record:
    """A mapping, whose values are checked as they are asked for. A getter without a default requires its key."""

    def __init__(self, value: object, what: str) -> None:
        if not isinstance(value, dict):
            raise Damaged(f"{what} is no mapping")
        self._values = value

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def number(self, key: str, default: int | None = None) -> int:
        return _number(self._values.get(key, default), key)

    def optional_number(self, key: str) -> int | None:
        """None if the key is left out, or has the -1 that stands for that."""
        return None if self._values.get(key, -1) == -1 else self.number(key)

    def numbers(self, key: str) -> list[int]:
        return [_number(value, key) for value in self._list(key)]

    def word(self, key: str, default: str | None = None) -> str:
        value = self._values.get(key, default)
        if not isinstance(value, str):
            raise Damaged(f"{key} is missing, or is no text")
        return value

    def flag(self, key: str) -> bool:
        return self._values.get(key) is True

    def record(self, key: str) -> "Record":
        return Record(self._values.get(key, {}), key)

    def records(self, key: str) -> list["Record"]:
        return [Record(value, f"an entry of {key}") for value in self._list(key)]

    def _list(self, key: str) -> list[object]:
        values = self._values.get(key) or []
        if not isinstance(values, list):
            raise Damaged(f"{key} is no list")
        return values


def _number(value: object, key: str) -> int:
    if type(value) is not int or not 0 <= value < 1 << 32:
        raise Damaged(f"{key} is missing, or is no count")
    return value


class ZeInfo:
    """The text, cut at its top-level keys."""

    def __init__(self, data: memoryview) -> None:
        self._text = b"\n" + bytes(data).rstrip(b"\0")
        keys = list(_TOP_KEY.finditer(self._text))
        ends = [*(key.start() for key in keys), len(self._text)][1:]
        self._spans = {text(key[1]): (key.end(), end) for key, end in zip(keys, ends, strict=True)}

    def __contains__(self, key: str) -> bool:
        return key in self._spans

    @property
    def version(self) -> str | None:
        """As it is spelled: YAML would make 1.1 of an unquoted 1.10."""
        start, end = self._spans.get("version", (0, 0))
        spelled = re.match(rb"""\s*['"]?(\d{1,9}\.\d{1,9})""", self._text[start:end])
        return text(spelled[1]) if spelled else None

    def entries(self, key: str) -> Iterator[tuple[int, bytes]]:
        """The offset and the text of each entry of a top-level list."""
        start, end = self._spans.get(key, (0, 0))
        first = _ENTRY_START.search(self._text, start, end)
        if first is None:
            return
        starts = [each.start() for each in re.compile(first[0]).finditer(self._text, start, end)]
        for entry_start, entry_end in pairwise([*starts, end]):
            yield entry_start, self._text[entry_start:entry_end]


def parse(entry: bytes) -> Record:
    """One of `ZeInfo.entries`."""
    if len(entry) > MAX_ZE_INFO_ENTRY:
        raise PastLimit(f"an entry is longer than {MAX_ZE_INFO_ENTRY >> 20} MiB, which is kabi's limit")
    # The library would stop at a NUL without a word.
    if b"\0" in entry or _TOO_DEEP in entry.translate(_NESTING_AS_SPACES):
        raise Damaged("an entry has a NUL byte, or is nested without end")
    quoted = _NAME_LIKE_A_NUMBER.sub(rb"name: '\1'", entry)
    try:
        items = yaml_rs.loads(text(quoted), parse_datetime=False, alias_limits=_NO_ALIASES)
    except (ValueError, TypeError):
        raise Damaged("an entry is no valid YAML") from None
    if not isinstance(items, list) or len(items) != 1:
        raise Damaged("an entry is no single item of a list")
    return Record(items[0], "an entry")
