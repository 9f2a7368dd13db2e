"""Kernels in LLVM IR: images that are not yet compiled for their target."""

from kabi.abi.c.alignment import place
from kabi.abi.openmp import kernel_names
from kabi.abi.vendors import constant_bank
from kabi.formats import ir
from kabi.formats.ir.module import Function, Module, without_casts
from kabi.images.kernels import is_openmp, new_kernel, with_dyn_ptr, with_one_pointer
from kabi.images.runtime_functions import runtime_functions
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import Problem

_GPUS = ("amdg", "nvptx", "spir")


def is_for_gpu(module: Module) -> bool:
    return module.processor.startswith(_GPUS)


def is_device_code(module: Module) -> bool:
    """The host half of a program keeps its fallbacks to itself, and marks them with a region id."""
    if is_for_gpu(module):
        return True
    regions = any(name.endswith(".region_id") for name in module.variables)
    return not regions and any(f.body and kernel_names.parse(f.name) for f in module.functions.values())


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    read_module(ir.read(data), image)


def read_module(module: Module, image: Image) -> None:
    defined = [function for function in module.functions.values() if function.body]
    kernels = [function for function in defined if function.is_kernel or kernel_names.parse(function.name)]
    if is_for_gpu(module):
        image.arch = image.arch or next((f.cpu for f in (*kernels, *defined) if f.cpu), None)
    else:
        image.arch = module.processor or None
    image.relocatable, image.runtime_functions = True, runtime_functions(module)
    image.kernels = [_kernel(module, function) for function in kernels]


def _kernel(module: Module, function: Function) -> Kernel:
    # The back end decides which hidden arguments an AMD kernel gets.
    kernel = new_kernel(function.name, _params(module, function), None if module.processor.startswith("amdg") else ())
    if not is_openmp(kernel):
        return kernel

    def symbol_size(name: str) -> int | None:
        return module.layout.size(module.variables[name].type) if name in module.variables else None

    on_host = not is_for_gpu(module)
    pointers = [parameter.type.kind == "pointer" for parameter in function.parameters]
    kernel = with_dyn_ptr(kernel, symbol_size, module.producers, pointers, _dyn_ptr_index(module, function))
    if on_host and kernel.dyn_ptr == "last" and len(pointers) == 1:
        body = module.functions.get(function.name + kernel_names.DEBUG_BODY_SUFFIX)
        return with_one_pointer(kernel, len(body.parameters) if body else None)
    return kernel


def _params(module: Module, function: Function) -> tuple[Param, ...]:
    types = [parameter.passed or parameter.type for parameter in function.parameters]
    shapes = [module.layout.size_and_alignment(type) for type in types]
    shapes = [(size, p.alignment or natural) for (size, natural), p in zip(shapes, function.parameters, strict=True)]
    offsets: list[int | None] = [None] * len(shapes)
    if module.processor.startswith("amdg"):
        offsets = [*place(shapes)]
    elif module.processor.startswith("nvptx"):
        offsets = constant_bank.offsets(shapes, None)
    return tuple(
        Param(
            offset, size, type.spelling, p.name if isinstance(p.name, str) and not p.name.isdigit() else None, alignment
        )
        for offset, (size, alignment), type, p in zip(offsets, shapes, types, function.parameters, strict=True)
    )


def _dyn_ptr_index(module: Module, function: Function) -> int | None:
    """The parameter that the kernel hands to __kmpc_target_init, after its environment."""
    names = [parameter.name for parameter in function.parameters]
    if "dyn_ptr" in names:
        return names.index("dyn_ptr")
    if function.body is None or function.name + kernel_names.ENVIRONMENT_SUFFIX not in module.variables:
        return None
    for instruction in (instruction for block in function.body() for instruction in block):
        if instruction.opcode == "call" and without_casts(instruction.operands[0]).data == "__kmpc_target_init":
            passed = instruction.operands[-1]
            return names.index(passed.data) if passed.kind == "local" and passed.data in names else None
    return None
