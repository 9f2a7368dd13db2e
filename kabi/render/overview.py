"""Many images, kernels or files, folded to fit a screen."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kabi.images import FORMATS
from kabi.images.names import bare_names
from kabi.model.binary import Binary, Image, in_order, target_name
from kabi.model.wording import counted
from kabi.render.catalog import Listing
from kabi.render.names import clipped, shared_folder, shortened
from kabi.render.page import Cell, Page, dim

_ROWS = 12
_FEWEST_FAMILIES = 4


def format_name(image: Image) -> str:
    version = f" v{image.isa_version}" if image.format == "amdgpu-elf" and image.isa_version else ""
    return FORMATS[image.format].title + version


def targets_by_format(images: Sequence[Image]) -> Iterator[str]:
    by_format: dict[str, set[str]] = {}
    for image in images:
        by_format.setdefault(format_name(image), set()).add(target_name(image))
    for format, targets in sorted(by_format.items(), key=lambda item: item[0].swapcase()):
        yield format if targets == {format} else f"{' '.join(in_order(targets))} ({format})"


def show_targets(page: Page, images: Sequence[Image]) -> None:
    counts = Counter((target_name(image), format_name(image)) for image in images)
    order = in_order(target for target, _ in counts)
    rows = sorted(counts, key=lambda row: (row[1].swapcase(), order.index(row[0])))
    page.table(("target", "format", "images"), ((*row, f"{counts[row]:,}") for row in rows), right=[2])


def show_files(page: Page, files: Sequence[Binary], everything: bool) -> None:
    """One line for each binary, under the path that they share."""
    prefix = shared_folder([file.path for file in files])
    kernels = [len({k.symbol for image in file.images for k in image.kernels or ()}) for file in files]
    largest = sorted(zip(kernels, files, strict=True), key=lambda pair: -pair[0])
    everywhere = {target_name(image) for file in files for image in file.images}
    rows: list[list[Cell]] = []
    for count, file in largest if everything else largest[:_ROWS]:
        own = {target_name(image) for image in file.images}
        targets = dim("all") if own == everywhere else " ".join(in_order(own))
        rows.append([*[f"{count:,}"] * any(kernels), file.path.removeprefix(prefix), targets])
    page.table([*["kernels"] * any(kernels), "binary", "targets"], rows, right=[0] * any(kernels))
    if len(rows) < len(files):
        page.line(dim(f"and {counted(len(files) - len(rows), 'more binary', 'more binaries')}"), indent=2)


def show_kernel_list(page: Page, found: Sequence[Listing]) -> None:
    """Instances of one template count as one line, unless there is little else to show."""
    families: dict[str, list[Listing]] = {}
    for listing in found:
        families.setdefault(bare_names(listing.name)[-1] or listing.name, []).append(listing)
    if len(found) > _ROWS and _FEWEST_FAMILIES <= len(families) < len(found):
        largest = sorted(families.items(), key=lambda item: -len(item[1]))[:_ROWS]
        page.table(
            ("kernels", "name", "bytes"), ((f"{len(group):,}", name, _sizes(group)) for name, group in largest), [0, 2]
        )
        left = len(found) - sum(len(group) for _, group in largest)
    else:
        shown = found[:_ROWS]
        names = shortened({listing.name for listing in shown})
        if any(listing.launches for listing in shown):
            from kabi.render.launches import launch_words

            page.table((), ((names[e.name], launch_words(e.launches[0]) if e.launches else "") for e in shown))
        else:
            titles = clipped([names[each.name] for each in shown], page.width - 14)
            page.table(("bytes", "kernel"), zip((_sizes([each]) for each in shown), titles, strict=True), right=[0])
        left = len(found) - len(shown)
    more = f"{left:,} more. " if left else ""
    page.line(dim(f"{more}-k PATTERN shows a kernel's layout, and --all every one."), indent=2)


def _sizes(listings: Sequence[Listing]) -> str:
    sizes = {variant.kernel.buffer_size for listing in listings for variant in listing.variants.values()}
    known = sorted(size for size in sizes if size is not None)
    return "?" if not known else str(known[0]) if len(known) == 1 else f"{known[0]}-{known[-1]}"
