"""One kernel's symbol with two layouts, where both callers are bound to one of them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise, product
from typing import NamedTuple

from kabi.abi.openmp import kernel_names
from kabi.abi.vendors import registry
from kabi.checks.request import Codes, Request
from kabi.checks.sides.binding import Binding, Meetings, binding_of
from kabi.images.names import readable_name, short_name
from kabi.model.binary import Binary, Form, Image, Param, target_name
from kabi.model.findings import Check, Finding
from kabi.model.wording import counted

CODES: Codes = {
    "duplicate-kernel": (
        "two libraries or objects define one kernel's symbol with different parameters",
        "The linker or the loader keeps one host stub, and both images are registered for it. One of the callers then "
        "packs its arguments for the other's layout, and nothing complains. Usually a struct in a header has changed, "
        "and not every user of it was compiled again. It is a warning: kabi cannot see which files one program uses, "
        "nor which image the runtime keeps.",
        "Build both against the same header, or make the kernel static or put it in an anonymous namespace. Between "
        "libraries, a version script that leaves it out is enough. -fvisibility=hidden does not hide a HIP kernel.",
    ),
}


class _Copy(NamedTuple):
    """A kernel as one source file has it: its parameters in each image."""

    file: Binary
    params: list[tuple[Image, tuple[Param, ...]]]


class _Layout(NamedTuple):
    """The parameters on one target."""

    target: str
    vendor: str | None
    sizes: tuple[int | None, ...]
    offsets: tuple[int | None, ...]


_Layouts = tuple[_Layout, ...]


class _Clash(NamedTuple):
    """Two files, or one twice, and a layout of each that contradicts the other."""

    first: Binary
    second: Binary
    layouts: tuple[_Layout, _Layout]


def judge(request: Request, result: Check) -> None:
    """Compares the copies of each kernel that several source files have."""
    meetings = Meetings()
    for symbol, copies in _repeated_kernels(request).items():
        bindings = (binding_of(symbol, one.file, other.file) for one, other in pairwise(copies))
        clash = _bound_clash(symbol, copies, meetings, result)
        if clash:
            result.findings.append(_finding(symbol, clash))
        if clash or Binding.SHARED in bindings:
            result.judged["repeated kernel"] += 1


def _repeated_kernels(request: Request) -> dict[str, list[_Copy]]:
    copies: dict[str, list[_Copy]] = defaultdict(list)
    # Whoever loads a bare image asks it for a kernel by name, so no symbol is bound.
    for file in (file for file in request.selected if file.form is Form.HOST):
        units: dict[int, list[Image]] = defaultdict(list)
        for image in file.images:
            # SYCL has no host stubs, and each image says itself which arguments it dropped.
            if not image.is_sycl:
                units[image.unit].append(image)
        for images in units.values():
            for symbol, copy in _copies_in(file, images).items():
                copies[symbol].append(copy)
    return {
        symbol: found
        for symbol, found in copies.items()
        if len(found) > 1 and not symbol.startswith(kernel_names.PREFIX)
    }


def _copies_in(file: Binary, unit: list[Image]) -> dict[str, _Copy]:
    local = {symbol for image in unit for symbol in image.local_kernels}
    copies: dict[str, _Copy] = defaultdict(lambda: _Copy(file, []))
    for image in unit:
        for kernel in image.kernels or ():
            if kernel.params is not None and kernel.symbol not in local:
                copies[kernel.symbol].params.append((image, kernel.params))
    return copies


def _bound_clash(symbol: str, copies: list[_Copy], meetings: Meetings, result: Check) -> _Clash | None:
    """The first two copies that differ and are bound together. Where that may be so, `result` gets a caveat."""
    if len({params for copy in copies for _, params in copy.params}) == 1:
        return None
    doubtful = None
    for clash in _clashes(copies):
        binding = binding_of(symbol, clash.first, clash.second)
        if binding is Binding.SEPARATE or meetings.are_ruled_out(clash.first, clash.second):
            continue
        if binding is Binding.SHARED:
            return clash
        doubtful = doubtful or clash
    if doubtful:
        result.caveats.append(
            f"{doubtful.first.path}: {short_name(readable_name(symbol))} has two layouts, and no symbol shows whether "
            "they are bound to one; check the objects, or a build that is not stripped"
        )
    return None


def _clashes(copies: list[_Copy]) -> Iterator[_Clash]:
    # Hundreds of objects may have the kernel, but they have few layouts between them.
    files_by_layouts: dict[_Layouts, dict[int, Binary]] = defaultdict(dict)
    for file, params in copies:
        layouts = tuple(_layout(image, each) for image, each in params)
        files_by_layouts[layouts][id(file)] = file
    for one, other in combinations(files_by_layouts, 2):
        if differing := _difference(one, other):
            for first, second in product(files_by_layouts[one].values(), files_by_layouts[other].values()):
                yield _Clash(first, second, differing)


def _layout(image: Image, params: tuple[Param, ...]) -> _Layout:
    target = registry.target_of(image)
    sizes = tuple(param.size for param in params)
    offsets = tuple(param.offset for param in params)
    return _Layout(target_name(image), target.vendor.name if target else None, sizes, offsets)


def _difference(first: _Layouts, second: _Layouts) -> tuple[_Layout, _Layout] | None:
    """A layout of each, if they differ by more than their targets explain."""
    pairs = [(one, other) for one, other in product(first, second) if one.vendor == other.vendor]
    if on_one_target := [(one, other) for one, other in pairs if one.target == other.target]:
        return next(((one, other) for one, other in on_one_target if one != other), None)
    # An over-aligned parameter moves from target to target, but keeps its size.
    if pairs and all(one.sizes != other.sizes for one, other in pairs):
        return pairs[0]
    return None


def _finding(symbol: str, clash: _Clash) -> Finding:
    name = short_name(readable_name(symbol))
    if clash.first is clash.second:
        opening = f"Two of its source files define {name}, and the link kept one host symbol for both"
        places = ("in one", "in the other")
        risk = "One of their callers may launch the other's code with its own layout."
    else:
        opening = f"{clash.second.path} also defines {name}"
        places = ("here", "there")
        risk = "If one program uses both, they are bound to one symbol, and one caller's arguments will be misread."
    here, there = _contrast(*clash.layouts)
    message = (
        f"{opening}: {here} {places[0]}, and {there} {places[1]}. {risk} "
        "Build both against the same header, or make the kernel static."
    )
    return Finding("duplicate-kernel", "warning", message, clash.first.path, symbol)


def _contrast(one: _Layout, other: _Layout) -> tuple[str, str]:
    """The first difference in words: what the one has, and what the other."""
    if len(one.sizes) != len(other.sizes):
        return f"it takes {counted(len(one.sizes), 'parameter')}", str(len(other.sizes))
    if one.sizes != other.sizes:
        index = _first_unequal(one.sizes, other.sizes)
        return f"parameter {index} has size {one.sizes[index]}", str(other.sizes[index])
    index = _first_unequal(one.offsets, other.offsets)
    return f"on {one.target}, parameter {index} is at offset {one.offsets[index]}", f"at {other.offsets[index]}"


def _first_unequal(one: tuple[int | None, ...], other: tuple[int | None, ...]) -> int:
    return next(index for index, value in enumerate(one) if value != other[index])
