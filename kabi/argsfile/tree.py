"""A YAML or JSON document whose values remember where they are in the text."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from kabi.model.errors import Damaged, PastLimit
from kabi.model.limits import MAX_ARGS, MAX_NESTING

# The keys and indices that lead from a document's root to a value.
Path = tuple[str | int, ...]

TOO_DEEP = f"it is nested more than {MAX_NESTING} deep, which is kabi's limit"
TOO_MANY_ENTRIES = f"it has more entries than kabi's limit of {MAX_ARGS:,}"
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_LONGEST_KEY_SHOWN = 40


@dataclass(eq=False)
class Node:
    """A value, and the offsets in the text at which it starts and ends."""

    start: int
    end: int
    value: Any
    # Whether a list or a mapping is written between brackets.
    flow: bool = True
    find_children: Callable[[], list["Node"]] = list
    # For a YAML alias, the node that it stands for; for a mapping, the one that `<<` merges into it.
    origins: tuple["Node", ...] = ()
    # In YAML, with its aliases expanded: how many values it holds, and how deep the deepest lies.
    weight: int = 1
    height: int = 0

    @cached_property
    def children(self) -> list["Node"]:
        """A list's items, or a mapping's keys and values in turn."""
        return self.find_children()

    @property
    def keys(self) -> list["Node"]:
        """The keys that a mapping itself spells out."""
        return self.children[::2]

    @property
    def written(self) -> "Node":
        """The node that spells out this one's content."""
        is_alias = self.origins and not self.children
        return self.origins[0].written if is_alias else self

    def own_pairs(self) -> Iterator[tuple["Node", "Node"]]:
        """Yields each key that a mapping itself spells out, with its value."""
        return zip(self.keys, self.children[1::2], strict=False)

    def pairs(self) -> Iterator[tuple["Node", "Node"]]:
        """Yields each key of a mapping with its value: first its own, then those that are merged into it."""
        mapping = self.written
        yield from mapping.own_pairs()
        while mapping.origins:
            mapping = mapping.origins[0].written
            yield from mapping.own_pairs()

    def child(self, step: str | int) -> "Node | None":
        """Returns the value at a key or an index, if there is one."""
        if isinstance(self.value, dict):
            return next((value for key, value in self.pairs() if key.value == step), None)
        items = self.written.children
        if isinstance(step, int) and step < len(items):
            return items[step]
        return None

    def nearest(self, path: Path) -> "Node":
        """Returns the node at the path, or the last one on the way there."""
        node = self
        for step in path:
            child = node.child(step)
            if child is None:
                break
            node = child
        return node


def spelled_path(path: Path) -> str:
    """Writes a path as in "args[1].size"."""
    steps = [f"[{step}]" if isinstance(step, int) else f".{step[:_LONGEST_KEY_SHOWN]}" for step in path]
    return "".join(steps).removeprefix(".")


def line_of(text: str, offset: int) -> str:
    """Names the line of an offset, as in "line 4"."""
    breaks = text.count("\n", 0, offset) or text.count("\r", 0, offset)
    return f"line {breaks + 1}"


def json_tree(text: str) -> Node:
    """Parses JSON. Positions are found later, and only for the parts that someone asks about."""
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Damaged(f"invalid JSON: {error.msg}", f"line {error.lineno}") from None
    except RecursionError:
        raise PastLimit(TOO_DEEP) from None
    except ValueError:
        raise PastLimit("a number has thousands of digits") from None
    _check_nesting(value)
    start = len(text) - len(text.lstrip())
    end = len(text.rstrip())
    return _json_node(text, start, end, value)


def _check_nesting(value: Any) -> None:
    # A whole level in one comprehension saves a call for each of a trace's millions of values.
    level = [value]
    for _ in range(MAX_NESTING):
        contents = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in contents for item in items if isinstance(item, (dict, list))]
    if any(level):
        raise PastLimit(TOO_DEEP)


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


def _json_node(text: str, start: int, end: int, value: Any) -> Node:
    if isinstance(value, dict | list):
        return Node(start, end, value, find_children=partial(_json_children, text, start + 1, end - 1))
    return Node(start, end, value)


def _json_children(text: str, start: int, end: int) -> list[Node]:
    """Parses what lies between two brackets again, this time noting the place of each key and value."""
    decoder = json.JSONDecoder()
    children = []
    offset = _skip_punctuation(text, start)
    while offset < end:
        value, value_end = decoder.raw_decode(text, offset)
        children.append(_json_node(text, offset, value_end, value))
        offset = _skip_punctuation(text, value_end)
    return children


def _skip_punctuation(text: str, offset: int) -> int:
    gap = _BETWEEN_VALUES.match(text, offset)
    return gap.end() if gap else offset
