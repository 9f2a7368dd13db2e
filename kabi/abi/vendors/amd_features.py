"""What code can need of an AMD GPU's machine and mode."""

from collections.abc import Iterator, Sequence

from kabi.abi.openmp import kernel_names
from kabi.abi.vendors.features import Shortfall, Workload
from kabi.abi.vendors.vendor import Target
from kabi.model.binary import Kernel

_HOSTCALL_BUFFER = "hidden_hostcall_buffer"
_NO_ATOMICS = "Pcie atomics not enabled, hostcall not supported"
_NO_XNACK = "Running a program that requires XNACK on a system where XNACK is disabled"
_XNACK_ON = "xnack+"

RULES = (
    "On AMD, a kernel that declares a hostcall buffer needs PCIe atomics. printf, assert and malloc bring one in, and "
    "so does -O0. Some chipset slots, virtual machines and external enclosures have no atomics: there the launch fails "
    'with "the operation cannot be performed in the present state" (hipErrorIllegalState), and AMD_LOG_LEVEL=1 shows '
    f'"{_NO_ATOMICS}". Build with -O2 -DNDEBUG, and without printf or with -mprintf-kind=buffered.',
    "An OpenMP program that requires unified_shared_memory needs xnack on AMD. Without it, AMD's runtime says "
    f'"{_NO_XNACK}", and a kernel that follows a host pointer ends in "Memory access fault by GPU". '
    "Run with HSA_XNACK=1 or, on a GPU that has no xnack, map the data.",
)


def shortfalls(workload: Workload, modes: Sequence[Target]) -> Iterator[Shortfall]:
    """What the workload may not get on a GPU that is in one of these modes."""
    kernels = [kernel for image in workload.images for kernel in image.kernels or () if _makes_hostcalls(kernel)]
    if kernels:
        consequence = (
            "will launch only where the machine has PCIe atomics, which kabi cannot see. Without them, hostcalls fail "
            f'with "{_NO_ATOMICS}". To do without, build with -O2 -DNDEBUG and no printf or malloc.'
        )
        yield Shortfall("pcie-atomics", "warning", consequence, kernels)
    if workload.requires_unified_memory:
        yield from _xnack(workload, modes)


def _makes_hostcalls(kernel: Kernel) -> bool:
    # Only HIP's and OpenCL's runtime refuses the launch; OpenMP's does not look.
    if kernel.symbol.startswith(kernel_names.PREFIX):
        return False
    return any(hidden.kind == _HOSTCALL_BUFFER for hidden in kernel.hidden or ())


def _xnack(workload: Workload, modes: Sequence[Target]) -> Iterator[Shortfall]:
    with_xnack = [mode for mode in modes if _XNACK_ON in mode.features]
    opening = "requires unified shared memory, which needs xnack"
    fault = "A kernel will fault if it follows a pointer to the host's memory, which kabi cannot see."
    if not with_xnack:
        remedy = "Run it with HSA_XNACK=1 on a GPU that has xnack, or map the data."
        yield Shortfall("xnack", "warning", f"{opening}, and that is off or absent here. {fault} {remedy}")
    elif all(":xnack-" in (image.arch or "") for image in workload.images):
        remedy = "Build it with :xnack+, and run it with HSA_XNACK=1."
        yield Shortfall("xnack", "warning", f"{opening}, but its code loads only with xnack off. {fault} {remedy}")
    elif len(with_xnack) < len(modes):
        yield Shortfall("xnack", "note", f"{opening}. That is usually off, so run it with HSA_XNACK=1.")
