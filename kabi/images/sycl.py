"""Gives the kernels of an image, whatever its format, the facts that SYCL states beside it."""

from functools import lru_cache

from kabi.formats.sycl_properties import Properties, group_size, sub_group_size
from kabi.images.kernels import with_facts
from kabi.model.binary import Image, Kernel

_FIRST_NEGATIVE = 1 << 31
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


def apply(properties: Properties, image: Image) -> None:
    """Adds what a linked program's property sets say."""
    image.excludes_relatives |= properties.names_its_device
    kernels = image.kernels
    if not kernels:
        return
    aspects = None if properties.aspects is None else _named(properties.aspects)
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


def is_sycl_module(attachment_kinds: frozenset[str]) -> bool:
    return any(kind.startswith("sycl_") for kind in attachment_kinds)


def with_attachments(kernel: Kernel, attached: dict[str, tuple[int, ...]]) -> Kernel:
    """Adds what an object's bitcode says, from which the link makes the property sets."""
    omitted = attached.get("sycl_kernel_omit_args")
    aspects = {*attached.get("sycl_used_aspects", ()), *attached.get("sycl_declared_aspects", ())}
    return with_facts(
        kernel,
        dropped=None if omitted is None else tuple(index for index, is_omitted in enumerate(omitted) if is_omitted),
        aspects=_named(tuple(sorted(aspects))),
        required_threads=group_size(attached.get("reqd_work_group_size", ())),
        required_sub_group=sub_group_size(attached.get("intel_reqd_sub_group_size", ())),
    )


@lru_cache(maxsize=256)
def _named(aspects: tuple[int, ...]) -> tuple[str, ...]:
    """The compiler also has aspects of its own, with negative numbers, which no device is asked for."""
    return tuple(_ASPECTS.get(number) or f"aspect {number}" for number in aspects if 0 <= number < _FIRST_NEGATIVE)
