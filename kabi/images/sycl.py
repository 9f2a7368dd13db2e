"""Gives the kernels of an image, whatever its format, the facts that SYCL states beside it."""

from functools import lru_cache
from typing import TYPE_CHECKING

from kabi.abi.device import sycl_aspects
from kabi.formats.sycl_properties import Properties, group_size, sub_group_size
from kabi.images.kernels import with_facts
from kabi.model.binary import Image, Kernel

if TYPE_CHECKING:
    from kabi.formats.ir.module import Attachment

# spir64_gen has none: its GPUs are named beside the module, or only to the link.
TARGET_OF_TRIPLE = {"spir64": "spir64", "spir64_x86_64": "x86_64"}
_OMITTED = "sycl_kernel_omit_args"
_aspect_names = lru_cache(maxsize=256)(sycl_aspects.names)


def apply(properties: Properties, image: Image) -> None:
    """Adds what a linked program's property sets say."""
    image.excludes_relatives |= properties.names_its_device
    kernels = image.kernels
    if not kernels:
        return
    aspects = None if properties.aspects is None else _aspect_names(properties.aspects, properties.version)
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


def with_attachments(kernel: Kernel, attached: dict[str, "Attachment"]) -> Kernel:
    """Adds what an object's bitcode says, from which the link makes the property sets."""

    def numbers(kind: str) -> tuple[int, ...]:
        return tuple(each.number for each in attached.get(kind, ()))

    stated = attached.get("sycl_used_aspects", ()) + attached.get("sycl_declared_aspects", ())
    aspects = [name or default for number, name in stated for default in sycl_aspects.names((number,), None)]
    dropped = tuple(index for index, is_omitted in enumerate(numbers(_OMITTED)) if is_omitted)
    return with_facts(
        kernel,
        dropped=dropped if _OMITTED in attached else None,
        aspects=tuple(dict.fromkeys(aspects)),
        required_threads=group_size(numbers("reqd_work_group_size")),
        required_sub_group=sub_group_size(numbers("intel_reqd_sub_group_size")),
    )
