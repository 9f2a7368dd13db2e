"""Which kernel of a new release each of the old one became."""

from collections.abc import Callable, Hashable

from kabi.abi.openmp import kernel_names
from kabi.checks.changes.copies import Copies, outline
from kabi.checks.changes.lambdas import lambda_successors
from kabi.checks.changes.pairing import pairs_in_order, unique_pairs
from kabi.checks.changes.regions import region_successors
from kabi.checks.changes.spelling import stable, without_parameters

Kernels = dict[str, Copies]


def successors(before: Kernels, after: Kernels) -> dict[str, str]:
    """Maps each old symbol to the new one of the same kernel, where there is one.

    Kernels pair by symbol, then by name, then by the name without its parameters. OpenMP regions pair by their place,
    and SYCL's unnamed lambdas by their function.
    """
    old_regions, olds = _regions_and_others(before)
    new_regions, news = _regions_and_others(after)
    pairs = region_successors(old_regions, new_regions)

    def take(found: dict[str, str]) -> None:
        for old_symbol, new_symbol in found.items():
            del olds[old_symbol]
            del news[new_symbol]
        pairs.update(found)

    take(lambda_successors(olds, news))
    take({symbol: symbol for symbol in olds if symbol in news})
    # Several units may each have a local kernel of one name, under symbols that change with every build.
    take(pairs_in_order(_keys(olds, _name_and_outline), _keys(news, _name_and_outline)))
    take(pairs_in_order(_keys(olds, _name), _keys(news, _name)))
    take(unique_pairs(_keys(olds, _name_without_parameters), _keys(news, _name_without_parameters)))
    return pairs


def _regions_and_others(kernels: Kernels) -> tuple[Kernels, Kernels]:
    regions = {symbol: copies for symbol, copies in kernels.items() if kernel_names.parse(symbol)}
    others = {symbol: copies for symbol, copies in kernels.items() if symbol not in regions}
    return regions, others


def _keys(kernels: Kernels, key: Callable[[Copies], Hashable]) -> dict[str, Hashable]:
    return {symbol: key(copies) for symbol, copies in kernels.items()}


def _name(copies: Copies) -> Hashable:
    return stable(copies.name)


def _name_and_outline(copies: Copies) -> Hashable:
    return stable(copies.name), outline(copies.first)


def _name_without_parameters(copies: Copies) -> Hashable:
    return without_parameters(stable(copies.name))
