"""SPIR-V kernels. Their arguments are set by index, so they have sizes but no offsets."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

from kabi.formats import spirv
from kabi.images.kernels import KERNELS_CACHED, new_kernel
from kabi.images.spirv_types import Type, Types
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import Damaged, Problem, Unsupported

_OP_EXECUTION_MODE = 16
_OP_EXECUTION_MODE_ID = 331
_MODE_LOCAL_SIZE = 17
_MODE_SUBGROUP_SIZE = 35
_MODE_LOCAL_SIZE_ID = 38
# The function, the mode, and three sizes.
_LOCAL_SIZE_OPERANDS = 5

# FuncParamAttr ByVal.
_BY_VALUE = (38, 2)
# Float16, Float64 and Int64Atomics. Float16Buffer only loads and stores halves, which every device can.
_ASPECTS_BY_CAPABILITY = {9: "fp16", 10: "fp64", 12: "atomic64"}
# The header's word for the generator, and the version with which that marks a module for AMD's GPUs alone.
_GENERATOR = 2
_AMD_FLAVOUR = 0xFFFF


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    module = spirv.Module(data)
    image.isa_version = module.version
    entry_points = []
    has_shaders = False
    for position in module.positions[spirv.OP_ENTRY_POINT]:
        if module.operand(position, 0) == spirv.MODEL_KERNEL:
            entry_points.append((module.operand(position, 1), module.string(position, 2)))
        else:
            has_shaders = True
    if entry_points or not has_shaders:
        image.kernels = _kernels(module, entry_points)
    if image.arch is None and module.words[_GENERATOR] & _AMD_FLAVOUR == _AMD_FLAVOUR:
        image.arch = "amdgcnspirv"
    if has_shaders:
        problems.append(Unsupported("this is a shader, whose bindings and push constants kabi does not read").problem)


def _kernels(module: spirv.Module, entry_points: list[tuple[int, str]]) -> list[Kernel]:
    functions = module.functions({function for function, _ in entry_points})
    types = Types(module)
    by_value = module.decorated(*_BY_VALUE)
    requirements = _requirements(module)
    aspects = _aspects(module.capabilities)
    kernels = []
    for function, symbol in entry_points:
        if function not in functions:
            raise Damaged(f"truncated: the kernel {symbol} has no function")
        # A struct that is passed by value is declared as a pointer to it.
        described = [
            (types.pointee(type) if id in by_value else types.get(type), module.name(id))
            for type, id in module.parameters(functions[function])
        ]
        kernels.append(new_kernel(symbol, _shared_params(*described), aspects=aspects, **requirements[function]))
    return kernels


@lru_cache(maxsize=KERNELS_CACHED)
def _shared_params(*described: tuple[Type, str | None]) -> tuple[Param, ...]:
    return tuple(Param(None, type.size, type.spelling, name) for type, name in described)


def _requirements(module: spirv.Module) -> defaultdict[int, dict[str, Any]]:
    """By function, the fields of `Kernel` that its execution modes give."""
    facts: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for position in module.positions[_OP_EXECUTION_MODE] + module.positions[_OP_EXECUTION_MODE_ID]:
        function, mode = module.operands(position, 2)[:2]
        if mode == _MODE_SUBGROUP_SIZE:
            facts[function]["required_sub_group"] = module.operand(position, 2)
        elif mode in (_MODE_LOCAL_SIZE, _MODE_LOCAL_SIZE_ID):
            operands = module.operands(position, _LOCAL_SIZE_OPERANDS)[2:_LOCAL_SIZE_OPERANDS]
            sizes = tuple(operands if mode == _MODE_LOCAL_SIZE else map(module.constant, operands))
            facts[function]["required_threads"] = None if None in sizes else sizes
    return facts


@lru_cache(maxsize=256)
def _aspects(capabilities: frozenset[int]) -> tuple[str, ...] | None:
    """What a module needs of a device. It is built as a whole, so each of its kernels needs all of that."""
    return tuple(aspect for capability, aspect in _ASPECTS_BY_CAPABILITY.items() if capability in capabilities) or None
