"""YAML as a tree of positions. Scalars stay text: the field decides what `010` or `n` means, not YAML."""

from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from kabi.argsfile.tree import TOO_DEEP, Node, line_of
from kabi.model.errors import KabiError
from kabi.model.limits import MAX_ALIASED_VALUES, MAX_NESTING

_NULLS = ("", "~", "null", "none")


def yaml_trees(text: str) -> list[Node]:
    """One tree for each document that is not empty."""
    try:
        builder = _Builder(text, iter(YAML(typ="safe", pure=True).parse(text)))
        starts = (event for event in builder.events if isinstance(event, events.NodeEvent))
        return [node for event in starts if (node := builder.node(event, 0)).value is not None]
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = "a tab is used for indentation" if "'\\t'" in str(error.problem) else error.problem
        raise KabiError(f"invalid YAML: {cause}", line_of(text, mark.index) if mark else None) from None
    except ReaderError as error:
        raise KabiError(
            f"invalid YAML: it has the control character {error.character:#x}", line_of(text, error.position)
        ) from None
    # ruamel asserts on a %YAML version that it does not know, and lets a bad escape's ValueError through.
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise KabiError(f"invalid YAML: {str(error).splitlines()[0]}") from None


class _Builder:
    def __init__(self, text: str, stream: Iterator[Any]) -> None:
        self.text, self.events = text, stream
        self.anchors: dict[str, Node] = {}

    def _fail(self, message: str, offset: int) -> KabiError:
        return KabiError(message, line_of(self.text, offset))

    def node(self, event: Any, depth: int) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if depth > MAX_NESTING:
            raise self._fail(TOO_DEEP, start)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._fail(f"the alias *{event.anchor} is not defined, or holds itself", start)
            origin = self.anchors[event.anchor]
            return Node(start, end, origin.value, origins=(origin,), weight=origin.weight, height=origin.height)
        if isinstance(event, events.ScalarEvent):
            node = Node(start, end, None if not event.style and event.value.lower() in _NULLS else event.value)
        else:
            node = self._collection(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def _collection(self, first: Any, depth: int) -> Node:
        children = []
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            children.append(self.node(event, depth + 1))
        # A block ends where its last value does, not after the comments that follow it.
        end = event.end_mark.index if first.flow_style else children[-1].end
        node = Node(first.start_mark.index, end, [child.value for child in children], bool(first.flow_style))
        node.children = children
        if isinstance(first, events.MappingStartEvent):
            self._make_mapping(node)
        # What `<<` merges lies no deeper than the mapping's own values.
        node.height = max((child.height + (child not in node.origins) for child in children), default=0)
        node.weight += sum(child.weight for child in children)
        if depth + node.height > MAX_NESTING:
            raise self._fail(TOO_DEEP, node.start)
        if node.weight > MAX_ALIASED_VALUES:
            raise self._fail(
                f"its aliases expand to more values than kabi's limit of {MAX_ALIASED_VALUES:,}", node.start
            )
        return node

    def _make_mapping(self, node: Node) -> None:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in zip(node.children[::2], node.children[1::2], strict=True):
            if not isinstance(key.value, str):
                raise self._fail("a key must be a word", key.start)
            if key.value in own:
                raise self._fail(f"the key {key.value!r} is given twice", key.start)
            if key.value == "<<" and isinstance(value.value, dict):
                merged, node.origins = value.value, (value,)
            else:
                own[key.value] = value.value
        node.value = merged | own
