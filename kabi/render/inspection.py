"""What `inspect` shows: a summary of each binary, then its kernels."""

import re
from collections import Counter
from collections.abc import Iterator

from kabi.abi.versions import VERSIONS
from kabi.model.binary import Binary, Image
from kabi.model.results import Inspection
from kabi.model.wording import counted, listed
from kabi.render import joined
from kabi.render.catalog import Listing, in_order, listings, target_name
from kabi.render.kernels import show_kernel
from kabi.render.launches import known, launch_words
from kabi.render.names import shortened, tidy
from kabi.render.page import Cell, Page, bad, bold, dim

_IN_FULL, _LISTED = 8, 12
_FORMATS = {"amdgpu-elf": "code object", "ptx": "PTX", "llvm-ir": "LLVM IR", "host-elf": "host ELF"}
_ARRIVAL = {"first": "dyn_ptr arrives first", "last": "dyn_ptr arrives last", "none": "there is no dyn_ptr"}


def show_inspection(page: Page, result: Inspection, everything: bool) -> None:
    relevant = [file for file in result.files if file.images or file.launches]
    for file in relevant or [file for file in result.files if not file.problems]:
        _show_binary(page, file, everything)
    passed_over = sum(not (file.images or file.launches or file.problems) for file in result.files)
    if relevant and passed_over:
        page.gap()
        page.line(dim(f"{counted(passed_over, 'other binary', 'other binaries')} without device code"))


def _show_binary(page: Page, binary: Binary, everything: bool) -> None:
    found = listings(binary)
    page.gap()
    page.line(bold(binary.path), ", ".join(_description(binary)))
    page.table((), _summary(binary, found))
    names = shortened({listing.name for listing in found})
    if everything or len(found) <= _IN_FULL:
        for listing in found:
            title = tidy(listing.name) if everything else names[listing.name]
            show_kernel(page, listing, title, bool(binary.images), everything)
        return
    page.gap()
    rows = [(names[each.name], launch_words(each.launches[0]) if each.launches else "") for each in found[:_LISTED]]
    page.table((), rows)
    more = f"{len(found) - _LISTED:,} more. " if len(found) > _LISTED else ""
    page.line(dim(f"{more}-k PATTERN shows a kernel in full, and --all every one."), indent=2)


def _description(binary: Binary) -> Iterator[str]:
    yield binary.kind or "file"
    if binary.entries or (binary.launches and binary.kind != "args file"):
        yield "OpenMP offload"
    versions = (re.search(r"([cf]lang)\S* version (\d[\d.]*)", producer) for producer in binary.producers or ())
    if compilers := sorted({f"{match[1]} {match[2]}" for match in versions if match}):
        yield f"built by {listed(compilers)}"


def _summary(binary: Binary, found: list[Listing]) -> Iterator[tuple[Cell, Cell]]:
    for index, words in enumerate(_launch_abis(binary, found)):
        yield dim("" if index else "launch ABI"), words
    if runtimes := [name for name in binary.needed or () if "omptarget" in name]:
        yield dim("runtime"), ", ".join(runtimes)
    if binary.images:
        yield dim("images"), _images(binary.images)
        yield dim("kernels"), _kernels(found)
    elif binary.launches and binary.kind != "args file" and not binary.problems:
        yield dim("images"), "none in this file"
    elif not binary.launches:
        yield (
            dim("launches" if binary.kind == "args file" else "images"),
            "none" if binary.kind == "args file" else "no device code",
        )
    faulty = sum(
        any(joined.disagreement(launch, v.kernel) for launch in each.launches for v in each.variants.values())
        for each in found
    )
    if faulty:
        yield dim("mismatch"), bad(f"{counted(faulty, 'kernel')} would not get the right values")


def _launch_abis(binary: Binary, found: list[Listing]) -> Iterator[str]:
    counts = Counter(launch.version for launch in binary.launches)
    noun = ("launch", "launches") if binary.kind == "args file" else ("launch site", "launch sites")
    for version, count in counts.most_common():
        sites = counted(count, *noun)
        sites = f"all {sites}" if len(counts) == 1 and count > 1 else sites
        places = {
            joined.sent_place(launch, kernel)
            for each in found
            for launch in each.launches
            if launch.version == version
            for kernel in [*(variant.kernel for variant in each.variants.values()), *[None] * (not each.variants)]
        }
        place = places.pop() if len(places) == 1 else None
        unclear = "the label does not say whether there is a dyn_ptr" if version in VERSIONS else "dyn_ptr ?"
        yield f"version {known(version)} at {sites}: {_ARRIVAL[place] if place else unclear}"


def _images(images: list[Image]) -> str:
    by_format: dict[str, list[str]] = {}
    for image in images:
        version = f" v{image.isa_version}" if image.format == "amdgpu-elf" and image.isa_version else ""
        by_format.setdefault(_FORMATS.get(image.format, image.format) + version, []).append(target_name(image))
    return ", ".join(f"{' '.join(in_order(targets))} ({format})" for format, targets in by_format.items())


def _kernels(found: list[Listing]) -> str:
    kernels = [variant.kernel for each in found for variant in each.variants.values()]
    places = {kernel.dyn_ptr or "?" for kernel in kernels if kernel.dyn_ptr or "dyn_ptr" in kernel.unknown}
    words = f"{sum(bool(each.variants) for each in found):,}"
    if places == {"none"}:
        return f"{words}, without dyn_ptr"
    return f"{words}, with dyn_ptr {listed(sorted(places), 'or')}" if places else words
