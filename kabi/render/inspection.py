"""What `inspect` shows: a summary of each binary, then its kernels."""

from typing import NamedTuple

from kabi.images.names import tidy
from kabi.model.binary import Binary, Inspection
from kabi.model.launch import Arg
from kabi.model.wording import counted
from kabi.render import kernels, overview, summary
from kabi.render.catalog import Listing, listings
from kabi.render.names import shortened
from kabi.render.overview import KERNELS_IN_FULL, UNFOLDING_HINT
from kabi.render.page import Page, bold, dim

_FILES_IN_FULL = 3
# The summary of a trace is longer than that of a binary.
_TRACED_IN_FULL = 3


class _View(NamedTuple):
    """What the options ask of the screen, and what it has shown."""

    everything: bool
    targets_only: bool
    # Whether -k or --arch left something out.
    is_narrowed: bool
    # The entries of the launches so far, whose words one legend at the end explains.
    shown_entries: list[Arg]


def show_inspection(page: Page, result: Inspection, everything: bool, targets_only: bool, is_narrowed: bool) -> None:
    """Shows each binary that has device code, or an overview if they would not fit a screen."""
    view = _View(everything=everything, targets_only=targets_only, is_narrowed=is_narrowed, shown_entries=[])
    relevant = [file for file in result.files if _is_relevant(file)]
    plain = [file for file in result.files if not _is_relevant(file) and not file.problems]
    _show_relevant(page, relevant, view)
    if not relevant and len(plain) <= _FILES_IN_FULL:
        for file in plain:
            _show_binary(page, file, [], view)
    elif plain:
        other = "other " if relevant else ""
        count = counted(len(plain), f"{other}binary", f"{other}binaries")
        page.gap()
        page.line(dim(f"{count} without device code"))


def _is_relevant(file: Binary) -> bool:
    return bool(file.images or file.launches or file.runtime_functions or file.run)


def _show_relevant(page: Page, files: list[Binary], view: _View) -> None:
    listings_by_file = [listings(file) for file in files]
    kernel_count = sum(map(len, listings_by_file))
    fits_in_full = view.everything or max(len(files), kernel_count) <= KERNELS_IN_FULL
    if len(files) > _FILES_IN_FULL and (view.targets_only or not fits_in_full):
        _show_collection(page, files, [listing for found in listings_by_file for listing in found], view)
        return
    for file, found in zip(files, listings_by_file, strict=True):
        _show_binary(page, file, found, view)
    if view.shown_entries:
        from kabi.render.legend import show_legend

        show_legend(page, view.shown_entries)


def _show_collection(page: Page, files: list[Binary], found: list[Listing], view: _View) -> None:
    images = [image for file in files for image in file.images]
    page.line(bold(f"{len(files):,} binaries with device code"))
    page.table((), [*summary.image_rows(images), *summary.need_rows(found)])
    page.gap()
    overview.show_files(page, files, everything=view.everything)
    if not view.targets_only:
        page.line(dim(f"{counted(len(found), 'kernel')}. {UNFOLDING_HINT}"), indent=2)


def _show_binary(page: Page, binary: Binary, found: list[Listing], view: _View) -> None:
    page.gap()
    page.line(bold(binary.path), summary.description(binary))
    if view.targets_only and binary.images:
        overview.show_targets(page, binary.images)
        return
    page.table((), summary.rows(binary, found, is_narrowed=view.is_narrowed))
    if view.everything or len(found) <= (_TRACED_IN_FULL if binary.run else KERNELS_IN_FULL):
        _show_kernels(page, binary, found, view)
    else:
        page.gap()
        overview.show_kernel_list(page, found)


def _show_kernels(page: Page, binary: Binary, found: list[Listing], view: _View) -> None:
    short_names = {} if view.everything else shortened({listing.name for listing in found})
    has_all_images = bool(binary.images) and not binary.problems and not view.is_narrowed
    for listing in found:
        title = short_names.get(listing.name) or tidy(listing.name)
        kernels.show_heading(page, listing, title, everything=view.everything)
        if listing.launches:
            # A binary without launches does not pay for importing the OpenMP tables.
            from kabi.render.launched import show_launches

            entries = show_launches(page, listing, expects_image=has_all_images, everything=view.everything)
            view.shown_entries.extend(entries)
        else:
            kernels.show_layouts(page, listing, everything=view.everything)
