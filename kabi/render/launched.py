"""A kernel's launches, each joined with every layout that the kernel has."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kabi.abi.openmp.delivery import sent_place
from kabi.abi.openmp.versions import VERSIONS
from kabi.model.binary import Binary
from kabi.model.launch import Launch
from kabi.model.wording import counted, known
from kabi.render import joined
from kabi.render.catalog import Listing, Variant
from kabi.render.kernels import hidden_rows, known_columns, variant_words
from kabi.render.launches import launch_words, places
from kabi.render.page import Cell, Page, bad, dim

_FORMS_SHOWN = 3
_ARRIVAL = {"first": "dyn_ptr arrives first", "last": "dyn_ptr arrives last", "none": "there is no dyn_ptr"}


def show_launches(page: Page, listing: Listing, has_images: bool, everything: bool) -> None:
    variants, forms = list(listing.variants.values()), listing.launch_forms()
    for form in forms if everything else forms[:_FORMS_SHOWN]:
        _show_launch(page, form, variants, everything)
    if len(forms) > _FORMS_SHOWN and not everything:
        page.line(
            dim(f"{counted(len(forms) - _FORMS_SHOWN, 'other launch', 'other launches')} (--all shows them)"), indent=2
        )
    if forms and not variants and has_images and listing.symbol:
        page.line(bad("no image here has this kernel"), indent=2)


def _show_launch(page: Page, form: list[Launch], variants: list[Variant], everything: bool) -> None:
    launch = form[0]
    page.line(launch_words(launch), dim(places(form, everything)), indent=2)
    # A kernel that records no parameters adds nothing to the table of one that does.
    recorded = [variant for variant in variants if variant.kernel.value_count is not None]
    for variant in sorted(variants, key=lambda variant: variant in recorded):
        page.line(*variant_words(variant), indent=2)
        if variant in recorded or (not recorded and variant is variants[-1]):
            hidden = [(*row[:3], "", row[3]) for row in hidden_rows(variant, everything)]
            known_columns(page, joined.HEADER, _with_hidden(list(joined.rows(launch, variant.kernel)), hidden))
        if fault := joined.disagreement(launch, variant.kernel):
            page.line(bad(f"mismatch: {fault}"), indent=2)
    if not variants:
        known_columns(page, joined.HEADER, list(joined.rows(launch, None)))


def _with_hidden(rows: list[joined.Row], hidden: Sequence[Sequence[Cell]]) -> list[Sequence[Cell]]:
    placed = sum(1 for row in rows if row[0])
    return [*rows[:placed], *hidden, *rows[placed:]]


def launch_abis(binary: Binary, found: list[Listing]) -> Iterator[str]:
    counts = Counter(launch.version for launch in binary.launches)
    noun = ("launch", "launches") if binary.kind == "args file" else ("launch site", "launch sites")
    for version, count in counts.most_common():
        sites = counted(count, *noun)
        sites = f"all {sites}" if len(counts) == 1 and count > 1 else sites
        places = {
            sent_place(launch, kernel)
            for each in found
            for launch in each.launches
            if launch.version == version
            for kernel in [*(variant.kernel for variant in each.variants.values()), *[None] * (not each.variants)]
        }
        place = places.pop() if len(places) == 1 else None
        unclear = "the label does not say whether there is a dyn_ptr" if version in VERSIONS else "dyn_ptr ?"
        yield f"version {known(version)} at {sites}: {_ARRIVAL[place] if place else unclear}"


def count_mismatched(found: list[Listing]) -> int:
    return sum(
        any(joined.disagreement(launch, v.kernel) for launch in each.launches for v in each.variants.values())
        for each in found
    )
