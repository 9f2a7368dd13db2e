"""SYCL kernels that are named after a lambda. No caller relies on such a name, which the code around it changes."""

import re
from collections.abc import Hashable

from kabi.checks.changes.copies import Copies, bounds_of, outline
from kabi.checks.changes.pairing import pairs_in_order
from kabi.images.names import names_a_class

_LAMBDA = re.compile(r"'lambda\d*'|\$_\d+")
_PARENTHESIS = re.compile(r"([()])")


def is_lambda(copies: Copies) -> bool:
    return names_a_class(copies.first.symbol) and _LAMBDA.search(copies.name) is not None


def lambda_successors(before: dict[str, Copies], after: dict[str, Copies]) -> dict[str, str]:
    """Pairs the lambdas of each function whose signature changed, or in which one came or went and renumbered others.

    Those that are alike pair first. A function whose symbols are all as they were is left to pair by them.
    """
    olds = _by_function(before)
    news = _by_function(after)
    pairs: dict[str, str] = {}
    for function in olds.keys() & news.keys():
        if olds[function].keys() != news[function].keys():
            pairs |= _paired(olds[function], news[function])
    return pairs


def _by_function(kernels: dict[str, Copies]) -> dict[str, dict[str, Copies]]:
    found: dict[str, dict[str, Copies]] = {}
    for symbol, copies in kernels.items():
        if is_lambda(copies):
            found.setdefault(_function(copies.name), {})[symbol] = copies
    return found


def _function(name: str) -> str:
    """The name without the lambdas' numbers, and without all that stands between parentheses."""
    kept = []
    depth = 0
    for piece in _PARENTHESIS.split(_LAMBDA.sub("lambda", name)):
        if piece == "(":
            depth += 1
        elif piece == ")":
            depth -= 1
        elif depth == 0:
            kept.append(piece)
    return "".join(kept)


def _paired(olds: dict[str, Copies], news: dict[str, Copies]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for key in (_symbol_and_declaration, _declaration, _symbol, _numbers):
        taken = set(pairs.values())
        old_keys = {symbol: key(copies) for symbol, copies in olds.items() if symbol not in pairs}
        new_keys = {symbol: key(copies) for symbol, copies in news.items() if symbol not in taken}
        pairs |= pairs_in_order(old_keys, new_keys)
    return pairs


def _symbol_and_declaration(copies: Copies) -> Hashable:
    return _symbol(copies), _declaration(copies)


def _declaration(copies: Copies) -> Hashable:
    kernel = copies.first
    return outline(kernel), kernel.dropped, bounds_of(kernel), kernel.aspects


def _symbol(copies: Copies) -> Hashable:
    return copies.first.symbol


def _numbers(copies: Copies) -> Hashable:
    return tuple(_LAMBDA.findall(copies.name))
