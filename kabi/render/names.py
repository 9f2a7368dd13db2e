"""Shortens C++ names and paths to what tells them apart."""

import os
import re
from collections import Counter
from collections.abc import Iterable

_SHORT_ENOUGH = 60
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


def tidy(name: str) -> str:
    return name.removeprefix("void ").replace("(anonymous namespace)::", "")


def _forms(name: str) -> list[str]:
    """From the longest to the shortest."""
    full = tidy(name)
    bare = _collapsed(full, "()", 0)
    unqualified = re.sub(r"\b\w+::", "", bare)
    return [full, bare, unqualified, _collapsed(unqualified, "<>", 1), _collapsed(unqualified, "<>", 0)]


def shortened(names: Iterable[str]) -> dict[str, str]:
    """For each name, the longest form that is short enough, or else the shortest that no other name shares."""
    forms = {name: _forms(name) for name in names}
    uses = Counter(form for options in forms.values() for form in set(options))
    short = {}
    for name, options in forms.items():
        distinct = [form for form in options if uses[form] == 1] or options[:1]
        short[name] = next((form for form in distinct if len(form) <= _SHORT_ENOUGH), distinct[-1])
    return short


def shared_folder(paths: list[str]) -> str:
    """The folder, wheel or archive that holds them all, with its separator."""
    shared = os.path.commonprefix(paths)  # noqa: RUF071
    return shared[: max(shared.rfind("/"), shared.rfind("!")) + 1]
