"""A kernel's launches, each joined with every layout that the kernel has."""

from collections import Counter
from collections.abc import Iterator

from kabi.abi.openmp.delivery import sent_place
from kabi.abi.openmp.versions import VERSIONS
from kabi.model.binary import Binary, DynPtr, Form
from kabi.model.launch import Arg, Launch
from kabi.model.wording import counted, known
from kabi.render.catalog import Listing, Variant
from kabi.render.joined import disagreement, show_joined
from kabi.render.kernels import hidden_rows, variant_words
from kabi.render.launches import launch_words, places
from kabi.render.page import Page, bad, dim
from kabi.render.resources import show_resources

_FORMS_SHOWN = 3
_ARRIVAL = {"first": "dyn_ptr arrives first", "last": "dyn_ptr arrives last", "none": "there is no dyn_ptr"}


def show_launches(page: Page, listing: Listing, *, expects_image: bool, everything: bool) -> list[Arg]:
    """Shows each distinct launch of a kernel, and returns the entries that it showed.

    With `expects_image`, a kernel that no image has is pointed out.
    """
    variants = list(listing.variants.values())
    forms = listing.launch_forms()
    shown = forms if everything else forms[:_FORMS_SHOWN]
    for alike in shown:
        page.line(launch_words(alike[0]), dim(places(alike, everything=everything)), indent=2)
        _show_on_variants(page, alike[0], variants, everything=everything)
    if len(shown) < len(forms):
        others = counted(len(forms) - len(shown), "other launch", "other launches")
        page.line(dim(f"{others} (--all shows them)"), indent=2)
    if expects_image and listing.symbol and not variants:
        page.line(bad("no image here has this kernel"), indent=2)
    return [arg for alike in shown for arg in alike[0].args or ()]


def _show_on_variants(page: Page, launch: Launch, variants: list[Variant], *, everything: bool) -> None:
    if not variants:
        show_joined(page, launch, kernel=None)
        return
    # A variant that records no parameters adds nothing to another's table. Those come first, and share the next.
    ordered = sorted(variants, key=_records_parameters)
    for variant in ordered:
        page.line(*variant_words(variant), indent=2)
        if _records_parameters(variant) or variant is ordered[-1]:
            show_joined(page, launch, variant.kernel, hidden_rows(variant, everything=everything))
        if fault := disagreement(launch, variant.kernel):
            page.line(bad(f"mismatch: {fault}"), indent=2)
        show_resources(page, variant)


def _records_parameters(variant: Variant) -> bool:
    return variant.kernel.value_count is not None


def launch_abis(binary: Binary, found: list[Listing]) -> Iterator[str]:
    """Yields a line for each version that the launches have, the commonest first."""
    counts = Counter(launch.version for launch in binary.launches)
    for version, count in counts.most_common():
        sites = counted(count, "launch", "launches") if binary.form is Form.ARGS_FILE else counted(count, "launch site")
        if len(counts) == 1 and count > 1:
            sites = f"all {sites}"
        yield f"version {known(version)} at {sites}: {_arrival(version, found)}"


def _arrival(version: int | None, found: list[Listing]) -> str:
    """Says where dyn_ptr arrives, if that is the same for all launches of a version."""
    sent = set(_sent_places(version, found))
    place = sent.pop() if len(sent) == 1 else None
    if place:
        return _ARRIVAL[place]
    if version in VERSIONS:
        return "the label does not say whether there is a dyn_ptr"
    return "dyn_ptr ?"


def _sent_places(version: int | None, found: list[Listing]) -> Iterator[DynPtr | None]:
    for listing in found:
        kernels = listing.kernels
        for launch in listing.launches:
            if launch.version != version:
                continue
            if not kernels:
                yield sent_place(launch, kernel=None)
            for kernel in kernels:
                yield sent_place(launch, kernel)


def count_mismatched(found: list[Listing]) -> int:
    """Counts the kernels that would get wrong values from some launch, on some target."""
    return sum(1 for listing in found if _is_mismatched(listing))


def _is_mismatched(listing: Listing) -> bool:
    return any(disagreement(launch, kernel) for kernel in listing.kernels for launch in listing.launches)
