"""What the readers share: a kernel from its parameters, and the facts that only OpenMP kernels have."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, cast

from kabi.abi.c.c_types import struct_sizes
from kabi.abi.openmp import dyn_ptr, kernel_names
from kabi.formats.demangle import parameter_list, split_types
from kabi.formats.elf import Elf
from kabi.images.names import names_a_class, readable_name
from kabi.model.binary import DraftKernel, Hidden, Kernel, Param, Resources, values_of_kernel

# The size of the image's symbol of this name; None if it has none.
SymbolSize = Callable[[str], int | None]
# A library repeats each kernel for every target, in neighbouring images, so the copies share one record.
KERNELS_CACHED = 4096
_POINTER_SIZE = 8


class _TypedLayout(NamedTuple):
    """Parameters with the types from a kernel's name, and the sizes that follow from them."""

    params: tuple[Param, ...]
    buffer_size: int | None
    struct_size: int | None
    # The reader's own tuple, held so that its id is not used again while it is a key.
    untyped: tuple[Param, ...]


# Readers share one tuple among the kernels that have the same layout. Keying on its id saves hashing every parameter.
_typed_layouts: dict[tuple[int, str], _TypedLayout] = {}
_shared_param = lru_cache(maxsize=KERNELS_CACHED)(Param)
_shared_types = lru_cache(maxsize=KERNELS_CACHED // 4)(split_types)


def buffer_size(params: Sequence[Param] | None) -> int | None:
    """The end of the last parameter that takes room, which a texture or surface reference does not."""
    if params is None:
        return None
    for param in reversed(params):
        if param.size == 0:
            continue
        if param.offset is None or param.size is None:
            return None
        return param.offset + param.size
    return 0


def new_kernel(
    symbol: str, params: tuple[Param, ...] | None, hidden: tuple[Hidden, ...] | None = (), **facts: Any
) -> Kernel:
    """A kernel with all that follows from its symbol and parameters. `facts` are further fields of `Kernel`."""
    name = readable_name(symbol)
    if params is None:
        return Kernel(symbol, name, None, hidden, None, **facts)
    is_function = name != symbol and not names_a_class(symbol)
    type_list = parameter_list(name) if is_function else ""
    key = (id(params), type_list)
    layout = _typed_layouts.get(key)
    if layout is None:
        if len(_typed_layouts) > KERNELS_CACHED:
            _typed_layouts.clear()
        layout = _typed_layout(params, _shared_types(type_list))
        _typed_layouts[key] = layout
    draft = DraftKernel(symbol, name, layout.params, hidden, layout.buffer_size, layout.struct_size, **facts)
    draft.__class__ = Kernel
    return cast(Kernel, draft)


def with_resources(kernel: Kernel, resources: Resources) -> Kernel:
    """What `dataclasses.replace` gives, in a fifth of the time: a library needs it for most copies of a kernel."""
    draft = DraftKernel(*values_of_kernel(kernel))
    draft.resources = resources
    draft.__class__ = Kernel
    return cast(Kernel, draft)


def with_facts(kernel: Kernel, **facts: Any) -> Kernel:
    """The same for any fields."""
    draft = DraftKernel(*values_of_kernel(kernel))
    for name, value in facts.items():
        setattr(draft, name, value)
    draft.__class__ = Kernel
    return cast(Kernel, draft)


def _typed_layout(untyped: tuple[Param, ...], types: list[str]) -> _TypedLayout:
    params = untyped
    # The split of a demangled name into types is trusted only when the count agrees.
    if len(types) == len(untyped):
        params = tuple(
            [
                _shared_param(param.offset, param.size, type, param.name, param.alignment)
                for param, type in zip(untyped, types, strict=True)
            ]
        )
    return _TypedLayout(params, buffer_size(params), _certain_struct_size(params), untyped)


def _certain_struct_size(params: tuple[Param, ...]) -> int | None:
    sizes = struct_sizes(params)
    if sizes is None:
        return None
    least, greatest = sizes
    return least if least == greatest else None


def is_openmp(kernel: Kernel) -> bool:
    return kernel.symbol.startswith(kernel_names.PREFIX)


def elf_symbol_size(file: Elf) -> SymbolSize:
    """A function that looks up the size of one of the file's symbols."""

    def symbol_size(name: str) -> int | None:
        symbol = file.defined_symbols.get(name)
        return symbol.size if symbol else None

    return symbol_size


def with_dyn_ptr(
    kernel: Kernel,
    symbol_size: SymbolSize,
    producers: Sequence[str] = (),
    may_be_pointer: Sequence[bool] | None = None,
    index: int | None = None,
) -> Kernel:
    """An OpenMP kernel with the position of its dyn_ptr. `index` is that parameter's, where the image shows it."""
    if may_be_pointer is None and kernel.params is not None:
        may_be_pointer = [param.size in (_POINTER_SIZE, None) for param in kernel.params]
    evidence = dyn_ptr.Evidence(
        producers,
        environment_size=symbol_size(kernel.symbol + kernel_names.ENVIRONMENT_SUFFIX),
        has_exec_mode=symbol_size(kernel.symbol + kernel_names.EXEC_MODE_SUFFIX) is not None,
        may_be_pointer=may_be_pointer,
        index=index,
    )
    return replace(kernel, dyn_ptr=dyn_ptr.position(evidence), unknown=kernel.unknown | {"dyn_ptr"})


def with_one_pointer(kernel: Kernel, slots: int | None) -> Kernel:
    """The kernel as LLVM 23 builds it for the host: its only parameter leads to `slots` values."""
    params = (Param(None, _POINTER_SIZE, "ptr", "__context"),)
    return replace(kernel, params=params, slots=slots, unknown=kernel.unknown | {"slots"})
