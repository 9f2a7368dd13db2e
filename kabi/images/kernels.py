"""What the readers share: a kernel's name, and the facts that only OpenMP kernels have."""

from collections.abc import Callable, Sequence

from kabi.abi import dyn_ptr, kernel_names
from kabi.formats.demangle import demangle
from kabi.formats.elf import Elf
from kabi.model.binary import Hidden, Kernel, Param

# The size of the image's symbol of this name; None if it has none.
SymbolSize = Callable[[str], int | None]


def readable_name(symbol: str) -> str:
    region = kernel_names.parse(symbol)
    if region is None:
        return demangle(symbol)
    ordinal = f", region {int(region['ordinal']) + 1}" if region["ordinal"] else ""
    return f"{demangle(region['function'])}, line {region['line']}{ordinal}"


def buffer_size(params: Sequence[Param] | None) -> int | None:
    if not params:
        return None if params is None else 0
    last = params[-1]
    return None if last.offset is None or last.size is None else last.offset + last.size


def new_kernel(symbol: str, params: tuple[Param, ...] | None, hidden: tuple[Hidden, ...] | None = ()) -> Kernel:
    return Kernel(symbol, readable_name(symbol), params, hidden, buffer_size(params))


def is_openmp(kernel: Kernel) -> bool:
    return kernel.symbol.startswith(kernel_names.PREFIX)


def elf_symbol_size(file: Elf) -> SymbolSize:
    return lambda name: symbol.size if (symbol := file.defined_symbols.get(name)) else None


def locate_dyn_ptr(
    kernel: Kernel,
    symbol_size: SymbolSize,
    producers: Sequence[str] = (),
    may_be_pointer: Sequence[bool] | None = None,
    index: int | None = None,
) -> None:
    if may_be_pointer is None and kernel.params is not None:
        may_be_pointer = [param.size in (8, None) for param in kernel.params]
    evidence = dyn_ptr.Evidence(
        producers,
        environment_size=symbol_size(kernel.symbol + kernel_names.ENVIRONMENT_SUFFIX),
        has_exec_mode=symbol_size(kernel.symbol + kernel_names.EXEC_MODE_SUFFIX) is not None,
        may_be_pointer=may_be_pointer,
        index=index,
    )
    kernel.dyn_ptr = dyn_ptr.position(evidence)
    kernel.unknown |= {"dyn_ptr"}


def take_one_pointer(kernel: Kernel, slots: int | None) -> None:
    """Marks a host kernel of LLVM 23, whose only parameter leads to its values."""
    kernel.params, kernel.slots = (Param(None, 8, "ptr", "__context"),), slots
    kernel.unknown |= {"slots"}
