"""Many images, kernels or files, folded to fit a screen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from kabi.images import FORMATS
from kabi.images.names import bare_names
from kabi.model.binary import Binary, Image, in_order, target_name
from kabi.model.wording import counted
from kabi.render.catalog import Listing
from kabi.render.names import clipped, shared_folder, shortened
from kabi.render.needs import aspects_of
from kabi.render.page import Cell, Page, dim

# More kernels than this are only listed.
KERNELS_IN_FULL = 8
UNFOLDING_HINT = "-k PATTERN shows a kernel's layout, and --all every one."

_ROWS = 12
_FEWEST_FAMILIES = 4
# What the indent and the column of sizes take from a line.
_SIZES_WIDTH = 14

_Unit = Literal["bytes", "params"]


def format_name(image: Image) -> str:
    """Names an image's format, with its version if it is an AMD code object."""
    title = FORMATS[image.format].title
    if image.format == "amdgpu-elf" and image.isa_version:
        return f"{title} v{image.isa_version}"
    return title


def _format_order(name: str) -> str:
    """Returns a sort key that puts "cubin" before "PTX"."""
    return name.swapcase()


def targets_by_format(images: Sequence[Image]) -> Iterator[str]:
    """Yields a line for each format, such as "sm_80 sm_90 (cubin)"."""
    targets_of: dict[str, set[str]] = {}
    for image in images:
        targets_of.setdefault(format_name(image), set()).add(target_name(image))
    for format in sorted(targets_of, key=_format_order):
        targets = " ".join(in_order(targets_of[format]))
        # SPIR-V is its own target, and is named once.
        yield format if targets == format else f"{targets} ({format})"


def show_targets(page: Page, images: Sequence[Image]) -> None:
    """Shows how many images there are of each format and target."""
    counts_of: dict[str, Counter[str]] = {}
    for image in images:
        counts = counts_of.setdefault(format_name(image), Counter())
        counts[target_name(image)] += 1
    rows = []
    for format in sorted(counts_of, key=_format_order):
        counts = counts_of[format]
        rows += [(target, format, f"{counts[target]:,}") for target in in_order(counts)]
    page.table(("target", "format", "images"), rows, right=[2])


def show_files(page: Page, files: Sequence[Binary], *, everything: bool) -> None:
    """Shows a line for each binary, those with the most kernels first, without the folder that they share."""
    folder = shared_folder([file.path for file in files])
    all_targets = {target_name(image) for file in files for image in file.images}
    counts = [_kernel_count(file) for file in files]
    largest_first = sorted(zip(counts, files, strict=True), key=lambda pair: -pair[0])
    shown = largest_first if everything else largest_first[:_ROWS]
    rows: list[list[Cell]] = []
    for count, file in shown:
        own_targets = {target_name(image) for image in file.images}
        targets = dim("all") if own_targets == all_targets else " ".join(in_order(own_targets))
        rows.append([f"{count:,}", file.path.removeprefix(folder), targets])
    first_column = 0 if any(counts) else 1
    # A sole target has been named above, and leaves its room to the paths.
    end = None if len(all_targets) > 1 else -1
    header = ("kernels", "binary", "targets")[first_column:end]
    page.table(header, [row[first_column:end] for row in rows], right=[0] if any(counts) else [])
    if len(shown) < len(files):
        more = counted(len(files) - len(shown), "more binary", "more binaries")
        page.line(dim(f"and {more}"), indent=2)


def _kernel_count(file: Binary) -> int:
    return len({kernel.symbol for image in file.images for kernel in image.kernels or ()})


def show_kernel_list(page: Page, found: Sequence[Listing]) -> None:
    """Lists the kernels. Instances of one template share a line, unless there is little else to show."""
    families: dict[str, list[Listing]] = {}
    for listing in found:
        family = bare_names(listing.name)[-1] or listing.name
        families.setdefault(family, []).append(listing)
    if len(found) > _ROWS and _FEWEST_FAMILIES <= len(families) < len(found):
        largest = sorted(families, key=lambda name: -len(families[name]))[:_ROWS]
        _show_families(page, {name: families[name] for name in largest})
        shown_count = sum(len(families[name]) for name in largest)
    else:
        shown = found[:_ROWS]
        if any(listing.launches for listing in shown):
            _show_first_launches(page, shown)
        else:
            _show_sizes(page, shown)
        shown_count = len(shown)
    more = f"{len(found) - shown_count:,} more. " if shown_count < len(found) else ""
    page.line(dim(more + UNFOLDING_HINT), indent=2)


def _show_families(page: Page, families: dict[str, list[Listing]]) -> None:
    unit = _unit([listing for members in families.values() for listing in members])
    rows = [
        (f"{len(members):,}", name, _size_range(members, unit), " ".join(aspects_of(members)))
        for name, members in families.items()
    ]
    needs_title = "some need" if any(needs for *_, needs in rows) else ""
    page.table(("kernels", "name", unit, needs_title), rows, right=[0, 2])


def _show_first_launches(page: Page, shown: Sequence[Listing]) -> None:
    # A binary without launches does not pay for importing the OpenMP tables.
    from kabi.render.launches import launch_words

    names = shortened({listing.name for listing in shown})
    rows = []
    for listing in shown:
        words = launch_words(listing.launches[0]) if listing.launches else ""
        rows.append((names[listing.name], words))
    page.table((), rows)


def _show_sizes(page: Page, shown: Sequence[Listing]) -> None:
    names = shortened({listing.name for listing in shown})
    unit = _unit(shown)
    sizes = [_size_range([listing], unit) for listing in shown]
    needs = [" ".join(aspects_of([listing])) for listing in shown]
    needs_title = "needs" if any(needs) else ""
    room = page.width - _SIZES_WIDTH - max(map(len, [needs_title, *needs]))
    titles = clipped([names[listing.name] for listing in shown], room)
    page.table((unit, "kernel", needs_title), zip(sizes, titles, needs, strict=True), right=[0])


def _unit(listings: Sequence[Listing]) -> _Unit:
    """Returns what measures the kernels' parameters. Those that are set by index fill no buffer, and are counted."""
    variants = [variant for listing in listings for variant in listing.variants.values()]
    return "params" if variants and all(variant.is_by_index for variant in variants) else "bytes"


def _size_range(listings: Sequence[Listing], unit: _Unit) -> str:
    """Gives the size or the number of the kernels' parameters, such as "24" or "8-40"."""
    variants = [variant for listing in listings for variant in listing.variants.values()]
    if unit == "params":
        figures = {variant.kernel.value_count for variant in variants}
    else:
        figures = {variant.kernel.buffer_size for variant in variants if not variant.is_by_index}
    sizes = {figure for figure in figures if figure is not None}
    if not sizes:
        return "?"
    if len(sizes) == 1:
        return str(min(sizes))
    return f"{min(sizes)}-{max(sizes)}"
