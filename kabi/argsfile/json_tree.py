"""JSON as a tree of positions, which are found only for the parts that someone asks about."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from kabi.argsfile.tree import TOO_DEEP, Node
from kabi.model.errors import Damaged, PastLimit
from kabi.model.limits import MAX_NESTING

# Given a key of the outermost mapping, returns what is to be made of each item of its list, if anything.
Digests = Callable[[str], Callable[[Any], Any] | None]

_SPACE = re.compile(r"[ \t\r\n]*")
_COMMA = re.compile(r"[ \t\r\n]*(,?)[ \t\r\n]*")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_PLAIN = json.JSONDecoder()


class Digested(NamedTuple):
    """Stands in a list for an item that was read at once. A trace's parsed items would take gigabytes."""

    text: str
    start: int
    end: int
    result: Any


class _DigestedList(Node):
    def child(self, step: str | int) -> Node | None:
        return node_at(self.value[step].text, self.value[step].start) if isinstance(step, int) else None


def json_tree(text: str, digests: Digests) -> Node:
    """Parses a whole text."""
    try:
        return _Parser(text, digests).document()
    except json.JSONDecodeError as error:
        raise Damaged(f"invalid JSON: {error.msg}", f"line {error.lineno}") from None
    except RecursionError:
        raise PastLimit(TOO_DEEP) from None
    except ValueError:
        raise PastLimit("a number has thousands of digits") from None


def node_at(text: str, start: int) -> Node:
    """Parses again the value that starts at an offset of valid JSON."""
    value, end = _PLAIN.raw_decode(text, start)
    return _node(text, start, end, value)


def check_nesting(value: Any, depth: int) -> None:
    """Refuses a value that passes the limit, given how deep it lies itself."""
    level = [value] if isinstance(value, dict | list) else []
    # A whole level in one comprehension saves a call for each of a large file's values.
    for _ in range(MAX_NESTING - depth):
        contents = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in contents for item in items if isinstance(item, (dict, list))]
    if any(level):
        raise PastLimit(TOO_DEEP)


class _Parser:
    """Walks the outermost mapping and its long lists. The library parses each value in them."""

    def __init__(self, text: str, digests: Digests) -> None:
        self._text = text
        self._digests = digests
        self._decode = json.JSONDecoder(object_pairs_hook=_without_repeats).raw_decode

    def document(self) -> Node:
        start = self._skip(0)
        root = self._mapping(start) if self._text.startswith("{", start) else self._value(start, depth=0)
        end = self._skip(root.end)
        if end < len(self._text):
            raise json.JSONDecodeError("Extra data", self._text, end)
        return root

    def _value(self, start: int, depth: int) -> Node:
        value, end = self._decode(self._text, start)
        check_nesting(value, depth)
        return _node(self._text, start, end, value)

    def _mapping(self, start: int) -> Node:
        children: list[Node] = []
        offset = self._skip(start + 1)
        has_more = not self._text.startswith("}", offset)
        while has_more:
            self._expect('"', offset, "property name enclosed in double quotes")
            key = self._value(offset, depth=1)
            offset = self._skip(self._expect(":", self._skip(key.end), "':' delimiter"))
            digest = self._digests(key.value) if self._text.startswith("[", offset) else None
            value = self._list(offset, digest) if digest else self._value(offset, depth=1)
            children += [key, value]
            offset, has_more = self._after_item(value.end)
        root = Node(start, self._expect("}", offset, "',' delimiter"), None)
        root.children = children
        root.value = _without_repeats([(key.value, value.value) for key, value in root.own_pairs()])
        return root

    def _list(self, start: int, digest: Callable[[Any], Any]) -> Node:
        items = []
        offset = self._skip(start + 1)
        has_more = not self._text.startswith("]", offset)
        while has_more:
            value, end = self._decode(self._text, offset)
            items.append(Digested(self._text, offset, end, digest(value)))
            offset, has_more = self._after_item(end)
        return _DigestedList(start, self._expect("]", offset, "',' delimiter"), items)

    def _after_item(self, offset: int) -> tuple[int, bool]:
        """Returns where the next thing starts, and whether a comma came before it."""
        gap = _COMMA.match(self._text, offset)
        assert gap
        return gap.end(), bool(gap[1])

    def _expect(self, mark: str, offset: int, what: str) -> int:
        if not self._text.startswith(mark, offset):
            raise json.JSONDecodeError(f"Expecting {what}", self._text, offset)
        return offset + 1

    def _skip(self, offset: int) -> int:
        return _past(_SPACE, self._text, offset)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Makes the dict of a JSON object, and refuses a key that comes twice."""
    # Comparing lengths spares every sound object the loop.
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise Damaged(f"the key {key!r} is given twice")
            seen.add(key)
    return mapping


def _node(text: str, start: int, end: int, value: Any) -> Node:
    if isinstance(value, dict | list):
        return Node(start, end, value, find_children=partial(_children, text, start + 1, end - 1))
    return Node(start, end, value)


def _children(text: str, start: int, end: int) -> list[Node]:
    """Parses what lies between two brackets again, this time noting the place of each key and value."""
    children = []
    offset = _past(_BETWEEN_VALUES, text, start)
    while offset < end:
        children.append(node_at(text, offset))
        offset = _past(_BETWEEN_VALUES, text, children[-1].end)
    return children


def _past(gap: re.Pattern[str], text: str, offset: int) -> int:
    match = gap.match(text, offset)
    return match.end() if match else offset
