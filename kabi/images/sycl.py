"""Gives the kernels of an image, whatever its format, the facts that SYCL states beside it."""

from typing import TYPE_CHECKING

from kabi.images.kernels import with_facts
from kabi.model.binary import Image

if TYPE_CHECKING:
    from kabi.formats.sycl_properties import Properties

# The values of sycl::aspect that a kernel's code or its device_has attribute commonly asks for.
_ASPECTS = {
    0: "host",
    1: "cpu",
    2: "gpu",
    3: "accelerator",
    4: "custom",
    5: "fp16",
    6: "fp64",
    9: "image",
    13: "usm_device_allocations",
    14: "usm_host_allocations",
    15: "usm_shared_allocations",
    17: "usm_system_allocations",
    26: "usm_atomic_host_allocations",
    27: "usm_atomic_shared_allocations",
    28: "atomic64",
    31: "ext_oneapi_native_assert",
    34: "ext_oneapi_cuda_async_barrier",
    41: "ext_intel_legacy_image",
    42: "ext_oneapi_bindless_images",
    53: "ext_intel_esimd",
    54: "ext_oneapi_ballot_group",
    55: "ext_oneapi_fixed_size_group",
    56: "ext_oneapi_opportunistic_group",
    57: "ext_oneapi_tangle_group",
    58: "ext_intel_matrix",
    64: "ext_oneapi_private_alloca",
    75: "ext_oneapi_cuda_cluster_group",
    80: "ext_oneapi_atomic16",
    81: "ext_oneapi_virtual_functions",
}


def apply(properties: "Properties", image: Image) -> None:
    kernels = image.kernels
    if not kernels:
        return
    aspects = None
    if properties.aspects is not None:
        aspects = tuple(_ASPECTS.get(number) or f"aspect {number}" for number in properties.aspects)
    # An image that was not split has one kernel's sizes as its own, so where the kernels state any, they decide.
    threads = None if any(kernel.required_threads for kernel in kernels) else properties.group_size
    sub_group = None if any(kernel.required_sub_group for kernel in kernels) else properties.sub_group_size
    image.kernels = [
        with_facts(
            kernel,
            dropped=properties.dropped.get(kernel.symbol),
            aspects=kernel.aspects if aspects is None else aspects,
            required_threads=kernel.required_threads or threads,
            required_sub_group=kernel.required_sub_group or sub_group,
        )
        for kernel in kernels
    ]
