"""One finding for any number of a library's kernels."""

from collections.abc import Iterable, Sequence

from kabi.abi.vendors.vendor import Target
from kabi.checks.loading.units import Library
from kabi.images.names import bare_names
from kabi.model.binary import Kernel
from kabi.model.findings import Finding
from kabi.model.terms import Severity
from kabi.model.wording import counted, listed

MOST_NAMED = 3


def some_of(names: Iterable[str]) -> str:
    """The first few distinct names."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) > MOST_NAMED:
        return listed([*distinct[:MOST_NAMED], "others"])
    return listed(distinct)


def which_kernels(kernels: Sequence[Kernel]) -> str:
    """Counts the kernels, and names a few."""
    count = len({kernel.symbol for kernel in kernels})
    return f"{counted(count, 'kernel')} ({some_of(bare_names(kernel.name)[-1] for kernel in kernels)})"


def about(
    kernels: Sequence[Kernel], code: str, severity: Severity, text: str, library: Library, gpu: Target
) -> Finding:
    """A finding that `--ignore` accepts once it matches every one of the kernels."""
    return about_symbols((kernel.symbol for kernel in kernels), code, severity, text, library, gpu)


def about_symbols(
    symbols: Iterable[str], code: str, severity: Severity, text: str, library: Library, gpu: Target
) -> Finding:
    """The same, for kernels that are known by their symbols."""
    distinct = tuple(dict.fromkeys(symbols))
    only_symbol = distinct[0] if len(distinct) == 1 else None
    message = f"On {gpu}, {text}"
    return Finding(code, severity, message, library.path, kernel=only_symbol, arch=str(gpu), kernels=distinct)
