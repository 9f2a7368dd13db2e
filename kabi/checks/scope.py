"""Which kernels a check is about, and which binary each launch is judged against."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache, partial

from kabi.abi.openmp import kernel_names
from kabi.checks.sides.launches import kernels_by_target
from kabi.images.names import bare_names, readable_name
from kabi.model.binary import Binary
from kabi.model.errors import Problem
from kabi.model.findings import Check
from kabi.model.launch import Launch
from kabi.scan.selection import KernelPattern


def matching(files: list[Binary], pattern: KernelPattern | None) -> set[str] | None:
    """The symbols that -k selects. A name that is given whole does not also select those that contain it."""
    if pattern is None:
        return None
    names = {k.symbol: k.name for file in files for image in file.images for k in image.kernels or ()}
    names |= {each.kernel: readable_name(each.kernel) for file in files for each in file.launches if each.kernel}
    exact = {symbol for symbol, name in names.items() if pattern.pattern in (symbol, *bare_names(name))}
    wanted = exact or {symbol for symbol, name in names.items() if pattern.matches(symbol, name)}
    if not wanted and not any(file.problems for file in files):
        raise pattern.no_match({bare_names(name)[-1] for name in names.values()})
    return wanted


def narrowed(binary: Binary, symbols: set[str]) -> Binary:
    images = [replace(i, kernels=i.kernels and [k for k in i.kernels if k.symbol in symbols]) for i in binary.images]
    return replace(binary, images=images)


def launches_to_judge(
    files: list[Binary], given: Binary | None, wanted: set[str] | None, result: Check
) -> list[tuple[Binary, list[Launch]]]:
    """Each binary, and the launches to judge against it."""
    if given is None:
        return [(file, [each for each in file.launches if wanted is None or each.kernel in wanted]) for file in files]
    owners = {symbol: file for file in files for kernels in kernels_by_target(file).values() for symbol in kernels}
    assigned: dict[int, list[Launch]] = {}
    kernel_of = cache(partial(_kernel_of, symbols=owners.keys() if wanted is None else wanted & owners.keys()))
    for launch in given.launches if owners else ():
        symbol = kernel_of(launch.kernel, launch.source)
        if symbol is None:
            message = "a launch does not say which of the program's kernels it is for; choose one with -k"
            result.problems.append(Problem(given.path, None, message))
        elif wanted is None or symbol in wanted:
            owner = owners.get(symbol) or next(iter(owners.values()))
            assigned.setdefault(id(owner), []).append(replace(launch, kernel=symbol, where=None))
    return [(file, list(dict.fromkeys(assigned.get(id(file), [])))) for file in files]


def _kernel_of(kernel: str | None, source: str | None, symbols: Collection[str]) -> str | None:
    """A person may write a short name, and a log may give only the line."""
    if kernel and (kernel in symbols or kernel.startswith(kernel_names.PREFIX)):
        return kernel
    matches = list(symbols)
    if kernel:
        matches = [symbol for symbol in symbols if KernelPattern(kernel).matches(symbol, readable_name(symbol))]
    elif source:
        matches = [symbol for symbol in symbols if symbol.endswith(f"_l{source.rpartition(':')[2]}")]
    return matches[0] if len(matches) == 1 else None if matches else kernel
