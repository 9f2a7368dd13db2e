"""What the readers share: a kernel from its parameters, and the facts that only OpenMP kernels have."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from kabi.abi.c.c_types import struct_sizes
from kabi.abi.openmp import dyn_ptr, kernel_names
from kabi.formats.demangle import parameter_list, split_types
from kabi.formats.elf import Elf
from kabi.images.names import readable_name
from kabi.model.binary import Hidden, Kernel, Param

# A library repeats each kernel for every target, in neighbouring images, so the copies share one record.
KERNELS_CACHED = 4096
_param = lru_cache(maxsize=KERNELS_CACHED)(Param)
_types = lru_cache(maxsize=KERNELS_CACHED // 4)(split_types)
# By the identity of a reader's shared layout, which is held here so that its id is not used again.
_typed: dict[tuple[int, str], tuple[tuple[Param, ...], tuple[Param, ...], int | None]] = {}
# The size of the image's symbol of this name; None if it has none.
SymbolSize = Callable[[str], int | None]


def buffer_size(params: Sequence[Param] | None) -> int | None:
    """A texture or surface reference takes no room."""
    placed = [param for param in params or () if param.size != 0]
    if not placed:
        return None if params is None else 0
    last = placed[-1]
    return None if last.offset is None or last.size is None else last.offset + last.size


def new_kernel(
    symbol: str, params: tuple[Param, ...] | None, hidden: tuple[Hidden, ...] | None = (), **facts: Any
) -> Kernel:
    name = readable_name(symbol)
    if params is None:
        return Kernel(symbol, name, None, hidden, None, **facts)
    key = id(params), parameter_list(name) if name != symbol else ""
    if key not in _typed:
        if len(_typed) > KERNELS_CACHED:
            _typed.clear()
        _typed[key] = params, *_with_types(params, _types(key[1]))
    _, params, struct_size = _typed[key]
    return Kernel(symbol, name, params, hidden, buffer_size(params), struct_size, **facts)


def _with_types(params: tuple[Param, ...], types: list[str]) -> tuple[tuple[Param, ...], int | None]:
    """The parameters with their types from the kernel's name, and the size of the C struct if it is certain."""
    if len(types) == len(params):
        params = tuple(
            [_param(p.offset, p.size, type, p.name, p.alignment) for p, type in zip(params, types, strict=True)]
        )
    sizes = struct_sizes(params)
    return params, sizes[0] if sizes and sizes[0] == sizes[1] else None


def is_openmp(kernel: Kernel) -> bool:
    return kernel.symbol.startswith(kernel_names.PREFIX)


def elf_symbol_size(file: Elf) -> SymbolSize:
    return lambda name: symbol.size if (symbol := file.defined_symbols.get(name)) else None


def with_dyn_ptr(
    kernel: Kernel,
    symbol_size: SymbolSize,
    producers: Sequence[str] = (),
    may_be_pointer: Sequence[bool] | None = None,
    index: int | None = None,
) -> Kernel:
    if may_be_pointer is None and kernel.params is not None:
        may_be_pointer = [param.size in (8, None) for param in kernel.params]
    evidence = dyn_ptr.Evidence(
        producers,
        environment_size=symbol_size(kernel.symbol + kernel_names.ENVIRONMENT_SUFFIX),
        has_exec_mode=symbol_size(kernel.symbol + kernel_names.EXEC_MODE_SUFFIX) is not None,
        may_be_pointer=may_be_pointer,
        index=index,
    )
    return replace(kernel, dyn_ptr=dyn_ptr.position(evidence), unknown=kernel.unknown | {"dyn_ptr"})


def with_one_pointer(kernel: Kernel, slots: int | None) -> Kernel:
    """A host kernel of LLVM 23, whose only parameter leads to its values."""
    params = (Param(None, 8, "ptr", "__context"),)
    return replace(kernel, params=params, slots=slots, unknown=kernel.unknown | {"slots"})
