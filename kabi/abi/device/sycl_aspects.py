"""The names of sycl::aspect, for those that a kernel's code or its device_has attribute commonly asks for."""

# The compiler also has aspects of its own, with negative numbers, which no device is asked for.
_FIRST_NEGATIVE = 1 << 31
# oneAPI 2026 closed the gaps in the numbers, and went to this version of the descriptor.
_RENUMBERED_IN = 3
_ALWAYS = {
    1: "cpu",
    2: "gpu",
    3: "accelerator",
    4: "custom",
    5: "fp16",
    6: "fp64",
    7: "int64_base_atomics",
    8: "int64_extended_atomics",
    9: "image",
    13: "usm_device_allocations",
    14: "usm_host_allocations",
    15: "usm_shared_allocations",
    17: "usm_system_allocations",
}
# The number before that, and since.
_RENUMBERED = {
    "usm_atomic_host_allocations": (26, 25),
    "usm_atomic_shared_allocations": (27, 26),
    "atomic64": (28, 27),
    "ext_oneapi_native_assert": (31, 30),
    "ext_oneapi_cuda_async_barrier": (34, 33),
    "ext_intel_legacy_image": (41, 39),
    "ext_oneapi_bindless_images": (42, 40),
    "ext_intel_esimd": (53, 49),
    "ext_oneapi_ballot_group": (54, None),
    "ext_oneapi_fixed_size_group": (55, None),
    "ext_oneapi_opportunistic_group": (56, None),
    "ext_oneapi_tangle_group": (57, None),
    "ext_oneapi_fragment": (None, 50),
    "ext_oneapi_chunk": (None, 51),
    "ext_oneapi_tangle": (None, 52),
    "ext_intel_matrix": (58, 53),
    "ext_oneapi_private_alloca": (64, 58),
    "ext_oneapi_cuda_cluster_group": (75, 68),
    "ext_oneapi_atomic16": (80, 73),
    "ext_oneapi_virtual_functions": (81, 74),
}
_BEFORE = _ALWAYS | {before: name for name, (before, _) in _RENUMBERED.items() if before}
_SINCE = _ALWAYS | {since: name for name, (_, since) in _RENUMBERED.items() if since}


def names(numbers: tuple[int, ...], descriptor_version: int | None) -> tuple[str, ...]:
    """An aspect that has no name here, or whose name depends on an unknown version, keeps its number."""
    known = _ALWAYS
    if descriptor_version:
        known = _SINCE if descriptor_version >= _RENUMBERED_IN else _BEFORE
    return tuple(known.get(number) or f"aspect {number}" for number in numbers if 0 <= number < _FIRST_NEGATIVE)
