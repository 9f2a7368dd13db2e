"""A YAML or JSON document whose values remember where they are in the text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kabi.model.limits import MAX_ARGS, MAX_NESTING

# The keys and indices that lead from a document's root to a value.
Path = tuple[str | int, ...]

TOO_DEEP = f"it is nested more than {MAX_NESTING} deep, which is kabi's limit"
TOO_MANY_ENTRIES = f"it has more entries than kabi's limit of {MAX_ARGS:,}"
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
