"""NVIDIA's launch limits: those of the programming guide, with the arithmetic of cuda_occupancy.h."""

from kabi.abi.vendors.limits import KIB, Limits
from kabi.abi.vendors.nvidia_gpus import GPUS, Gpu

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


def _limits(gpu: Gpu) -> Limits:
    shared = None if gpu.shared_kib is None else gpu.shared_kib * KIB
    return Limits(
        _THREADS,
        _BLOCK,
        _GRID,
        shared,
        shared_by_default=None if shared == _SHARED_BY_DEFAULT else _SHARED_BY_DEFAULT,
        registers=gpu.registers,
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
