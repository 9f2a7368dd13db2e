"""Gathers a binary's kernels by symbol, so that targets which agree share one table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from kabi.images.names import launch_title
from kabi.model.binary import Binary, Kernel, Param, sets_by_index, target_name
from kabi.model.drafts import changed
from kabi.model.launch import Launch, form_of


@dataclass
class Variant:
    """One layout of a kernel. `copies` has each target's own record, and `kernel` is the one that says most."""

    kernel: Kernel
    # Whether its arguments are set by index, so that no offset is the caller's concern.
    is_by_index: bool
    copies: dict[str, Kernel] = field(default_factory=dict)


@dataclass
class Listing:
    """All that a binary has of one kernel: its layouts and its launches."""

    name: str
    symbol: str | None
    variants: dict[Hashable, Variant] = field(default_factory=dict)
    launches: list[Launch] = field(default_factory=list)

    @property
    def kernels(self) -> list[Kernel]:
        """One record for each layout."""
        return [variant.kernel for variant in self.variants.values()]

    @property
    def differs(self) -> bool:
        """Whether two targets disagree, as against one of them saying less."""
        if len(self.variants) < 2:
            return False
        layouts = [params for params in map(_as_passed, self.variants.values()) if params is not None]
        if len(layouts) < 2:
            return False
        if len({len(params) for params in layouts}) > 1:
            return True
        if len({kernel.dropped for kernel in self.kernels} - {None}) > 1:
            return True
        return any(_disagree(copies) for copies in zip(*layouts, strict=True))

    def launch_forms(self) -> list[list[Launch]]:
        """Groups the launches by their form, wherever they are made."""
        forms: dict[Hashable, list[Launch]] = {}
        for launch in self.launches:
            form = form_of(changed(launch, where=None, source=None))
            forms.setdefault(form, []).append(launch)
        return list(forms.values())


def listings(binary: Binary) -> list[Listing]:
    """Returns a listing for each kernel. The launched ones come first, in the order of their launches."""
    found: dict[Hashable, Listing] = {}
    for index, launch in enumerate(binary.launches):
        # A launch of an unknown kernel stands alone, or with its repeats in a trace.
        key = launch.kernel or (index if launch.sequence is None else form_of(launch))
        if key not in found:
            found[key] = Listing(launch_title(launch, index), launch.kernel)
        found[key].launches.append(launch)
    # Images share their kernels' records, so going by identity classifies each once, and not once for each target.
    variant_of: dict[int, Variant] = {}
    for image in binary.images:
        target = target_name(image)
        for kernel in image.kernels or ():
            if id(kernel) not in variant_of:
                listing = found.setdefault(kernel.symbol, Listing(kernel.name, kernel.symbol))
                variant_of[id(kernel)] = _classify(kernel, listing, sets_by_index(image))
            variant_of[id(kernel)].copies[target] = kernel
    return list(found.values())


def _classify(kernel: Kernel, listing: Listing, is_by_index: bool) -> Variant:
    """Returns the listing's variant with the kernel's layout, which is added if it is new."""
    places = None if kernel.params is None else tuple((param.offset, param.size) for param in kernel.params)
    layout = (places, kernel.dyn_ptr, kernel.takes_one_pointer, kernel.slots, kernel.dropped, is_by_index)
    variant = listing.variants.get(layout)
    if variant is None:
        variant = Variant(kernel, is_by_index)
        listing.variants[layout] = variant
    elif _detail(kernel) > _detail(variant.kernel):
        variant.kernel = kernel
    return variant


def _detail(kernel: Kernel) -> int:
    """Counts the names, types and alignments that a kernel records."""
    return sum(bool(param.name) + bool(param.type) + bool(param.alignment) for param in kernel.params or ())


def _as_passed(variant: Variant) -> Sequence[Param] | None:
    """Returns the parameters as far as a caller must know them, or None if they are not recorded."""
    kernel = variant.kernel
    if kernel.params is None or kernel.takes_one_pointer:
        return None
    if variant.is_by_index:
        return [Param(None, param.size) for param in kernel.params]
    return kernel.params


def _disagree(copies: Sequence[Param]) -> bool:
    """Tells whether the copies of one parameter have different known offsets or sizes."""
    offsets = {param.offset for param in copies} - {None}
    sizes = {param.size for param in copies} - {None}
    return len(offsets) > 1 or len(sizes) > 1
