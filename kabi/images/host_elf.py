"""Kernels compiled for the host's own processor. Only debug information records their parameters."""

from dataclasses import replace

from kabi.abi.openmp import kernel_names
from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.images.kernels import new_kernel, with_dyn_ptr, with_one_pointer
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import Problem, collected

# The names of each function's parameters.
Signatures = dict[str, list[str | None]]
# The signature of a kernel that finds its values behind one pointer.
_ONE_POINTER = ["__context"]
_SLOT_SIZE = 8


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    image.arch = file.processor
    image.relocatable = file.type == elf.ET_REL
    functions = (symbol for symbol in file.defined_symbols.values() if symbol.type == elf.STT_FUNC)
    symbols = [symbol.name for symbol in functions if kernel_names.parse(symbol.name)]
    producers = file.comments()
    signatures: Signatures = {}
    if file.named(".debug_info"):
        from kabi.formats.dwarf.functions import parameter_names

        bodies = [symbol + kernel_names.DEBUG_BODY_SUFFIX for symbol in symbols]
        with collected(problems):
            signatures = parameter_names(data, {*symbols, *bodies})
    image.kernels = [_kernel(symbol, producers, signatures) for symbol in symbols]


def _kernel(symbol: str, producers: list[str], signatures: Signatures) -> Kernel:
    names = signatures.get(symbol)
    body_names = signatures.get(symbol + kernel_names.DEBUG_BODY_SUFFIX)
    values = body_names if names == _ONE_POINTER else names
    dyn_ptr_index = values.index("dyn_ptr") if values and "dyn_ptr" in values else None
    if any("flang" in producer for producer in producers):
        # flang describes only some parameters: none for a variable of a module or of an enclosing procedure.
        names = values = None
    # Each value fills a slot that could hold a pointer.
    may_be_pointer = None if values is None else [True] * len(values)
    kernel = with_dyn_ptr(new_kernel(symbol, None), _no_symbol, producers, may_be_pointer, dyn_ptr_index)
    if names == _ONE_POINTER or (names is None and kernel.dyn_ptr == "last"):
        return with_one_pointer(kernel, None if body_names is None else len(body_names))
    if names is None:
        return kernel
    return replace(kernel, params=tuple(Param(None, _SLOT_SIZE, name=name) for name in names))


def _no_symbol(name: str) -> None:
    """Finds no symbol: a host kernel has no environment or execution mode beside it."""
