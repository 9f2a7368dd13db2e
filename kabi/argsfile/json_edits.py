"""Edits a long list of launches in JSON. An edit is worked out once for all that are laid out alike."""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from kabi.argsfile.edits import Edit
from kabi.argsfile.json_tree import Digested
from kabi.model.launch import Launch

# Given the text of one launch, the launch before and the launch after, returns the edits within that text.
Work = Callable[[str, Launch, Launch], list[Edit]]

# Inside a string these quotes would be escaped, and no record within a launch has such keys.
_VERSION = re.compile(r'"version"\s*:\s*(\d+)(?=\s*[,}])')
_COUNT = re.compile(r'"num_args"\s*:\s*(\d+)(?=\s*[,}])')
_ENTRIES = re.compile(r'"args"\s*:\s*\[')
_DIGITS = b"0123456789abcdef"
_decode = json.JSONDecoder().raw_decode


class _Layout(NamedTuple):
    """The offsets at which an edit can start or end, and all of the text that it can depend on."""

    marks: tuple[int, ...]
    spelling: Hashable


def edits(changes: Iterable[tuple[Digested, Launch]], work: Work) -> Iterator[Edit]:
    """Yields the edits that make each item the launch beside it, in the order of the text."""
    # For a spelling and a change: edits whose start and end are indices of marks.
    patterns: dict[Hashable, list[Edit]] = {}
    for (text, start, end, before), after in changes:
        item = text[start:end]
        marks, spelling = _layout(item, before.num_args or 0) or ((), None)
        added = (after.args or ())[before.num_args :]
        key = spelling, before.num_args, after.num_args, after.version, added
        if marks and (pattern := patterns.get(key)):
            for first, last, replacement in pattern:
                yield Edit(start + marks[first], start + marks[last], replacement)
            continue
        found = work(item, before, after)
        if all(edit.start in marks and edit.end in marks for edit in found):
            patterns[key] = [Edit(marks.index(first), marks.index(last), new) for first, last, new in found]
        for first, last, replacement in found:
            yield Edit(start + first, start + last, replacement)


def _layout(item: str, count: int) -> _Layout | None:
    """Returns None for a launch whose keys are not those that kabi writes."""
    version = _VERSION.search(item)
    stated = _COUNT.search(item)
    entries = _ENTRIES.search(item)
    if not (version and stated and entries):
        return None
    last_but_one = last = entries.end()
    for _ in range(count):
        last_but_one = last
        _, last = _decode(item, item.index("{", last))
    closing = item.index("]", last)
    # A new entry is written as the last one is, whatever that one's numbers are.
    ending = item[last_but_one:closing].encode().translate(None, _DIGITS)
    marks = (*version.span(1), *stated.span(1), last_but_one, last, closing)
    # Keys can come in any order, and the edits must follow the text.
    order = marks[0] < marks[2], marks[0] < closing, marks[2] < closing
    return _Layout(marks, (version[1], order, ending))
