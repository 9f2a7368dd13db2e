"""Kernels compiled for the host's own processor. Only debug information records their parameters."""

from dataclasses import replace

from kabi.abi.openmp import kernel_names
from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.images.kernels import new_kernel, with_dyn_ptr, with_one_pointer
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import Problem, collected

Signatures = dict[str, list[str | None]]


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    image.arch, image.relocatable = file.processor, file.type == elf.ET_REL
    functions = (symbol for symbol in file.defined_symbols.values() if symbol.type == elf.STT_FUNC)
    symbols = [symbol.name for symbol in functions if kernel_names.parse(symbol.name)]
    producers, signatures = file.comments(), {}
    if file.named(".debug_info"):
        from kabi.formats.dwarf import parameter_names

        with collected(problems):
            bodies = [symbol + kernel_names.DEBUG_BODY_SUFFIX for symbol in symbols]
            signatures = parameter_names(data, {*symbols, *bodies})
    image.kernels = [_kernel(symbol, producers, signatures) for symbol in symbols]


def _kernel(symbol: str, producers: list[str], signatures: Signatures) -> Kernel:
    names = signatures.get(symbol)
    body = signatures.get(symbol + kernel_names.DEBUG_BODY_SUFFIX)
    kernel = new_kernel(symbol, None)
    values = body if names == ["__context"] else names
    index = values.index("dyn_ptr") if values and "dyn_ptr" in values else None
    if index is None and any("flang" in producer for producer in producers):
        # Every flang has a dyn_ptr, so a list without one is not the kernel's signature.
        names = values = None
    kernel = with_dyn_ptr(kernel, lambda _: None, producers, None if values is None else [True] * len(values), index)
    if names == ["__context"] or (names is None and kernel.dyn_ptr == "last"):
        return with_one_pointer(kernel, None if body is None else len(body))
    return kernel if names is None else replace(kernel, params=tuple(Param(None, 8, name=name) for name in names))
