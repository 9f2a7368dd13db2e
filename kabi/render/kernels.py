"""One kernel in full: its parameters on each target, joined with its launches."""

from collections.abc import Iterator, Sequence

from kabi.abi.c.c_types import struct_sizes
from kabi.model.binary import Kernel, in_order
from kabi.model.wording import PLACE_WORDS, counted, known
from kabi.render.catalog import Listing, Variant
from kabi.render.page import Cell, Page, bold, dim, warn


def show_kernel(page: Page, listing: Listing, title: str, has_images: bool, everything: bool) -> None:
    page.gap()
    page.line(bold(title))
    if everything and listing.symbol and listing.symbol != title:
        page.line(dim(listing.symbol), indent=2)
    if listing.differs:
        page.line(warn("the layout differs between targets"), indent=2)
    if listing.launches:
        from kabi.render.launched import show_launches

        show_launches(page, listing, has_images, everything)
        return
    for variant in listing.variants.values():
        page.line(*variant_words(variant), indent=2)
        known_columns(
            page,
            ("offset", "size", "parameter", "type"),
            [*_own_rows(variant.kernel), *hidden_rows(variant, everything)],
        )


def variant_words(variant: Variant) -> Iterator[Cell]:
    kernel = variant.kernel
    yield " ".join(in_order(variant.copies))
    if kernel.dyn_ptr or "dyn_ptr" in kernel.unknown:
        yield PLACE_WORDS[kernel.dyn_ptr] if kernel.dyn_ptr else "dyn_ptr ?"
    if kernel.takes_one_pointer:
        yield f"one pointer, to an array of {f'{kernel.slots} ' if kernel.slots else ''}pointers to the values"
    elif kernel.params is None:
        yield dim("parameters not recorded")
    elif not kernel.params:
        yield "no parameters"
    elif kernel.buffer_size is not None:
        yield f"pass {counted(kernel.buffer_size, 'byte')}{_struct_words(kernel)}"
    yield from _block_words(variant)


def _struct_words(kernel: Kernel) -> str:
    """A launcher that passes `sizeof` of its own struct passes the tail padding too."""
    least, greatest = struct_sizes(kernel.params or ()) or (kernel.buffer_size, kernel.buffer_size)
    if greatest == kernel.buffer_size:
        return ""
    return f" (the C struct has {least})" if least == greatest else f" (the C struct has up to {greatest})"


def _block_words(variant: Variant) -> Iterator[str]:
    limits: dict[str, list[str]] = {}
    for target, kernel in variant.copies.items():
        if kernel.required_threads:
            x, y, z = kernel.required_threads
            limits.setdefault(f"exactly {x if y == z == 1 else f'{x} x {y} x {z}'} threads", []).append(target)
        elif kernel.max_threads:
            limits.setdefault(f"at most {kernel.max_threads} threads", []).append(target)
    for words, targets in limits.items():
        yield words if len(targets) == len(variant.copies) else f"{words} on {' '.join(in_order(targets))}"


def _own_rows(kernel: Kernel) -> Iterator[tuple[Cell, ...]]:
    params, end = kernel.params or (), 0
    implicit = None if kernel.takes_one_pointer else {"first": 0, "last": len(params) - 1}.get(kernel.dyn_ptr or "")
    for index, param in enumerate(params):
        if param.size == 0:
            yield "", "0", param.name or f"#{index}", param.type or ""
            continue
        if param.offset is not None and param.offset > end:
            yield dim(str(end)), dim(str(param.offset - end)), dim("(padding)"), ""
        name = "dyn_ptr" if index == implicit else param.name or f"#{index - (implicit == 0)}"
        yield known(param.offset), known(param.size), name, param.type or ""
        end = (param.offset or 0) + (param.size or 0)


def hidden_rows(variant: Variant, everything: bool) -> Iterator[tuple[Cell, ...]]:
    blocks: dict[object, list[str]] = {}
    for target, kernel in variant.copies.items():
        if kernel.hidden:
            blocks.setdefault(kernel.hidden, []).append(target)
    for targets in blocks.values():
        kernel, on = variant.copies[targets[0]], f"on {' '.join(in_order(targets))}"
        hidden = kernel.hidden or ()
        if everything:
            yield from ((dim(known(item.offset)), dim(str(item.size)), dim(item.kind), dim(on)) for item in hidden)
            continue
        start = hidden[0].offset
        size = None if start is None or kernel.segment_size is None else kernel.segment_size - start
        words = f"{len(hidden)} {on} (--all lists them)"
        yield dim(known(start)), dim(known(size)), dim("(hidden)"), dim(words)


def known_columns(page: Page, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    """Leaves out the columns in which nothing is known."""
    kept = [index for index in range(len(header)) if any(row[index] not in ("", "?", dim("")) for row in rows)]
    if rows:
        right = [place for place, index in enumerate(kept) if index < 2]
        page.table([header[i] for i in kept], ([row[i] for i in kept] for row in rows), right, indent=4)
