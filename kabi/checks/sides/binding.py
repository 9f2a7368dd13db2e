"""Whether two source files' copies of a kernel end up behind one host symbol."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from kabi.model.binary import Binary

# The share of a file's entry points that another must have to count as a build of the same source.
_SHARE_OF_ANOTHER_BUILD = 0.9
# Such as __hip_cuid_HASH, which differs in every build.
_GENERATED = "__"
_PYTHON_ENTRY = "PyInit_"
# How the mangled names of static kernels, and of those in an anonymous namespace, show it.
_INTERNAL = re.compile(r"^_ZL|_GLOBAL__N_")


class Binding(Enum):
    SHARED = auto()
    SEPARATE = auto()
    UNKNOWN = auto()


def binding_of(symbol: str, first: Binary, second: Binary) -> Binding:
    """How the symbol is bound for two units, which are in these files or both in the one."""
    if _INTERNAL.search(symbol) or first.host_processor != second.host_processor:
        return Binding.SEPARATE
    if first is second:
        return _within(symbol, first)
    if first.is_windows or second.is_windows:
        # A DLL keeps its own definitions.
        return Binding.UNKNOWN if first.archive and second.archive else Binding.SEPARATE
    if first.linkage is None or second.linkage is None:
        return Binding.UNKNOWN
    one = first.linkage.symbols.get(symbol)
    other = second.linkage.symbols.get(symbol)
    if one is None or other is None:
        return Binding.SEPARATE
    if first.linkage.is_object and second.linkage.is_object:
        is_shared = one.is_global and other.is_global
    else:
        is_shared = one.is_exported and other.is_exported and (one.is_preemptible or other.is_preemptible)
    return Binding.SHARED if is_shared else Binding.SEPARATE


def _within(symbol: str, file: Binary) -> Binding:
    """A link has already merged the definitions, if it was ever going to."""
    symbols = file.linkage.symbols if file.linkage else {}
    defined = symbols.get(symbol)
    if defined is None:
        has_static_stub = any(name in symbols for name in _as_static(symbol))
        return Binding.SEPARATE if has_static_stub else Binding.UNKNOWN
    if defined.definitions > 1:
        return Binding.SEPARATE
    # Two strong definitions would not have linked, so the other is a local one that was stripped.
    return Binding.SEPARATE if defined.is_global and not defined.is_weak else Binding.SHARED


def _as_static(symbol: str) -> Iterator[str]:
    """How a static function of that name may be mangled: L goes before a length. nvcc 13 makes such template stubs."""
    for digit in re.finditer(r"\d", symbol):
        yield f"{symbol[: digit.start()]}L{symbol[digit.start() :]}"


class Meetings:
    """Answers `_never_meet` once for each pair of files, which may have thousands of kernels in common."""

    def __init__(self) -> None:
        self._answers: dict[tuple[int, int], bool] = {}

    def are_ruled_out(self, first: Binary, second: Binary) -> bool:
        pair = (id(first), id(second))
        if pair not in self._answers:
            self._answers[pair] = _never_meet(first, second)
        return self._answers[pair]


def _never_meet(first: Binary, second: Binary) -> bool:
    """Whether two files look as if neither is ever bound to the other: two builds of one, or two Python modules."""
    if first is second or _needs(first, second) or _needs(second, first):
        return False
    if first.soname and first.soname == second.soname:
        return True
    one = _entry_points(first)
    other = _entry_points(second)
    if _is_python_module(one) and _is_python_module(other):
        # Python loads each with RTLD_LOCAL.
        return True
    fewest = min(len(one), len(other))
    has_same_entries = fewest > 0 and len(one & other) >= _SHARE_OF_ANOTHER_BUILD * fewest
    return has_same_entries and _are_named_alike(first, second)


def _file_name(file: Binary) -> str:
    return re.split("[!/]", file.path)[-1]


def _needs(user: Binary, library: Binary) -> bool:
    return (library.soname or _file_name(library)) in (user.needed or ())


def _entry_points(file: Binary) -> frozenset[str]:
    """A file's strong global symbols, other than its kernels and what the compiler made up."""
    symbols = file.linkage.symbols if file.linkage else {}
    strong = {name for name, symbol in symbols.items() if symbol.is_exported and not symbol.is_weak}
    kernels = {kernel.symbol for image in file.images for kernel in image.kernels or ()}
    return frozenset(name for name in strong - kernels if not name.startswith(_GENERATED))


def _is_python_module(entry_points: frozenset[str]) -> bool:
    return any(name.startswith(_PYTHON_ENTRY) for name in entry_points)


def _are_named_alike(first: Binary, second: Binary) -> bool:
    """Whether the names share most of their start, as libfx_cuda12.so and libfx_cuda13.so do. Plugins seldom do."""
    stems = [_file_name(file).removeprefix("lib").partition(".")[0] for file in (first, second)]
    shorter, longer = sorted(stems, key=len)
    return longer.startswith(shorter[: len(shorter) // 2 + 1])
