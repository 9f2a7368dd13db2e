"""The lines at the top of a binary's screen: what it is, and what it holds."""

import re
from collections.abc import Iterable, Iterator, Sequence

from kabi.images.names import bare_names
from kabi.model.binary import Binary, Form, Image, RuntimeFunction, in_order
from kabi.model.wording import counted, known, listed
from kabi.render import overview
from kabi.render.catalog import Listing
from kabi.render.needs import need_lines
from kabi.render.page import Cell, bad, dim, warn

# A label, and what is said under it.
Row = tuple[Cell, Cell]

_COMPILER = re.compile(r"(?P<name>[cf]lang)\S{0,32} version (?P<version>\d[\d.]*)")
_LOOP_ENTRY_POINTS = 12


def description(binary: Binary) -> str:
    """Says what kind of file it is, and what built it."""
    words = ["trace" if binary.run else binary.kind or "file"]
    if toolkits := in_order(image.toolkit for image in binary.images if image.toolkit):
        words.append(f"CUDA {listed(toolkits)}")
    if any(image.is_sycl for image in binary.images):
        words.append("SYCL")
    if binary.launches and binary.form is not Form.ARGS_FILE:
        words.append("OpenMP offload")
    if compilers := _compilers(binary.producers or ()):
        words.append(f"built by {listed(compilers)}")
    return ", ".join(words)


def _compilers(producers: Iterable[str]) -> list[str]:
    matches = map(_COMPILER.search, producers)
    return sorted({f"{match['name']} {match['version']}" for match in matches if match})


def rows(binary: Binary, found: list[Listing], *, is_narrowed: bool) -> Iterator[Row]:
    """Yields the summary of a binary whose kernels are `found`."""
    if binary.launches:
        yield from _launch_rows(binary, found)
    if runtimes := [name for name in binary.needed or () if "omptarget" in name]:
        yield dim("runtime"), ", ".join(runtimes)
    if binary.images:
        yield from image_rows(binary.images)
        yield dim("kernels"), _kernel_count(binary, found, is_narrowed=is_narrowed)
        yield from need_rows(found)
        yield from _layout_rows(found)
    else:
        yield from _absence_rows(binary)
    if binary.run:
        from kabi.render.runs import run_facts

        yield from ((dim(label), line) for label, line in run_facts(binary.run))
    yield from _runtime_function_rows(binary)


def image_rows(images: Sequence[Image]) -> Iterator[Row]:
    """Yields the targets of each format."""
    return _labelled("images", overview.targets_by_format(images))


def need_rows(found: Iterable[Listing]) -> Iterator[Row]:
    """Yields what the kernels need of a device."""
    return _labelled("needs", need_lines(found))


def _labelled(label: str, lines: Iterable[str]) -> Iterator[Row]:
    """Yields a row for each line. Only the first has the label."""
    for index, line in enumerate(lines):
        yield dim(label if index == 0 else ""), line


def _launch_rows(binary: Binary, found: list[Listing]) -> Iterator[Row]:
    # A binary without launches does not pay for importing the OpenMP tables.
    from kabi.render.launched import count_mismatched, launch_abis

    yield from _labelled("launch ABI", launch_abis(binary, found))
    if faulty := count_mismatched(found):
        yield dim("mismatch"), bad(f"{counted(faulty, 'kernel')} would not get the right values")


def _layout_rows(found: list[Listing]) -> Iterator[Row]:
    differing = [listing for listing in found if listing.differs]
    if differing:
        count = counted(len(differing), "kernel")
        example = bare_names(differing[0].name)[-1]
        yield dim("layouts"), warn(f"differ between targets in {count}, such as {example}")


def _absence_rows(binary: Binary) -> Iterator[Row]:
    """Yields what there is to say of a file without images."""
    if binary.form is Form.ARGS_FILE:
        if not binary.launches:
            yield dim("launches"), "none"
    elif not binary.launches:
        yield dim("images"), "no device code"
    elif not binary.problems:
        yield dim("images"), "none in this file"


def _kernel_count(binary: Binary, found: list[Listing], *, is_narrowed: bool) -> str:
    if all(image.kernels is None for image in binary.images):
        return "?"
    distinct = sum(1 for listing in found if listing.variants)
    words = f"{distinct:,}"
    if is_narrowed:
        words += " selected"
    if distinct > overview.KERNELS_IN_FULL and len(binary.images) > 1:
        copies = sum(len(image.kernels or ()) for image in binary.images)
        repeats = f"{copies:,} copies " if copies > distinct else ""
        words += f" ({repeats}in {len(binary.images):,} images)"
    return words + _dyn_ptr_words(found)


def _dyn_ptr_words(found: list[Listing]) -> str:
    """Says where the OpenMP kernels take dyn_ptr. It is empty if there are none."""
    kernels = [kernel for listing in found for kernel in listing.kernels]
    places = {kernel.dyn_ptr for kernel in kernels if kernel.dyn_ptr or "dyn_ptr" in kernel.unknown}
    if not places:
        return ""
    if places == {"none"}:
        return ", without dyn_ptr"
    return f", with dyn_ptr {listed(sorted(map(known, places)), 'or')}"


def _runtime_function_rows(binary: Binary) -> Iterator[Row]:
    functions = _runtime_functions(binary)
    loops: dict[tuple[str, str | None], list[str]] = {}
    for function in functions:
        # A generation applies to the static loop functions alone.
        if "generation" in function.unknown:
            loops.setdefault((function.role, function.generation), []).append(function.name)
        else:
            parameters = ", ".join(map(known, function.parameters))
            yield dim("OpenACC"), f"{function.role} {function.name}({parameters})"
    for (role, generation), names in loops.items():
        which = "all twelve entry points" if len(names) == _LOOP_ENTRY_POINTS else ", ".join(names)
        yield dim("static loops"), f"generation {known(generation)}: {role} {which}"
    for function in functions:
        if function.note:
            yield dim("note"), warn(f"{function.name}: {function.note}")


def _runtime_functions(binary: Binary) -> list[RuntimeFunction]:
    """Returns those of the host and of every image, each once."""
    functions = list(binary.runtime_functions or ())
    for image in binary.images:
        functions += image.runtime_functions or ()
    return list(dict.fromkeys(functions))
