"""Which OpenMP region of a new release each of the old one became.

A region's symbol holds its line and a number for its file. Both change while the region stays what it was, and
another region may take its symbol. So a function's regions pair in their order.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from kabi.abi.openmp import kernel_names
from kabi.checks.changes.copies import Copies, outline
from kabi.checks.changes.pairing import pairs_in_order, unique_pairs
from kabi.checks.changes.spelling import stable, without_parameters
from kabi.formats.demangle import demangle


class _Region(NamedTuple):
    line: int
    ordinal: int
    symbol: str
    outline: Hashable


class _Function(NamedTuple):
    name: str
    regions: list[_Region]


def region_successors(before: dict[str, Copies], after: dict[str, Copies]) -> dict[str, str]:
    """Maps each old region's symbol to the new one, where there is one."""
    pairs = {}
    for was, now in _paired_functions(_functions(before), _functions(after)):
        for old, new in _aligned(sorted(was.regions), sorted(now.regions)):
            pairs[old.symbol] = new.symbol
    return pairs


def _functions(kernels: dict[str, Copies]) -> dict[str, _Function]:
    """The functions that have regions, by the start of those regions' symbols, which tells their files apart."""
    functions: dict[str, _Function] = {}
    for symbol, copies in kernels.items():
        if parts := kernel_names.parse(symbol):
            name = stable(demangle(parts["function"]))
            function = functions.setdefault(symbol[: parts.end("function")], _Function(name, []))
            ordinal = int(parts["ordinal"] or 0)
            function.regions.append(_Region(int(parts["line"]), ordinal, symbol, outline(copies.first)))
    return functions


def _paired_functions(olds: dict[str, _Function], news: dict[str, _Function]) -> Iterator[tuple[_Function, _Function]]:
    def keys(key: Callable[[_Function], Hashable]) -> list[dict[str, Hashable]]:
        return [{start: key(function) for start, function in side.items()} for side in (olds, news)]

    def taken(found: dict[str, str]) -> list[tuple[_Function, _Function]]:
        return [(olds.pop(old_start), news.pop(new_start)) for old_start, new_start in found.items()]

    yield from taken({start: start for start in olds if start in news})
    yield from taken(pairs_in_order(*keys(_name_and_outlines)))
    yield from taken(pairs_in_order(*keys(lambda function: function.name)))
    yield from taken(unique_pairs(*keys(lambda function: without_parameters(function.name))))


def _name_and_outlines(function: _Function) -> Hashable:
    return function.name, tuple(region.outline for region in sorted(function.regions))


def _aligned(olds: list[_Region], news: list[_Region]) -> list[tuple[_Region, _Region]]:
    """Where regions came or went, those that moved together pair first, and then those between them."""
    if len(olds) == len(news):
        return list(zip(olds, news, strict=True))
    anchors = _moved_together(olds, news)
    if not anchors:
        return []
    pairs = []
    old_start = 0
    new_start = 0
    for old_index, new_index in anchors:
        pairs += _aligned(olds[old_start:old_index], news[new_start:new_index])
        pairs.append((olds[old_index], news[new_index]))
        old_start = old_index + 1
        new_start = new_index + 1
    return pairs + _aligned(olds[old_start:], news[new_start:])


def _moved_together(olds: list[_Region], news: list[_Region]) -> list[tuple[int, int]]:
    """The indices of the most regions that kept their layouts and moved by one distance; of several, the shortest."""
    by_distance: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for old_index, old in enumerate(olds):
        for new_index, new in enumerate(news):
            if old.outline == new.outline and old.ordinal == new.ordinal:
                by_distance[new.line - old.line].append((old_index, new_index))
    return max((by_distance[distance] for distance in sorted(by_distance, key=abs)), key=len, default=[])
