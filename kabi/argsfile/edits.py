"""Changes to a YAML or JSON text that leave every other character where it is."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from kabi.argsfile.tree import Node

_LINE_BREAK = re.compile(r"\r\n?|\n")
_BLANK = re.compile(r"\s*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
# The end of a line that holds no further value.
_LINE_TAIL = re.compile(r"[ \t]*+(?P<comma>,?)[ \t]*+(?P<comment>#[^\r\n]*)?(?=[\r\n])")
_DASH = re.compile(r"^[ \t]*(-)", re.MULTILINE)
# How far before an item its dash is looked for. Comments can lie between the two.
_DASH_REACH = 4096
_PIECES_AT_ONCE = 1 << 13


class Edit(NamedTuple):
    """What takes the place of the text between two offsets."""

    start: int
    end: int
    replacement: str


class Editor:
    """Collects edits, whose positions all refer to the original text, in any order.

    A collection is in flow style if it is written between brackets, and in block style if it is indented.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        first_break = _LINE_BREAK.search(text)
        self.newline = first_break[0] if first_break else "\n"
        self._line_starts = [0]
        self._line_starts += [line_end.end() for line_end in re.finditer(self.newline[-1], text)]
        # An ordered set: launches that share a node through an alias ask for the same edit, which is made once.
        self._edits: dict[Edit, None] = {}

    def edits(self) -> list[Edit]:
        """Returns the edits in the text's order. Insertions at one place come in the order of asking."""
        return sorted(self._edits, key=lambda edit: (edit.start, edit.end))

    def spelled(self, node: Node) -> str:
        """Returns a node as the text has it."""
        return self.text[node.start : node.end]

    def separator(self, collection: Node, parts: Sequence[Node]) -> str:
        """Returns what the collection has between its parts, which are its items or its keys."""
        if not parts:
            return ", "
        start = parts[-1].start
        if not collection.flow:
            return self._new_line_at(start)
        starts_its_line = _BLANK.fullmatch(self.text, self._line_start(start), start)
        if starts_its_line:
            return "," + self._new_line_at(start)
        return "," if self.text[start - 1] == "," else ", "

    def mapping_like(self, model: Node, pairs: Sequence[tuple[str, str]]) -> str:
        """Returns the text of a new mapping, laid out as an existing one is."""
        colon = self._colon_of(model)
        body = self.separator(model, model.keys).join(key + colon + value for key, value in pairs)
        if not model.flow:
            return body
        opening = self._padding(model.start + 1, model.children[0].start)
        closing = self._padding(model.children[-1].end, model.end - 1)
        return "{" + opening + body + closing + "}"

    def replace(self, node: Node, text: str) -> None:
        """Puts a text in a node's place."""
        # A value that was left out sits right against its colon.
        is_left_out = node.end <= node.start
        self._splice(node.start, node.end, f" {text}" if is_left_out else text)

    def prepend_pair(self, mapping: Node, key: str, value: str) -> None:
        """Adds a key and its value at the start of a mapping."""
        keys = mapping.keys
        self._insert(keys[0].start, f"{key}: {value}{self.separator(mapping, keys)}")

    def append(self, items: Node, text: str) -> None:
        """Adds an item at the end of a list."""
        if not items.children:
            self._insert(items.end - 1, text)
        elif items.flow:
            self._append_in_flow(items, text)
        else:
            self._append_in_block(items, text)

    def remove_last(self, items: Node, key: Node) -> None:
        """Removes the last item of the list that is the value of `key`."""
        if items.flow:
            self._remove_last_in_flow(items)
        else:
            self._remove_last_in_block(items, key)

    def _append_in_flow(self, items: Node, text: str) -> None:
        last = items.children[-1]
        separator = self.separator(items, items.children)
        tail = _LINE_TAIL.match(self.text, last.end)
        if tail and tail["comment"] and self.newline in separator:
            # The comment stays beside the item that it describes.
            if not tail["comma"]:
                self._insert(last.end, ",")
            self._insert(tail.end(), separator.removeprefix(",") + text + tail["comma"])
        else:
            self._insert(last.end, separator + text)

    def _append_in_block(self, items: Node, text: str) -> None:
        last = items.children[-1]
        dash = self._dash(last)
        gap = self.text[dash + 1 : last.start]
        # A comment after the last item's dash is not repeated.
        if "#" in gap:
            gap = self._new_line_at(last.start)
        self._insert(self._line_end(last.end), f"{self._new_line_at(dash)}-{gap}{text}")

    def _remove_last_in_flow(self, items: Node) -> None:
        *others, last = items.children
        if not others:
            # An anchor can come before the bracket.
            bracket = self.text.index("[", items.start)
            self._splice(bracket + 1, items.end - 1, "")
            return
        # A comment before the last item is about the one that stays, so only its comma goes.
        between = self.text[others[-1].end : last.start]
        kept = between.replace(",", "", 1) if "#" in between else ""
        tail = _LINE_TAIL.match(self.text, last.end)
        if tail and not tail["comma"]:
            kept = kept.rstrip()
        self._splice(others[-1].end, last.end, kept)

    def _remove_last_in_block(self, items: Node, key: Node) -> None:
        last = items.children[-1]
        previous_line_end = self._line_start(self._dash(last)) - len(self.newline)
        self._splice(previous_line_end, self._line_end(last.end), "")
        # Block style has no empty list.
        if len(items.children) == 1:
            colon = self.text.index(":", key.end)
            self._insert(colon + 1, " []")

    def _splice(self, start: int, end: int, replacement: str) -> None:
        self._edits[Edit(start, end, replacement)] = None

    def _insert(self, offset: int, text: str) -> None:
        self._splice(offset, offset, text)

    def _colon_of(self, mapping: Node) -> str:
        """Returns the first colon of a mapping with the spaces around it, or the usual one if it cannot be reused."""
        colon = self.text[mapping.children[0].end : mapping.children[1].start]
        is_spaced_colon = colon.strip() == ":" and colon != ":"
        return colon if is_spaced_colon and self.newline not in colon else ": "

    def _padding(self, start: int, end: int) -> str:
        """Returns the text between two offsets if it is only space."""
        between = self.text[start:end]
        return between if between.isspace() else ""

    def _line_start(self, offset: int) -> int:
        return self._line_starts[bisect(self._line_starts, offset) - 1]

    def _line_end(self, offset: int) -> int:
        rest = _REST_OF_LINE.match(self.text, offset)
        return rest.end() if rest else offset

    def _new_line_at(self, offset: int) -> str:
        """Returns a line break, and the indentation that reaches the column of an offset."""
        before = self.text[self._line_start(offset) : offset]
        return self.newline + re.sub(r"\S", " ", before)

    def _dash(self, item: Node) -> int:
        """Returns the offset of the dash that starts an item in block style."""
        start = max(0, item.start - _DASH_REACH)
        before = self.text[start : item.start].replace("\r", "\n")
        dashes = list(_DASH.finditer(before))
        return start + dashes[-1].start(1)


def edited(text: str, ordered: Iterable[Edit]) -> str:
    """Returns the text with the edits made."""
    pieces = _pieces(text, ordered)
    result = ""
    # Joining all at once would hold a third copy of the text. In a for loop, CPython grows the result in place.
    for first in pieces:
        result += first + "".join(islice(pieces, _PIECES_AT_ONCE))
    return result


def _pieces(text: str, ordered: Iterable[Edit]) -> Iterator[str]:
    done = 0
    for start, end, replacement in ordered:
        yield text[done:start]
        yield replacement
        done = max(done, end)
    yield text[done:]
