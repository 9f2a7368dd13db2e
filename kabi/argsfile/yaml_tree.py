"""YAML as a tree of positions. Scalars stay text: the field decides what `010` or `n` means, not YAML."""

from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from kabi.argsfile.tree import TOO_DEEP, Node, line_of
from kabi.model.errors import Damaged, KabiError, PastLimit
from kabi.model.limits import MAX_ALIASED_VALUES, MAX_NESTING

_NULLS = ("", "~", "null", "none")
_MERGE_KEY = "<<"
_TOO_HEAVY = f"its aliases expand to more values than kabi's limit of {MAX_ALIASED_VALUES:,}"


def yaml_trees(text: str) -> list[Node]:
    """Returns a tree for each document that is not empty."""
    try:
        return _Builder(text).documents()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        # ruamel has no error of its own for this, and only quotes the character.
        is_tab = repr("\t") in str(error.problem)
        cause = "a tab is used for indentation" if is_tab else error.problem
        place = line_of(text, mark.index) if mark else None
        raise Damaged(f"invalid YAML: {cause}", place) from None
    except ReaderError as error:
        message = f"invalid YAML: it has the control character {error.character:#x}"
        raise Damaged(message, line_of(text, error.position)) from None
    # ruamel asserts on a %YAML version that it does not know, and lets a bad escape's ValueError through.
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        first_line = str(error).splitlines()[0]
        raise Damaged(f"invalid YAML: {first_line}") from None


class _Builder:
    """Builds nodes from the parser's events. An alias shares the value of its anchor, so nothing is expanded."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._events = iter(YAML(typ="safe", pure=True).parse(text))
        self._anchors: dict[str, Node] = {}

    def documents(self) -> list[Node]:
        roots = []
        for event in self._events:
            if isinstance(event, events.NodeEvent):
                roots.append(self._node(event, depth=0))
        return [root for root in roots if root.value is not None]

    def _error(self, message: str, offset: int) -> KabiError:
        return Damaged(message, line_of(self._text, offset))

    def _past_limit(self, message: str, offset: int) -> KabiError:
        return PastLimit(message, line_of(self._text, offset))

    def _node(self, event: Any, depth: int) -> Node:
        """Returns the node that starts with an event, and takes the rest of its events."""
        if depth > MAX_NESTING:
            raise self._past_limit(TOO_DEEP, event.start_mark.index)
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        node = _scalar(event) if isinstance(event, events.ScalarEvent) else self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, event: Any) -> Node:
        start = event.start_mark.index
        origin = self._anchors.get(event.anchor)
        if origin is None:
            raise self._error(f"the alias *{event.anchor} is not defined, or holds itself", start)
        end = event.end_mark.index
        return Node(start, end, origin.value, origins=(origin,), weight=origin.weight, height=origin.height)

    def _collection(self, opening: Any, depth: int) -> Node:
        children = []
        event = next(self._events)
        while not isinstance(event, events.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
            event = next(self._events)
        # A block ends where its last value does, not after the comments that follow it.
        end = event.end_mark.index if opening.flow_style else children[-1].end
        node = Node(opening.start_mark.index, end, value=None, flow=bool(opening.flow_style))
        node.children = children
        if isinstance(opening, events.MappingStartEvent):
            self._fill_mapping(node)
        else:
            node.value = [child.value for child in children]
        self._measure(node, depth)
        return node

    def _fill_mapping(self, node: Node) -> None:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.own_pairs():
            if not isinstance(key.value, str):
                raise self._error("a key must be a word", key.start)
            if key.value in own:
                raise self._error(f"the key {key.value!r} is given twice", key.start)
            if key.value == _MERGE_KEY and isinstance(value.value, dict):
                merged = value.value
                node.origins = (value,)
            else:
                own[key.value] = value.value
        node.value = merged | own

    def _measure(self, node: Node, depth: int) -> None:
        """Sets a collection's weight and height, and refuses one that is past a limit."""
        for child in node.children:
            node.weight += child.weight
            # What is merged lies no deeper than the mapping's own values.
            height = child.height if child in node.origins else child.height + 1
            node.height = max(node.height, height)
        if depth + node.height > MAX_NESTING:
            raise self._past_limit(TOO_DEEP, node.start)
        if node.weight > MAX_ALIASED_VALUES:
            raise self._past_limit(_TOO_HEAVY, node.start)


def _scalar(event: Any) -> Node:
    is_null = not event.style and event.value.lower() in _NULLS
    return Node(event.start_mark.index, event.end_mark.index, None if is_null else event.value)
