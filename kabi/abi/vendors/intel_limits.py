"""Intel's launch limits: those that its Level Zero driver and its compiler hold a kernel to."""

from kabi.abi.vendors.intel_gpus import ROWS, Generation
from kabi.abi.vendors.limits import KIB, Limits, ParameterSpace
from kabi.model.binary import Resources
from kabi.model.terms import LimitKind

# Level Zero counts the work-groups along each axis in 32 bits.
_GROUPS = 2**32 - 1
# Code of this width has so few hardware threads that the largest work-group fits, whatever its registers.
_WIDEST = 32
_LARGE_REGISTER_FILE = 256
_WRONG_SIZE = "ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION"

PARAMETER_SPACE = ParameterSpace(2048)
REFUSALS: dict[LimitKind, tuple[str, ...]] = {
    "threads": ("Total number of work-items in a work-group cannot exceed", _WRONG_SIZE),
    "registers": ("Total number of work-items in a work-group cannot exceed", _WRONG_SIZE),
    "shared": ("ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY", "CL_OUT_OF_RESOURCES"),
    "required-block": ("doesn't match the required work-group size", _WRONG_SIZE),
    "grid": ("Number of work-groups exceed limit",),
    "parameters": ("Total size of kernel arguments exceeds limit",),
}


def largest_block(generation: Generation, resources: Resources) -> int | None:
    """The most work-items that a kernel's registers allow, or None if those are not known."""
    if resources.registers is None:
        return None
    if resources.simd == _WIDEST:
        return generation.threads
    return generation.threads_by_registers.get(resources.registers, generation.threads)


def _limits(generation: Generation) -> Limits:
    threads = generation.threads
    return Limits(
        threads,
        block=(threads, threads, threads),
        grid=(_GROUPS, _GROUPS, _GROUPS),
        shared=generation.shared_kib * KIB,
        thread_registers=_LARGE_REGISTER_FILE if generation.picks_registers else None,
    )


LIMITS = {processor: _limits(row.generation) for processor, row in ROWS.items()}
