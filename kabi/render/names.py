"""Shortens C++ names and paths to what tells them apart."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from kabi.images.names import tidy, unqualified

_SHORT_ENOUGH = 60
_NARROWEST = 14
_SMALLEST_WINDOW = 10
_DOTS = "..."
_BRACKET = re.compile(r"[<>()]")


def shortened(names: Iterable[str]) -> dict[str, str]:
    """Maps each name to its longest form that is short enough, or else to the shortest that no other name shares."""
    forms_of = {name: _forms(name) for name in names}
    uses = Counter(form for forms in forms_of.values() for form in set(forms))
    return {name: _best_form(forms, uses) for name, forms in forms_of.items()}


def _best_form(forms: list[str], uses: Counter[str]) -> str:
    distinct = [form for form in forms if uses[form] == 1]
    if not distinct:
        return forms[0]
    for form in distinct:
        if len(form) <= _SHORT_ENOUGH:
            return form
    return distinct[-1]


def _forms(name: str) -> list[str]:
    """Returns the ways to write a name, from the longest to the shortest."""
    full = tidy(name)
    without_parameters = _collapsed(full, "()", keep=0)
    short = unqualified(without_parameters)
    return [full, without_parameters, short, _collapsed(short, "<>", keep=1), _collapsed(short, "<>", keep=0)]


def _collapsed(name: str, pair: str, keep: int) -> str:
    """Replaces the contents of brackets that are nested `keep` deep with dots."""
    opening = pair[0]
    closing = pair[1]
    pieces = []
    depth = 0
    start = 0
    for match in _BRACKET.finditer(name):
        if match[0] == opening:
            depth += 1
            if depth == keep + 1:
                pieces.append(name[start : match.end()])
                start = match.end()
        elif match[0] == closing and depth:
            depth -= 1
            if depth == keep:
                inner = name[start : match.start()]
                pieces.append(inner if len(inner) <= len(_DOTS) else _DOTS)
                start = match.start()
    pieces.append(name[start:])
    return "".join(pieces)


def clipped(names: Sequence[str], width: int) -> list[str]:
    """Cuts each name to the width: in the middle, or around its differences from those that would look the same.

    A name stays whole where that would leave only scraps of it, or would not tell it apart.
    """
    half = max(width - len(_DOTS), _NARROWEST) // 2
    line_of = {name: _without_middle(name, half) for name in names}
    by_start: dict[str, set[str]] = {}
    for name in names:
        by_start.setdefault(name[:half], set()).add(name)
    for alike in by_start.values():
        if len({line_of[name] for name in alike}) < len(alike):
            line_of |= {name: _around_differences(name, alike - {name}, 2 * half + len(_DOTS)) for name in alike}
    uses = Counter(line_of.values())
    return [line_of[name] if uses[line_of[name]] == 1 else name for name in names]


def _without_middle(name: str, half: int) -> str:
    if len(name) <= 2 * half + len(_DOTS):
        return name
    return name[:half] + _DOTS + name[-half:]


def _around_differences(name: str, others: set[str], width: int) -> str:
    """Keeps the start of the name, and a window on each place where it parts from one of the others."""
    if len(name) <= width:
        return name
    differences = sorted({_shared_length(name, other) for other in others})
    for size in range(width // 2, _SMALLEST_WINDOW - 1, -1):
        starts = [_word_start(name, place, size // 2) for place in differences]
        line = _windows(name, width // 2, starts, size)
        if len(line) <= width:
            return line
    return name


def _word_start(name: str, place: int, most: int) -> int:
    """Goes back from a place to the start of its word, by at most `most` letters."""
    start = place
    while start > max(place - most, 0) and name[start - 1].isalnum():
        start -= 1
    return start


def _windows(name: str, head: int, starts: list[int], size: int) -> str:
    """Keeps the first `head` letters and `size` from each start, with dots for what lies between and after them."""
    line = name[:head]
    end = head
    for start in starts:
        if start - end > len(_DOTS):
            line += _DOTS
            end = start
        line += name[end : start + size]
        end = max(end, start + size)
    return line + _DOTS if end < len(name) else line


def shared_folder(paths: list[str]) -> str:
    """Returns the folder, wheel or archive that holds all of the paths, with its separator."""
    if not paths:
        return ""
    # What the first and the last in order share, all share.
    first = min(paths)
    shared = first[: _shared_length(first, max(paths))]
    last_separator = max(shared.rfind("/"), shared.rfind("!"))
    return shared[: last_separator + 1]


def _shared_length(one: str, other: str) -> int:
    """Returns the length of the start that two texts have in common."""
    for index, (letter, other_letter) in enumerate(zip(one, other, strict=False)):
        if letter != other_letter:
            return index
    return min(len(one), len(other))
