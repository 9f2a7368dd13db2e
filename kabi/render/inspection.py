"""What `inspect` shows: a summary of each binary, then its kernels."""

import re
from collections.abc import Iterable, Iterator

from kabi.images.names import bare_names, tidy
from kabi.model.binary import Binary, Image, Inspection, in_order
from kabi.model.wording import counted, known, listed
from kabi.render import overview
from kabi.render.catalog import Listing, listings
from kabi.render.kernels import show_kernel
from kabi.render.names import shortened
from kabi.render.page import Cell, Page, bad, bold, dim, warn

_KERNELS_IN_FULL, _FILES_IN_FULL = 8, 3


def show_inspection(page: Page, result: Inspection, everything: bool, targets_only: bool, is_narrowed: bool) -> None:
    relevant = [file for file in result.files if file.images or file.launches or file.runtime_functions]
    plain = [
        file for file in result.files if not (file.images or file.launches or file.runtime_functions or file.problems)
    ]
    found = [listings(file) for file in relevant]
    in_full = everything or max(len(relevant), sum(map(len, found))) <= _KERNELS_IN_FULL
    if len(relevant) > _FILES_IN_FULL and (targets_only or not in_full):
        _show_collection(page, relevant, found, everything, targets_only)
    else:
        for file, kernels in zip(relevant, found, strict=True):
            _show_binary(page, file, kernels, everything, targets_only, is_narrowed)
    if not relevant and len(plain) <= _FILES_IN_FULL:
        for file in plain:
            _show_binary(page, file, [], everything, False, is_narrowed)
    elif plain:
        page.gap()
        other = "other " * bool(relevant)
        page.line(dim(f"{counted(len(plain), f'{other}binary', f'{other}binaries')} without device code"))


def _show_collection(
    page: Page, files: list[Binary], found: list[list[Listing]], everything: bool, targets_only: bool
) -> None:
    images = [image for file in files for image in file.images]
    page.line(bold(f"{len(files):,} binaries with device code"))
    page.table((), _labelled("images", overview.targets_by_format(images)))
    page.gap()
    overview.show_files(page, files, everything)
    if not targets_only:
        page.line(
            dim(f"{sum(map(len, found)):,} kernels. -k PATTERN shows a kernel's layout, and --all every one."), indent=2
        )


def _show_binary(
    page: Page, binary: Binary, found: list[Listing], everything: bool, targets_only: bool, is_narrowed: bool
) -> None:
    page.gap()
    page.line(bold(binary.path), ", ".join(_description(binary)))
    if targets_only and binary.images:
        overview.show_targets(page, binary.images)
        return
    page.table((), _summary(binary, found, is_narrowed))
    if not everything and len(found) > _KERNELS_IN_FULL:
        page.gap()
        overview.show_kernel_list(page, found)
        return
    names = {} if everything else shortened({listing.name for listing in found})
    for listing in found:
        may_lack_image = is_narrowed or bool(binary.problems) or not binary.images
        show_kernel(page, listing, names.get(listing.name) or tidy(listing.name), not may_lack_image, everything)


def _labelled(label: str, lines: Iterable[str]) -> list[tuple[Cell, Cell]]:
    return [(dim("" if index else label), line) for index, line in enumerate(lines)]


def _description(binary: Binary) -> Iterator[str]:
    yield binary.kind or "file"
    if toolkits := in_order(image.toolkit for image in binary.images if image.toolkit):
        yield f"CUDA {listed(toolkits)}"
    if binary.launches and binary.kind != "args file":
        yield "OpenMP offload"
    versions = (re.search(r"([cf]lang)\S{0,32} version (\d[\d.]*)", producer) for producer in binary.producers or ())
    if compilers := sorted({f"{match[1]} {match[2]}" for match in versions if match}):
        yield f"built by {listed(compilers)}"


def _summary(binary: Binary, found: list[Listing], is_narrowed: bool) -> Iterator[tuple[Cell, Cell]]:
    if binary.launches:
        from kabi.render.launched import count_mismatched, launch_abis

        yield from _labelled("launch ABI", launch_abis(binary, found))
        if faulty := count_mismatched(found):
            yield dim("mismatch"), bad(f"{counted(faulty, 'kernel')} would not get the right values")
    if runtimes := [name for name in binary.needed or () if "omptarget" in name]:
        yield dim("runtime"), ", ".join(runtimes)
    if binary.images:
        yield from _labelled("images", overview.targets_by_format(binary.images))
        yield dim("kernels"), _kernels(binary, found, is_narrowed)
        if differing := [listing for listing in found if listing.differs]:
            example = bare_names(differing[0].name)[-1]
            yield (
                dim("layouts"),
                warn(f"differ between targets in {counted(len(differing), 'kernel')}, such as {example}"),
            )
    elif binary.launches and binary.kind != "args file" and not binary.problems:
        yield dim("images"), "none in this file"
    elif not binary.launches:
        yield (
            dim("launches" if binary.kind == "args file" else "images"),
            "none" if binary.kind == "args file" else "no device code",
        )
    yield from _runtime_functions(binary)


def _runtime_functions(binary: Binary) -> Iterator[tuple[Cell, Cell]]:
    holders: tuple[Binary | Image, ...] = (binary, *binary.images)
    functions = list(dict.fromkeys(function for holder in holders for function in holder.runtime_functions or ()))
    loops: dict[tuple[str, str | None], list[str]] = {}
    for function in functions:
        if "generation" in function.unknown:
            loops.setdefault((function.role, function.generation), []).append(function.name)
        else:
            yield dim("OpenACC"), f"{function.role} {function.name}({', '.join(map(known, function.parameters))})"
    for (role, generation), names in loops.items():
        which = "all twelve entry points" if len(names) == 12 else ", ".join(names)
        yield dim("static loops"), f"generation {known(generation)}: {role} {which}"
    yield from ((dim("note"), warn(f"{function.name}: {function.note}")) for function in functions if function.note)


def _kernels(binary: Binary, found: list[Listing], is_narrowed: bool) -> str:
    kernels = [variant.kernel for each in found for variant in each.variants.values()]
    places = {kernel.dyn_ptr or "?" for kernel in kernels if kernel.dyn_ptr or "dyn_ptr" in kernel.unknown}
    if all(image.kernels is None for image in binary.images):
        return "?"
    distinct = sum(bool(each.variants) for each in found)
    words = f"{distinct:,}" + " selected" * is_narrowed
    if distinct > _KERNELS_IN_FULL and len(binary.images) > 1:
        copies = sum(len(image.kernels or ()) for image in binary.images)
        words += f" ({copies:,} copies in {len(binary.images):,} images)"
    if places == {"none"}:
        return f"{words}, without dyn_ptr"
    return f"{words}, with dyn_ptr {listed(sorted(places), 'or')}" if places else words
