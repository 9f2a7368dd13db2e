"""Gathers a binary's kernels by symbol, so that targets which agree share one table."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from kabi.images.kernels import readable_name
from kabi.model.binary import Binary, Image, Kernel
from kabi.model.launch import Launch


@dataclass
class Variant:
    """One layout of a kernel, and the copy of the kernel that each target with that layout has."""

    kernel: Kernel
    copies: dict[str, Kernel] = field(default_factory=dict)


@dataclass
class Listing:
    name: str
    symbol: str | None
    variants: dict[object, Variant] = field(default_factory=dict)
    launches: list[Launch] = field(default_factory=list)

    def launch_forms(self) -> list[list[Launch]]:
        """The launches, grouped by everything but their place."""
        forms: dict[Launch, list[Launch]] = {}
        for launch in self.launches:
            forms.setdefault(replace(launch, where=None, source=None), []).append(launch)
        return list(forms.values())


def target_name(image: Image) -> str:
    arch = image.arch or "?"
    return arch.replace("sm_", "compute_") if image.format == "ptx" else arch


def in_order(names: Iterable[str]) -> list[str]:
    """sm_90 before sm_100."""
    return sorted(
        set(names), key=lambda name: [part.zfill(6) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
    )


def listings(binary: Binary) -> list[Listing]:
    """Launched kernels come first, in the order of their launches."""
    found: dict[object, Listing] = {}
    for index, launch in enumerate(binary.launches):
        name = readable_name(launch.kernel) if launch.kernel else f"launch {index + 1}"
        found.setdefault(launch.kernel or index, Listing(name, launch.kernel)).launches.append(launch)
    for image in binary.images:
        target = target_name(image)
        for kernel in image.kernels or ():
            if kernel.symbol not in found:
                found[kernel.symbol] = Listing(kernel.name, kernel.symbol)
            places = None if kernel.params is None else tuple((param.offset, param.size) for param in kernel.params)
            key = places, kernel.dyn_ptr, kernel.takes_one_pointer, kernel.slots
            found[kernel.symbol].variants.setdefault(key, Variant(kernel)).copies[target] = kernel
    return list(found.values())
