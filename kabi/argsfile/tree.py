"""A YAML or JSON document whose values remember where they are in the text."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kabi.model.errors import KabiError
from kabi.model.limits import MAX_NESTING

TOO_DEEP = f"it is nested more than {MAX_NESTING} deep, which is kabi's limit"
Path = tuple[str | int, ...]
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


@dataclass(eq=False)
class Node:
    start: int
    end: int
    value: Any
    # Whether a list or a mapping is written between brackets.
    flow: bool = True
    find_children: Callable[[], list["Node"]] = list
    # For a YAML alias, the node that it stands for; for a mapping, those that `<<` merges into it.
    origins: tuple["Node", ...] = ()
    # In YAML, with its aliases expanded: how many values it holds, and how deep the deepest lies.
    weight: int = 1
    height: int = 0

    @cached_property
    def children(self) -> list["Node"]:
        """A list's items, or a mapping's keys and values in turn."""
        return self.find_children()

    @property
    def written(self) -> "Node":
        """The node that spells out this one's content."""
        return self.origins[0].written if self.origins and not self.children else self

    def pairs(self) -> Iterator[tuple["Node", "Node"]]:
        own: Node | None = self
        while own:
            own = own.written
            yield from zip(own.children[::2], own.children[1::2], strict=False)
            own = own.origins[0] if own.origins else None

    def child(self, step: str | int) -> "Node | None":
        if isinstance(self.value, dict):
            return next((value for key, value in self.pairs() if key.value == step), None)
        items = self.written.children
        return items[step] if isinstance(step, int) and step < len(items) else None

    def nearest(self, path: Path) -> "Node":
        """The node at the path, or the last one on the way there."""
        child = self.child(path[0]) if path else None
        return child.nearest(path[1:]) if child else self


def spelled_path(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:40]}" for step in path).removeprefix(".")


def line_of(text: str, offset: int) -> str:
    breaks = text.count("\n", 0, offset) or text.count("\r", 0, offset)
    return f"line {breaks + 1}"


def json_tree(text: str) -> Node:
    """Positions are found only for the parts that someone asks about."""
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise KabiError(f"invalid JSON: {error.msg}", f"line {error.lineno}") from None
    except RecursionError:
        raise KabiError(TOO_DEEP) from None
    except ValueError:
        raise KabiError("a number has thousands of digits") from None
    _check_nesting(value)
    return _json_node(text, len(text) - len(text.lstrip()), len(text.rstrip()), value)


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        contents = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in contents for item in items if isinstance(item, (dict, list))]
    if any(level):
        raise KabiError(TOO_DEEP)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise KabiError(f"the key {key!r} is given twice")
            seen.add(key)
    return mapping


def _json_node(text: str, start: int, end: int, value: Any) -> Node:
    def children() -> list[Node]:
        found, offset, decode = [], start + 1, json.JSONDecoder().raw_decode
        while isinstance(value, dict | list):
            gap = _BETWEEN_VALUES.match(text, offset)
            if gap is None or gap.end() >= end - 1:
                break
            item, offset = decode(text, gap.end())
            found.append(_json_node(text, gap.end(), offset, item))
        return found

    return Node(start, end, value, find_children=children)
