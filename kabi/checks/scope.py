"""Which kernels a check is about, and which binary each launch is judged against."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from kabi.abi.openmp import kernel_names
from kabi.checks.sides.openmp_kernels import kernels_by_target
from kabi.images.names import bare_names, readable_name
from kabi.model.binary import Binary, Image
from kabi.model.drafts import changed
from kabi.model.errors import Problem
from kabi.model.findings import Check
from kabi.model.launch import Launch, distinct
from kabi.scan.selection import KernelPattern


def matching(files: list[Binary], pattern: KernelPattern | None) -> set[str] | None:
    """The symbols that -k selects; None, for all, without a pattern.

    A name that is given whole does not also select those that contain it.
    """
    if pattern is None:
        return None
    names = _names_by_symbol(files)
    exact = {symbol for symbol, name in names.items() if pattern.pattern in (symbol, *bare_names(name))}
    if exact:
        return exact
    wanted = {symbol for symbol, name in names.items() if pattern.matches(symbol, name)}
    # The kernel may be in a part that could not be read.
    is_fully_read = not any(file.problems for file in files)
    if not wanted and is_fully_read:
        raise pattern.no_match({bare_names(name)[-1] for name in names.values()})
    return wanted


def _names_by_symbol(files: list[Binary]) -> dict[str, str]:
    """The name of each kernel that the files hold or launch."""
    names = {}
    for file in files:
        for image in file.images:
            for kernel in image.kernels or ():
                names[kernel.symbol] = kernel.name
        for launch in file.launches:
            if launch.kernel:
                names[launch.kernel] = readable_name(launch.kernel)
        if file.registered:
            on_host = set(file.registered.left_out).union(*(fatbin.symbols for fatbin in file.registered.fatbins))
            names |= {symbol: readable_name(symbol) for symbol in on_host - names.keys()}
    return names


def narrowed(binary: Binary, symbols: set[str]) -> Binary:
    """A copy of the binary with only these kernels."""
    return replace(binary, images=[_narrowed_image(image, symbols) for image in binary.images])


def _narrowed_image(image: Image, symbols: set[str]) -> Image:
    if image.kernels is None:
        return image
    return replace(image, kernels=[kernel for kernel in image.kernels if kernel.symbol in symbols])


def launches_to_judge(
    files: list[Binary], given: Binary | None, wanted: set[str] | None, result: Check
) -> list[tuple[Binary, list[Launch]]]:
    """Each binary, and the launches to judge against it: its own, or those of the args file `given`."""
    if given is None:
        return [(file, _own_launches(file, wanted)) for file in files]
    if not (given.run or given.problems) and any(launch.sequence is not None for launch in given.launches):
        result.caveats.append(f"{given.path}: it has a trace's launches without its data calls, so no run was replayed")
    assigned = _assigned(given, files, wanted, result)
    return [(file, list(dict.fromkeys(assigned[index]))) for index, file in enumerate(files)]


def _own_launches(file: Binary, wanted: set[str] | None) -> list[Launch]:
    return [launch for launch in file.launches if wanted is None or launch.kernel in wanted]


def _assigned(given: Binary, files: list[Binary], wanted: set[str] | None, result: Check) -> dict[int, list[Launch]]:
    """An args file's launches, by the index of the file that has their kernel."""
    assigned: dict[int, list[Launch]] = defaultdict(list)
    owners = _owners(files)
    if not owners:
        return assigned
    # A launch whose kernel no file has goes to the first with kernels, where it is reported as missing.
    first_owner = next(iter(owners.values()))
    candidates = owners.keys() if wanted is None else wanted & owners.keys()

    # A trace repeats a few kernels many times.
    @cache
    def symbol_of(kernel: str | None, source: str | None) -> str | None:
        return _symbol_of(kernel, source, candidates)

    for launch in distinct(given.launches):
        symbol = symbol_of(launch.kernel, launch.source)
        if symbol is None:
            message = "a launch does not say which of the program's kernels it is for; choose one with -k"
            result.problems.append(Problem(given.path, None, message))
        elif wanted is None or symbol in wanted:
            owner = owners.get(symbol, first_owner)
            assigned[owner].append(changed(launch, kernel=symbol, where=None))
    return assigned


def _owners(files: list[Binary]) -> dict[str, int]:
    """For each OpenMP kernel, the index of the last file that has it."""
    owners: dict[str, int] = {}
    for index, file in enumerate(files):
        for kernels in kernels_by_target(file).values():
            owners |= dict.fromkeys(kernels, index)
    return owners


def _symbol_of(kernel: str | None, source: str | None, symbols: Collection[str]) -> str | None:
    """The symbol that a launch means; None if it could mean several. A name that fits no symbol stays as it is.

    A person may write a short name, and a log may give only the line.
    """
    if kernel:
        if kernel.startswith(kernel_names.PREFIX):
            return kernel
        pattern = KernelPattern(kernel)
        matches = [symbol for symbol in symbols if pattern.matches(symbol, readable_name(symbol))]
    elif source:
        line = source.rpartition(":")[2]
        matches = [symbol for symbol in symbols if symbol.endswith(f"_l{line}")]
    else:
        matches = list(symbols)

    if not matches:
        return kernel
    return matches[0] if len(matches) == 1 else None
