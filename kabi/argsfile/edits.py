"""Changes to a YAML or JSON text that leave every other character where it is."""

import re
from bisect import bisect
from collections.abc import Sequence

from kabi.argsfile.tree import Node

_BLANK = re.compile(r"\s*")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_ONLY_A_COMMENT = re.compile(r"[ \t]*+(,?)[ \t]*+(#[^\r\n]*)?(?=[\r\n])")


class Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        first_break = re.search(r"\r\n?|\n", text)
        self.newline = first_break[0] if first_break else "\n"
        self._line_starts = [0, *(end.end() for end in re.finditer(self.newline[-1], text))]
        # Launches that share a node through an alias ask for the same edit, which is made once.
        self._edits: dict[tuple[int, int, str], None] = {}

    def result(self) -> str:
        pieces, done = [], 0
        for start, end, replacement in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [self.text[done:start], replacement]
            done = max(done, end)
        return "".join([*pieces, self.text[done:]])

    def _splice(self, start: int, end: int, replacement: str) -> None:
        self._edits[start, end, replacement] = None

    def spelled(self, node: Node) -> str:
        return self.text[node.start : node.end]

    def _line_start(self, offset: int) -> int:
        return self._line_starts[bisect(self._line_starts, offset) - 1]

    def _line_end(self, offset: int) -> int:
        rest = _REST_OF_LINE.match(self.text, offset)
        return rest.end() if rest else offset

    def _new_line_at(self, offset: int) -> str:
        """A line break, and the indentation that reaches the column of an offset."""
        return self.newline + re.sub(r"\S", " ", self.text[self._line_start(offset) : offset])

    def _dash(self, item: Node) -> int:
        dashes = re.finditer(r"^[ \t]*(-)", self.text[max(0, item.start - 4096) : item.start].replace("\r", "\n"), re.M)
        return max(0, item.start - 4096) + [dash.start(1) for dash in dashes][-1]

    def replace(self, node: Node, text: str) -> None:
        self._splice(node.start, node.end, text if node.end > node.start else f" {text}")

    def separator(self, collection: Node, parts: Sequence[Node]) -> str:
        """What the collection has between its parts, which are its items or its keys."""
        if not parts:
            return ", "
        alone = _BLANK.fullmatch(self.text, self._line_start(parts[-1].start), parts[-1].start)
        if alone or not collection.flow:
            return "," * collection.flow + self._new_line_at(parts[-1].start)
        return "," if self.text[parts[-1].start - 1] == "," else ", "

    def mapping_like(self, model: Node, pairs: Sequence[tuple[str, str]]) -> str:
        """A new mapping, laid out as an existing one is."""
        keys, first_value = model.children[::2], model.children[1]
        colon = self.text[keys[0].end : first_value.start]
        colon = colon if colon.strip() == ":" and colon != ":" and self.newline not in colon else ": "
        body = self.separator(model, keys).join(key + colon + value for key, value in pairs)
        if not model.flow:
            return body
        padding = (self.text[model.start + 1 : keys[0].start], self.text[model.children[-1].end : model.end - 1])
        opening, closing = (space if not space.strip() else "" for space in padding)
        return "{" + opening + body + closing + "}"

    def prepend_pair(self, mapping: Node, key: str, value: str) -> None:
        keys = mapping.children[::2]
        self._splice(keys[0].start, keys[0].start, f"{key}: {value}{self.separator(mapping, keys)}")

    def append(self, items: Node, text: str) -> None:
        if not items.children:
            self._splice(items.end - 1, items.end - 1, text)
            return
        last = items.children[-1]
        if not items.flow:
            dash, end = self._dash(last), self._line_end(last.end)
            gap = self.text[dash + 1 : last.start]
            self._splice(
                end, end, f"{self._new_line_at(dash)}-{self._new_line_at(last.start) if '#' in gap else gap}{text}"
            )
            return
        separator, rest = self.separator(items, items.children), _ONLY_A_COMMENT.match(self.text, last.end)
        if rest and rest[2] and self.newline in separator:
            # The comment stays beside the item that it describes.
            self._splice(last.end, last.end, "" if rest[1] else ",")
            self._splice(rest.end(), rest.end(), separator[1:] + text + rest[1])
        else:
            self._splice(last.end, last.end, separator + text)

    def remove_last(self, items: Node, key: Node) -> None:
        *others, last = items.children
        if items.flow and not others:
            self._splice(self.text.index("[", items.start) + 1, items.end - 1, "")
        elif items.flow:
            between = self.text[others[-1].end : last.start]
            kept = between.replace(",", "", 1) if "#" in between else ""
            ends_line = (rest := _ONLY_A_COMMENT.match(self.text, last.end)) and not rest[1]
            self._splice(others[-1].end, last.end, kept.rstrip() if ends_line else kept)
        else:
            self._splice(self._line_start(self._dash(last)) - len(self.newline), self._line_end(last.end), "")
            if not others:
                colon = self.text.index(":", key.end) + 1
                self._splice(colon, colon, " []")
