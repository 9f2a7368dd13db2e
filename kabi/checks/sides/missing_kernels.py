"""The wording of `missing-kernel` for CUDA and HIP: the nearest name that is there, and the likely cause."""

from bisect import bisect
from collections.abc import Collection

from kabi.images.names import bare_names, readable_name, without_parameters
from kabi.model.binary import in_order
from kabi.model.findings import Finding
from kabi.model.wording import listed

_FAILS = 'fail with "invalid device function" or "named symbol not found"'
_GUARDED = "It is probably defined or instantiated in one pass only: look for an #if on the target around it."
_OTHER_INSTANCE = "A template argument probably depends on the target's macros; make it the same in every pass."
_MANGLED = "The passes mangle it differently; give its parameters the same types in every pass."
# Every kernel of a library can be missing at once, and each would be compared with all the others.
_MOST_COMPARISONS = 200_000


class Wording:
    """Makes the findings. `spare` are the symbols that the images have instead."""

    def __init__(self) -> None:
        self._comparisons = 0

    def in_no_image(self, path: str, symbol: str, spare: Collection[str]) -> Finding:
        message = (
            f"The host registers {readable_name(symbol)}, but no image of its fatbin has {symbol}. "
            f"A launch will {_FAILS}. {self._cause(symbol, spare)}"
        )
        return Finding("missing-kernel", "error", message, path, symbol)

    def in_some_images(self, path: str, symbol: str, lacking: list[str], spare: Collection[str]) -> Finding:
        message = (
            f"The host registers {readable_name(symbol)}, but its fatbin lacks it for {listed(in_order(lacking))}. "
            f"Unless the host avoids it on those GPUs, a launch will {_FAILS}. {self._cause(symbol, spare)}"
        )
        arch = lacking[0] if len(lacking) == 1 else None
        return Finding("missing-kernel", "warning", message, path, symbol, arch)

    def not_registered(self, path: str, symbol: str, spare: Collection[str]) -> Finding:
        message = (
            f"The host has a function that launches {readable_name(symbol)}, but nothing registers it. "
            f"If it is called, the launch will {_FAILS}. {self._cause(symbol, spare)}"
        )
        return Finding("missing-kernel", "warning", message, path, symbol)

    def _cause(self, symbol: str, spare: Collection[str]) -> str:
        self._comparisons += len(spare)
        if self._comparisons > _MOST_COMPARISONS:
            return "Look for code that depends on the target's macros."
        from difflib import get_close_matches

        name = readable_name(symbol)
        template = bare_names(name)[0]
        namesakes = [other for other in sorted(spare) if bare_names(readable_name(other))[0] == template]
        if not namesakes:
            return _GUARDED
        # In sorted order, the symbol that shares the longest start with this one is next to it.
        after = bisect(namesakes, symbol)
        (near,) = get_close_matches(symbol, namesakes[max(after - 1, 0) : after + 1], n=1, cutoff=0)
        is_same_instance = without_parameters(readable_name(near)) == without_parameters(name)
        return f"The nearest is {readable_name(near)}. {_MANGLED if is_same_instance else _OTHER_INSTANCE}"
