"""NVIDIA's launch limits: those of the programming guide, with the arithmetic of cuda_occupancy.h."""

import re

from kabi.abi.vendors.limits import KIB, Limits, ParameterSpace
from kabi.abi.vendors.nvidia_gpus import GPUS, Gpu
from kabi.model.terms import LimitKind

_THREADS = 1024
_BLOCK = (1024, 1024, 64)
_GRID = (2**31 - 1, 65535, 65535)
_SHARED_BY_DEFAULT = 48 * KIB
_FIRST_WITH_CLUSTERS = 90
_PORTABLE_CLUSTER = 8

_WARP = 32
# A warp gets its registers in multiples of this, and all from one of the equal banks.
_REGISTER_UNIT = 256
_REGISTER_BANKS = 4
_THREAD_REGISTERS = 255

# What ptxas takes. The programming guide promises only 4,096 of the smaller.
_LARGE_PARAMETERS = ParameterSpace(32764)
_SMALL_PARAMETERS = ParameterSpace(4352, "PTX 8.1 (CUDA 12.1) with a target from sm_70 on allows 32,764.")
_FIRST_PTX_WITH_LARGE_PARAMETERS = (8, 1)
_FIRST_SM_WITH_LARGE_PARAMETERS = 70

REFUSALS: dict[LimitKind, tuple[str, ...]] = {
    "threads": ("invalid argument", "invalid configuration argument", "too many resources requested for launch"),
    "registers": ("too many resources requested for launch",),
    "shared": ("invalid argument",),
    "required-block": ("invalid argument",),
    "cluster": ("a kernel launch error has occurred due to cluster misconfiguration",),
    "grid": ("invalid configuration argument", "invalid argument"),
    "parameters": ("a PTX JIT compilation failed", "uses too much parameter space"),
}
OPT_INS: dict[LimitKind, str] = {
    "shared": "Call cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, {dynamic}) first.",
    "cluster": "Set cudaFuncAttributeNonPortableClusterSizeAllowed first, and ask "
    "cudaOccupancyMaxPotentialClusterSize whether the GPU then takes that many.",
}


def _limits(gpu: Gpu) -> Limits:
    shared = None if gpu.shared_kib is None else gpu.shared_kib * KIB
    return Limits(
        _THREADS,
        _BLOCK,
        _GRID,
        shared,
        shared_by_default=None if shared == _SHARED_BY_DEFAULT else _SHARED_BY_DEFAULT,
        registers=gpu.registers,
        thread_registers=_THREAD_REGISTERS,
        portable_cluster=_PORTABLE_CLUSTER if gpu.sm >= _FIRST_WITH_CLUSTERS else None,
    )


LIMITS = {gpu.processor: _limits(gpu) for gpu in GPUS}


def largest_block(of_thread: int, of_block: int) -> int:
    """The most threads that a block's registers serve, if each thread takes `of_thread`."""
    if not of_thread:
        return _THREADS
    units = -(-of_thread * _WARP // _REGISTER_UNIT)
    warps_in_bank = of_block // _REGISTER_BANKS // (units * _REGISTER_UNIT)
    return min(warps_in_bank * _REGISTER_BANKS * _WARP, _THREADS)


def parameter_space(isa_version: str | None, sm: int) -> ParameterSpace:
    """The room for the parameters of PTX with this `.version` and `.target`."""
    version = tuple(int(number) for number in re.findall(r"\d{1,4}", isa_version or ""))
    is_old = bool(version) and version < _FIRST_PTX_WITH_LARGE_PARAMETERS
    return _SMALL_PARAMETERS if is_old or sm < _FIRST_SM_WITH_LARGE_PARAMETERS else _LARGE_PARAMETERS
