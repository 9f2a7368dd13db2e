"""Gathers a binary's kernels by symbol, so that targets which agree share one table."""

from dataclasses import dataclass, field, replace

from kabi.images.names import launch_title
from kabi.model.binary import Binary, Kernel, target_name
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

    @property
    def differs(self) -> bool:
        """Whether two targets disagree, as against one of them saying less."""
        lists = [variant.kernel.params for variant in self.variants.values() if not variant.kernel.takes_one_pointer]
        known = [params for params in lists if params is not None]
        if len(known) < 2:
            return False
        if len(set(map(len, known))) > 1:
            return True
        places = (
            {getattr(p, key) for p in column} - {None}
            for column in zip(*known, strict=True)
            for key in ("offset", "size")
        )
        return any(len(values) > 1 for values in places)

    def launch_forms(self) -> list[list[Launch]]:
        """The launches, grouped by everything but their place."""
        forms: dict[Launch, list[Launch]] = {}
        for launch in self.launches:
            forms.setdefault(replace(launch, where=None, source=None), []).append(launch)
        return list(forms.values())


def listings(binary: Binary) -> list[Listing]:
    """Launched kernels come first, in the order of their launches."""
    found: dict[object, Listing] = {}
    for index, launch in enumerate(binary.launches):
        name = launch_title(launch, index)
        found.setdefault(launch.kernel or index, Listing(name, launch.kernel)).launches.append(launch)
    # Images share their kernels' records, so each is classified once.
    variants: dict[int, Variant] = {}
    for image in binary.images:
        target = target_name(image)
        for kernel in image.kernels or ():
            if id(kernel) not in variants:
                listing = found.setdefault(kernel.symbol, Listing(kernel.name, kernel.symbol))
                places = None if kernel.params is None else tuple((p.offset, p.size) for p in kernel.params)
                key = places, kernel.dyn_ptr, kernel.takes_one_pointer, kernel.slots
                variant = variants[id(kernel)] = listing.variants.setdefault(key, Variant(kernel))
                variant.kernel = max(variant.kernel, kernel, key=_detail)
            variants[id(kernel)].copies[target] = kernel
    return list(found.values())


def _detail(kernel: Kernel) -> int:
    return sum(bool(param.name) + bool(param.type) + bool(param.alignment) for param in kernel.params or ())
