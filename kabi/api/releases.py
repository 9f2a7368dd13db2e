"""Reads two releases, with the debug information that comparing them can use."""

import os
from dataclasses import replace

from kabi.api.inspect import inspect_all
from kabi.checks.changes.files import libraries_by_name, paired_libraries
from kabi.checks.changes.wanted_debug import wanted_debug
from kabi.model.binary import Inspection
from kabi.scan.question import Question
from kabi.scan.source import STANDARD_INPUT


def inspect_releases(old: str, new: str, question: Question) -> tuple[Inspection, Inspection]:
    """The first look takes only fingerprints. A second reads the DWARF of the images that differ, if any have it."""
    if not (_can_be_read_twice(old) and _can_be_read_twice(new)):
        return _both(old, new, replace(question, image_debug=True))
    before, after = _both(old, new, replace(question, image_debug=True, debug_of=frozenset()))
    wanted: set[bytes] = set()
    for was, now in paired_libraries(libraries_by_name(old, before.files), libraries_by_name(new, after.files)):
        wanted |= wanted_debug(was, now)
    if not wanted:
        return before, after
    del before, after
    return _both(old, new, replace(question, image_debug=True, debug_of=frozenset(wanted)))


def _both(old: str, new: str, question: Question) -> tuple[Inspection, Inspection]:
    return inspect_all([old], question), inspect_all([new], question)


def _can_be_read_twice(path: str) -> bool:
    return path != STANDARD_INPUT and (os.path.isfile(path) or os.path.isdir(path))  # noqa: PTH112, PTH113
