"""Shortens C++ names and paths to what tells them apart."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from kabi.images.names import tidy, unqualified

_SHORT_ENOUGH, _NARROWEST = 60, 14
_BRACKET = re.compile(r"[<>()]")


def _collapsed(name: str, pair: str, keep: int) -> str:
    """Replaces the contents of brackets that are nested `keep` deep with dots."""
    pieces, depth, start = [], 0, 0
    for match in _BRACKET.finditer(name):
        if match[0] == pair[0]:
            depth += 1
            if depth == keep + 1:
                pieces.append(name[start : match.end()])
                start = match.end()
        elif match[0] == pair[1] and depth:
            depth -= 1
            if depth == keep:
                inner = name[start : match.start()]
                pieces.append(inner if len(inner) <= 3 else "...")
                start = match.start()
    return "".join([*pieces, name[start:]])


def _forms(name: str) -> list[str]:
    """From the longest to the shortest."""
    full = tidy(name)
    bare = _collapsed(full, "()", 0)
    short = unqualified(bare)
    return [full, bare, short, _collapsed(short, "<>", 1), _collapsed(short, "<>", 0)]


def shortened(names: Iterable[str]) -> dict[str, str]:
    """For each name, the longest form that is short enough, or else the shortest that no other name shares."""
    forms = {name: _forms(name) for name in names}
    uses = Counter(form for options in forms.values() for form in set(options))
    short = {}
    for name, options in forms.items():
        distinct = [form for form in options if uses[form] == 1] or options[:1]
        short[name] = next((form for form in distinct if len(form) <= _SHORT_ENOUGH), distinct[-1])
    return short


def _shared_length(one: str, other: str) -> int:
    return next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def clipped(names: Sequence[str], width: int) -> list[str]:
    """Each is cut in the middle, or around its difference from those that would then look the same."""
    half = max(width - 3, _NARROWEST) // 2
    middles = [name if len(name) <= 2 * half + 3 else f"{name[:half]}...{name[-half:]}" for name in names]
    lines = []
    for name, middle in zip(names, middles, strict=True):
        alike = [other for other, its in zip(names, middles, strict=True) if its == middle and other != name]
        if alike:
            shared = max(_shared_length(name, other) for other in alike)
            middle = f"{name[:half]}...{name[max(half, shared - half // 3) :][: half - 3]}..."
        lines.append(middle)
    return lines


def shared_folder(paths: list[str]) -> str:
    """The folder, wheel or archive that holds them all, with its separator."""
    shared = paths[0][: _shared_length(min(paths), max(paths))] if paths else ""
    return shared[: max(shared.rfind("/"), shared.rfind("!")) + 1]
