"""The functions that NVIDIA's driver defines for device code. ptxas and nvlink take a call of one as resolved."""

_NAMES = frozenset(["vprintf", "vfprintf", "malloc", "free", "__assertfail", "__profile"])
# Launches from the device, graphs, and the helpers that ptxas itself supplies.
_PREFIXES = ("cnp", "cudaGraph", "__cuda_")


def is_system_call(symbol: str) -> bool:
    return symbol in _NAMES or symbol.startswith(_PREFIXES)
