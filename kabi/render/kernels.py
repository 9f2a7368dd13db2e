"""One kernel in full: its parameters on each target."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kabi.abi.c.c_types import struct_sizes
from kabi.model.binary import DynPtr, Hidden, Kernel, in_order
from kabi.model.wording import PLACE_WORDS, counted, known, listed, numbered
from kabi.render.catalog import Listing, Variant
from kabi.render.page import Cell, Page, bold, dim, warn
from kabi.render.resources import show_resources

_HEADER = ("offset", "size", "parameter", "type")
_NUMBER_COLUMNS = ("index", "offset", "size")
_BLANK_CELLS = ("", known(None), dim(""))


class LayoutRow(NamedTuple):
    """A parameter, padding, or hidden arguments."""

    offset: Cell
    size: Cell
    name: Cell
    detail: Cell


def show_heading(page: Page, listing: Listing, title: str, *, everything: bool) -> None:
    """Shows the kernel's name, and warns if its targets disagree."""
    page.gap()
    page.line(bold(title))
    if everything and listing.symbol and listing.symbol != title:
        page.line(dim(listing.symbol), indent=2)
    if listing.differs:
        page.line(warn("the layout differs between targets"), indent=2)


def show_layouts(page: Page, listing: Listing, *, everything: bool) -> None:
    """Shows a table for each layout that the kernel has."""
    for variant in listing.variants.values():
        page.line(*variant_words(variant), indent=2)
        if variant.is_by_index:
            show_parameters(page, ("index", *_HEADER), list(_indexed_rows(variant, everything=everything)))
        else:
            show_parameters(page, _HEADER, [*_own_rows(variant.kernel), *hidden_rows(variant, everything=everything)])
        if dropped := variant.kernel.dropped:
            page.line(f"the compiler dropped {numbered('argument', dropped)} of the source", indent=4)
        show_resources(page, variant)


def show_parameters(page: Page, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    """Shows a table of parameters, without the columns in which nothing is known."""
    if not rows:
        return
    kept = [column for column in range(len(header)) if not _is_blank(rows, column)]
    numbers = [place for place, column in enumerate(kept) if header[column] in _NUMBER_COLUMNS]
    kept_header = [header[column] for column in kept]
    kept_rows = ([row[column] for column in kept] for row in rows)
    page.table(kept_header, kept_rows, right=numbers, indent=4)


def _is_blank(rows: Sequence[Sequence[Cell]], column: int) -> bool:
    return all(row[column] in _BLANK_CELLS for row in rows)


def variant_words(variant: Variant) -> Iterator[Cell]:
    """Yields the parts of the line above a layout: its targets, dyn_ptr, what to pass, and what a launch needs."""
    kernel = variant.kernel
    yield " ".join(in_order(variant.copies))
    if kernel.dyn_ptr:
        yield PLACE_WORDS[kernel.dyn_ptr]
    elif "dyn_ptr" in kernel.unknown:
        yield "dyn_ptr ?"
    if kernel.takes_one_pointer:
        pointers = counted(kernel.slots, "pointer") if kernel.slots else "pointers"
        yield f"one pointer, to an array of {pointers} to the values"
    elif kernel.params is None:
        yield dim("parameters not recorded")
    elif not kernel.params:
        yield "no parameters"
    elif variant.is_by_index:
        yield f"set {counted(len(kernel.params), 'argument')} by index"
    elif kernel.buffer_size is not None:
        yield f"pass {counted(kernel.buffer_size, 'byte')}{_struct_words(kernel)}"
    yield from _demand_words(variant)


def _struct_words(kernel: Kernel) -> str:
    """Gives the size of the C struct if it differs: a launcher that passes `sizeof` passes the tail padding too."""
    sizes = struct_sizes(kernel.params or ())
    if not sizes:
        return ""
    least, greatest = sizes
    if greatest == kernel.buffer_size:
        return ""
    if least == greatest:
        return f" (the C struct has {least})"
    return f" (the C struct has up to {greatest})"


def _demand_words(variant: Variant) -> Iterator[str]:
    """Yields each demand on the launch or the device, with its targets unless all have it."""
    targets_with: dict[str, list[str]] = {}
    for target, kernel in variant.copies.items():
        for demand in _demands(kernel):
            targets_with.setdefault(demand, []).append(target)
    for demand, targets in targets_with.items():
        if len(targets) == len(variant.copies):
            yield demand
        else:
            yield f"{demand} on {' '.join(in_order(targets))}"


def _demands(kernel: Kernel) -> Iterator[str]:
    if kernel.required_threads or kernel.max_threads:
        yield _block_limit(kernel)
    if kernel.cluster:
        yield f"clusters of {_extents(kernel.cluster, 'block')}"
    if kernel.required_sub_group:
        yield f"sub-groups of {kernel.required_sub_group}"
    if kernel.aspects:
        yield f"needs {listed(kernel.aspects)}"


def _block_limit(kernel: Kernel) -> str:
    if not kernel.required_threads:
        return f"at most {_extents((kernel.max_threads or 0, 1, 1), 'thread')}"
    return f"exactly {_extents(kernel.required_threads, 'thread')}"


def _extents(sizes: tuple[int, int, int], noun: str) -> str:
    x, y, z = sizes
    if y == z == 1:
        return f"1 {noun}" if x == 1 else f"{x} {noun}s"
    return f"{x} x {y} x {z} {noun}s"


def dyn_ptr_index(place: DynPtr | None, count: int) -> int | None:
    """Returns which of `count` parameters is dyn_ptr, if any is."""
    if place == "first":
        return 0
    if place == "last":
        return count - 1
    return None


def _own_rows(kernel: Kernel) -> Iterator[LayoutRow]:
    """Yields a row for each explicit parameter, and for the padding between them."""
    params = kernel.params or ()
    implicit = None if kernel.takes_one_pointer else dyn_ptr_index(kernel.dyn_ptr, len(params))
    # Parameters are numbered as in the source, which has no dyn_ptr.
    first_own = 1 if implicit == 0 else 0
    end = 0
    for index, param in enumerate(params):
        if param.size == 0:
            yield LayoutRow("", "0", param.name or f"#{index}", param.type or "")
            continue
        if param.offset is not None and param.offset > end:
            yield LayoutRow(dim(str(end)), dim(str(param.offset - end)), dim("(padding)"), "")
        name = param.name or f"#{index - first_own}"
        if index == implicit:
            name = "dyn_ptr"
        yield LayoutRow(known(param.offset), known(param.size), name, param.type or "")
        end = (param.offset or 0) + (param.size or 0)


def _indexed_rows(variant: Variant, *, everything: bool) -> Iterator[tuple[Cell, ...]]:
    """Yields a row for each argument that is set by index. The gaps between them are the driver's, and no padding."""
    for index, param in enumerate(variant.kernel.params or ()):
        yield str(index), known(param.offset), known(param.size), param.name or "", param.type or ""
    for row in hidden_rows(variant, everything=everything):
        # They lie before, between and after the parameters, so together they have no one place.
        yield ("", *row) if everything else ("", "", "", row.name, row.detail)


def hidden_rows(variant: Variant, *, everything: bool) -> Iterator[LayoutRow]:
    """Yields a row for each block of hidden arguments or, with `everything`, for each argument."""
    targets_with: dict[tuple[Hidden, ...], list[str]] = {}
    for target, kernel in variant.copies.items():
        if kernel.hidden:
            targets_with.setdefault(kernel.hidden, []).append(target)
    for hidden, targets in targets_with.items():
        on_targets = f"on {' '.join(in_order(targets))}"
        if everything:
            for item in hidden:
                yield LayoutRow(dim(known(item.offset)), dim(str(item.size)), dim(item.kind), dim(on_targets))
        else:
            start = hidden[0].offset
            end = variant.copies[targets[0]].segment_size
            size = None if start is None or end is None else end - start
            words = f"{len(hidden)} {on_targets} (--all lists them)"
            yield LayoutRow(dim(known(start)), dim(known(size)), dim("(hidden)"), dim(words))
