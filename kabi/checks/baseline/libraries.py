"""Which library of a baseline is which of today's."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby, takewhile
from typing import NamedTuple

from kabi.checks.identity import library_name, without_versions

_WHEEL_TAGS = re.compile(r"(?:-[^-]+){3}\.whl$")
# Python's release in the name of an extension.
_PYTHON_TAG = re.compile(r"\.(?:cpython-|cp)3\d+t?(?=-)")


class _Place(NamedTuple):
    """A path, in the parts by which it is compared."""

    # The package's name without a wheel's tags, and the file's own. Two places that differ in it never pair.
    family: tuple[str, str]
    # From the file's own name outwards, with the outermost package's version left out.
    steps: list[str]
    # The same, with every version left out.
    bare_steps: list[str]


def earlier_paths(old_paths: Iterable[str], new_paths: Iterable[str]) -> dict[str, str]:
    """For each of today's paths, the one that the library had in the baseline.

    Among libraries of one name the most alike pair first, so a further copy in another folder or wheel is new.
    """
    old = {path: _place(path) for path in old_paths}
    old_by_family = defaultdict(list)
    for path, place in old.items():
        old_by_family[place.family].append(path)
    pairs = []
    for path in set(new_paths):
        place = _place(path)
        pairs += [(_likeness(old[was], place), was, path) for was in old_by_family[place.family]]

    earlier: dict[str, list[str]] = {}
    taken: set[str] = set()
    for _, equally_alike in groupby(sorted(pairs, reverse=True), key=lambda pair: pair[0]):
        free = [(was, path) for _, was, path in equally_alike if was not in taken and path not in earlier]
        for was, path in free:
            earlier.setdefault(path, []).append(was)
            taken.add(was)
    return {path: _nearest(path, were) for path, were in earlier.items()}


def _nearest(path: str, were: list[str]) -> str:
    """Of packages that differ only in their versions, such as 1.0+cu126 and 1.0+cu130, the one most like the path."""
    return max(were, key=lambda was: (was == path, len(_words([was]) & _words([path]))))


def _place(path: str) -> _Place:
    outermost, *inner = path.replace("\\", "/").split("!")
    *folders, name = outermost.split("/")
    package = library_name(f"{name}!").removesuffix("!") if inner else ""
    steps = [*folders, package or name, *(step for part in inner for step in part.split("/"))][::-1]
    family = _WHEEL_TAGS.sub("", package).lower(), without_versions(_PYTHON_TAG.sub("", steps[0]))
    return _Place(family, steps, [without_versions(step) for step in steps])


def _likeness(old: _Place, new: _Place) -> tuple[int, int, int]:
    """How far the paths agree from the file's name outwards, and then in how many words."""
    shared_words = _words(old.steps) & _words(new.steps)
    return _agreeing(old.bare_steps, new.bare_steps), _agreeing(old.steps, new.steps), len(shared_words)


def _agreeing(old: list[str], new: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))))


def _words(steps: list[str]) -> set[str]:
    return {word for step in steps for word in re.split(r"[-_.+/!]", step)}
