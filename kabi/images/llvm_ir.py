"""Kernels in LLVM IR: images that are not yet compiled for their target."""

from collections.abc import Sequence
from dataclasses import replace

from kabi.abi.c.alignment import place
from kabi.abi.openmp import kernel_names
from kabi.abi.vendors import constant_bank
from kabi.formats import ir
from kabi.formats.ir import targets
from kabi.formats.ir.module import Function, Module, without_casts
from kabi.images import sycl
from kabi.images.kernels import is_openmp, new_kernel, with_dyn_ptr, with_one_pointer
from kabi.images.runtime_functions import instructions, runtime_functions
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import Problem


def is_for_gpu(module: Module) -> bool:
    return module.processor.startswith((targets.AMD, targets.NVIDIA, targets.SPIR))


def is_device_code(module: Module) -> bool:
    """Whether the module is an image, for a GPU or for the host's own processor."""
    if is_for_gpu(module):
        return True
    # The host half of a program also has functions named as kernels, its fallbacks, but marks them with a region id.
    if any(name.endswith(".region_id") for name in module.variables):
        return False
    return any(kernel_names.parse(function.name) for function in _defined(module))


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    read_module(ir.read(data), image)


def read_module(module: Module, image: Image) -> None:
    """Fills in the image from a module that is already parsed."""
    defined = _defined(module)
    kernels = [function for function in defined if function.is_kernel or kernel_names.parse(function.name)]
    if is_for_gpu(module):
        image.arch = image.arch or _target(module, kernels)
    else:
        image.arch = module.processor or None
    image.runtime_functions = runtime_functions(module)
    image.relocatable = True
    image.kernels = [_kernel(module, function) for function in kernels]
    # Reaching a function's metadata means going through all its instructions, so other languages are spared it.
    if sycl.is_sycl_module(module.attachment_kinds):
        image.is_sycl = True
        image.arch = image.arch or sycl.TARGET_OF_TRIPLE.get(module.processor)
        pairs = zip(image.kernels, kernels, strict=True)
        image.kernels = [sycl.with_attachments(kernel, function.attachments()) for kernel, function in pairs]


def _defined(module: Module) -> list[Function]:
    return [function for function in module.functions.values() if function.body]


def _target(module: Module, kernels: list[Function]) -> str | None:
    """The GPU that the kernels name, or else the triple, or else any other function."""
    return (
        _first_gpu(module, kernels) or targets.gpu_in_triple(module.processor) or _first_gpu(module, _defined(module))
    )


def _first_gpu(module: Module, functions: list[Function]) -> str | None:
    for function in functions:
        if function.cpu and targets.is_gpu_of(module.processor, function.cpu):
            return function.cpu
    return None


def _kernel(module: Module, function: Function) -> Kernel:
    # The back end decides which hidden arguments an AMD kernel gets.
    hidden = None if module.processor.startswith(targets.AMD) else ()
    kernel = new_kernel(function.name, _params(module, function), hidden)
    if not is_openmp(kernel):
        return kernel

    def symbol_size(name: str) -> int | None:
        variable = module.variables.get(name)
        return None if variable is None else module.layout.size(variable.type)

    pointers = [parameter.type.kind == "pointer" for parameter in function.parameters]
    kernel = with_dyn_ptr(kernel, symbol_size, module.producers, pointers, _dyn_ptr_index(module, function))
    if not is_for_gpu(module) and kernel.dyn_ptr == "last" and len(function.parameters) == 1:
        body = module.functions.get(function.name + kernel_names.DEBUG_BODY_SUFFIX)
        return with_one_pointer(kernel, len(body.parameters) if body else None)
    return kernel


def _params(module: Module, function: Function) -> tuple[Param, ...]:
    unplaced = []
    shapes = []
    for parameter in function.parameters:
        type = parameter.passed or parameter.type
        size, natural_alignment = module.layout.size_and_alignment(type)
        alignment = parameter.alignment or natural_alignment
        unplaced.append(Param(None, size, type.spelling, _source_name(parameter.name), alignment))
        shapes.append((size, alignment))
    offsets = _offsets(module, shapes)
    return tuple(replace(param, offset=offset) for param, offset in zip(unplaced, offsets, strict=True))


def _source_name(name: object) -> str | None:
    """A parameter's name, unless the compiler only numbered it."""
    return name if isinstance(name, str) and not name.isdigit() else None


def _offsets(module: Module, shapes: list[tuple[int, int]]) -> Sequence[int | None]:
    """The offset of each (size, alignment), on a processor whose kernels take one buffer."""
    if module.processor.startswith(targets.AMD):
        return place(shapes)
    if module.processor.startswith(targets.NVIDIA):
        return constant_bank.offsets(shapes, None)
    return [None] * len(shapes)


def _dyn_ptr_index(module: Module, function: Function) -> int | None:
    """The index of the parameter that is named dyn_ptr, or that the kernel hands to __kmpc_target_init."""
    names = [parameter.name for parameter in function.parameters]
    if "dyn_ptr" in names:
        return names.index("dyn_ptr")
    # Without an environment, the last argument of that call is something else.
    if function.name + kernel_names.ENVIRONMENT_SUFFIX not in module.variables:
        return None
    for instruction in instructions(function):
        if instruction.opcode == "call" and without_casts(instruction.operands[0]).data == "__kmpc_target_init":
            passed = instruction.operands[-1]
            is_parameter = passed.kind == "local" and passed.data in names
            return names.index(passed.data) if is_parameter else None
    return None
