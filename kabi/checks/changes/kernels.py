"""The kernels of a release, and which of another release's each one became."""

from collections.abc import Callable
from dataclasses import dataclass

from kabi.checks.changes.pairing import unique_pairs
from kabi.formats.demangle import parameter_list
from kabi.model.binary import FILLER_KERNEL, Binary, Image, Kernel, target_name

# A kernel and the image that holds it. It is a plain tuple since a library can have a million.
Copy = tuple[Kernel, Image]


@dataclass(slots=True)
class Copies:
    """One symbol's kernel on each target."""

    name: str
    by_target: dict[str, Copy]


def kernels_by_symbol(binary: Binary) -> dict[str, Copies]:
    """Every kernel of a binary. Of several copies for one target, the first counts."""
    found: dict[str, Copies] = {}
    for image in binary.images:
        target = target_name(image)
        for kernel in image.kernels or ():
            if kernel.symbol not in found:
                found[kernel.symbol] = Copies(kernel.name, {})
            found[kernel.symbol].by_target.setdefault(target, (kernel, image))
    found.pop(FILLER_KERNEL, None)
    return found


def successors(before: dict[str, Copies], after: dict[str, Copies]) -> dict[str, str]:
    """Maps each old symbol to the new one of the same kernel, where there is one.

    Kernels pair by symbol, then by name, then by the name without its parameters.
    """
    pairs = {symbol: symbol for symbol in before if symbol in after}

    def pair_the_rest(key: Callable[[str], str]) -> None:
        olds = {symbol: key(before[symbol].name) for symbol in before.keys() - pairs.keys()}
        news = {symbol: key(after[symbol].name) for symbol in after.keys() - pairs.values()}
        pairs.update(unique_pairs(olds, news))

    pair_the_rest(lambda name: name)
    pair_the_rest(_without_parameters)
    return pairs


def compared_copies(old: Copies, new: Copies) -> list[tuple[Copy, Copy]]:
    """The copies on each target that both releases have or, if they share none, the first copy of each."""
    shared = [(copy, new.by_target[target]) for target, copy in old.by_target.items() if target in new.by_target]
    return shared or [(_first_copy(old), _first_copy(new))]


def _first_copy(copies: Copies) -> Copy:
    return next(iter(copies.by_target.values()))


def has_signature(name: str) -> bool:
    """Whether a kernel's name is a demangled one, which ends with the types of its parameters."""
    return name.endswith(")")


def _without_parameters(name: str) -> str:
    if not has_signature(name):
        return name
    length = len(parameter_list(name)) + len("()")
    return name[:-length]
