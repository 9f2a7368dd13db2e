"""The wording of `missing-kernel` for CUDA and HIP: the nearest name that is there, and the likely cause."""

from bisect import bisect
from collections.abc import Collection, Sequence
from functools import lru_cache

from kabi.images.names import bare_names, readable_name, tidy, without_parameters
from kabi.model.binary import in_order
from kabi.model.findings import Finding
from kabi.model.wording import counted, listed

_FAILS = 'fail with "invalid device function" or "named symbol not found"'
_GUARDED = "It is probably defined or instantiated in one pass only: look for an #if on the target around it."
_OTHER_INSTANCE = "A template argument probably depends on the target's macros; make it the same in every pass."
_MANGLED = "The passes mangle it differently; give its parameters the same types in every pass."
# Every kernel of a library can be missing at once, and each would be compared with all the others.
_MOST_COMPARISONS = 200_000
_MOST_NAMED = 3


@lru_cache(maxsize=1 << 14)
def qualified_name(symbol: str) -> str:
    """What a kernel's instances and overloads have in common."""
    return bare_names(readable_name(symbol))[0]


def instance_name(symbol: str) -> str:
    """A kernel's own name and its template arguments, without its result and its parameters."""
    name = readable_name(symbol)
    _, own_name, rest = name.partition(bare_names(name)[-1] or name)
    return without_parameters(own_name + rest)


def for_newer_gpus(path: str, symbols: list[str], lacking: Sequence[str]) -> Finding:
    """One note for the kernels that only a fatbin's oldest targets lack, which is seldom an accident."""
    names = sorted({qualified_name(symbol) for symbol in symbols})
    more = ", ..." if len(names) > _MOST_NAMED else ""
    message = (
        f"The images for {listed(lacking)} lack {counted(len(symbols), 'registered kernel')} that later targets have "
        f"({', '.join(names[:_MOST_NAMED])}{more}). The host probably launches such kernels only on newer GPUs."
    )
    symbol = symbols[0] if len(symbols) == 1 else None
    return Finding("missing-kernel", "note", message, path, symbol, lacking[0] if len(lacking) == 1 else None)


class Wording:
    """Makes the findings. `spare` are the symbols that the images have instead."""

    def __init__(self) -> None:
        self._comparisons = 0

    def in_no_image(self, path: str, symbol: str, spare: Collection[str]) -> Finding:
        message = (
            f"The host registers {_title(symbol)}, but no image of its fatbin has {symbol}. "
            f"A launch will {_FAILS}. {self._cause(symbol, spare)}"
        )
        return Finding("missing-kernel", "error", message, path, symbol)

    def in_some_images(self, path: str, symbol: str, lacking: list[str], spare: Collection[str]) -> Finding:
        message = (
            f"The host registers {_title(symbol)}, but its fatbin lacks it for {listed(in_order(lacking))}. "
            f"Unless the host avoids it on those GPUs, a launch will {_FAILS}. {self._cause(symbol, spare)}"
        )
        arch = lacking[0] if len(lacking) == 1 else None
        return Finding("missing-kernel", "warning", message, path, symbol, arch)

    def not_registered(self, path: str, symbol: str, spare: Collection[str]) -> Finding:
        message = (
            f"The host has a function that launches {_title(symbol)}, but nothing registers it. "
            f"If it is called, the launch will {_FAILS}. {self._cause(symbol, spare)}"
        )
        return Finding("missing-kernel", "warning", message, path, symbol)

    def _cause(self, symbol: str, spare: Collection[str]) -> str:
        self._comparisons += len(spare)
        if self._comparisons > _MOST_COMPARISONS:
            return "Look for code that depends on the target's macros."
        from difflib import get_close_matches

        others = sorted(other for other in spare if qualified_name(other) == qualified_name(symbol))
        if not others:
            return _GUARDED
        # In sorted order, the symbol that shares the longest start with this one is next to it.
        after = bisect(others, symbol)
        (near,) = get_close_matches(symbol, others[max(after - 1, 0) : after + 1], n=1, cutoff=0)
        is_same_instance = instance_name(near) == instance_name(symbol)
        return f"The nearest is {_title(near)}. {_MANGLED if is_same_instance else _OTHER_INSTANCE}"


def _title(symbol: str) -> str:
    return tidy(readable_name(symbol))
