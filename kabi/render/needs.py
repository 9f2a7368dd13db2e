"""What kernels need of a device beyond an image that loads: aspects such as fp64, and a sub-group size."""

from collections.abc import Iterable, Iterator

from kabi.model.binary import Kernel, in_order
from kabi.model.wording import counted, listed
from kabi.render.catalog import Listing


def aspects_of(listings: Iterable[Listing]) -> list[str]:
    """Returns the aspects that any of the kernels needs, on any target."""
    return in_order(aspect for listing in listings for kernel in _copies(listing) for aspect in kernel.aspects or ())


def need_lines(listings: Iterable[Listing]) -> Iterator[str]:
    """Yields how many kernels need each aspect, then how many fix their sub-group size."""
    count_by_aspect: dict[str, int] = {}
    sub_groups: set[int] = set()
    with_sub_group = 0
    for listing in listings:
        kernels = [kernel for kernel in _copies(listing) if kernel.aspects or kernel.required_sub_group]
        if not kernels:
            continue
        for aspect in aspects_of([listing]):
            count_by_aspect[aspect] = count_by_aspect.get(aspect, 0) + 1
        if sizes := {kernel.required_sub_group for kernel in kernels if kernel.required_sub_group}:
            sub_groups |= sizes
            with_sub_group += 1
    if count_by_aspect:
        commonest_first = sorted(count_by_aspect.items(), key=lambda pair: (-pair[1], pair[0]))
        yield ", ".join(f"{aspect} in {counted(count, 'kernel')}" for aspect, count in commonest_first)
    if sub_groups:
        yield f"sub-groups of {listed(sorted(sub_groups), 'or')} in {counted(with_sub_group, 'kernel')}"


def _copies(listing: Listing) -> Iterator[Kernel]:
    for variant in listing.variants.values():
        yield from variant.copies.values()
