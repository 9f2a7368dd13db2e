"""AMD's launch limits: those that HIP's runtime holds a launch to."""

from kabi.abi.vendors.amd_gpus import GPUS, Gpu
from kabi.abi.vendors.limits import KIB, Limits
from kabi.model.terms import LimitKind

_THREADS = 1024
# A dispatch packet gives each extent of the grid in threads, as 32 bits.
_GRID_THREADS = 2**32 - 1

REFUSALS: dict[LimitKind, tuple[str, ...]] = {
    "threads": ("unspecified launch failure", "invalid configuration argument", "invalid argument"),
    "shared": ("invalid argument", "HSA_STATUS_ERROR_INVALID_ALLOCATION"),
    "grid": ("invalid configuration argument", "invalid argument"),
}


def _limits(gpu: Gpu) -> Limits:
    return Limits(
        _THREADS,
        block=(_THREADS, _THREADS, _THREADS),
        grid=(_GRID_THREADS, _GRID_THREADS, _GRID_THREADS),
        shared=None if gpu.shared_kib is None else gpu.shared_kib * KIB,
        grid_threads=_GRID_THREADS,
        enforces_required_block=False,
    )


LIMITS = {gpu.processor: _limits(gpu) for gpu in GPUS}
