"""The host's table of OpenMP regions and global variables, against what each image has."""

from collections import defaultdict
from collections.abc import Iterator

from kabi.abi.openmp import kernel_names
from kabi.checks.request import Codes, Request
from kabi.checks.sides.arguments import REBUILD
from kabi.checks.sides.launches import missing_kernel
from kabi.checks.sides.openmp_kernels import KernelsByTarget, kernels_by_target, target_of
from kabi.images.names import readable_name
from kabi.model.binary import Binary
from kabi.model.findings import Check, Finding
from kabi.model.wording import counted, listed

# Its codes are described with the other rules that report them.
CODES: Codes = {}


def judge(request: Request, result: Check) -> None:
    """Needs no debug information: symbols give the names and sizes."""
    for binary, _ in request.launches:
        if not binary.entries or not binary.images:
            continue
        if request.wanted is None:
            _judge_variables(binary, result)
        if not binary.problems and all(image.kernels is not None for image in binary.images):
            targets = kernels_by_target(binary)
            found = [*_only_on_host(binary, targets), *_only_on_device(binary, targets)]
            result.findings += [each for each in found if request.wanted is None or each.kernel in request.wanted]


def _judge_variables(binary: Binary, result: Check) -> None:
    # Static variables of several files can share a name.
    sizes_by_name: dict[str, set[int]] = defaultdict(set)
    for entry in binary.entries or ():
        # The compiler's own entry for a vtable has the table's size, and names a pointer to it.
        if entry.kind == "variable" and entry.name and not entry.name.startswith(kernel_names.PREFIX):
            sizes_by_name[entry.name].add(entry.size)
    for name, on_host in sizes_by_name.items():
        targets_by_size: dict[int, set[str]] = defaultdict(set)
        for image in binary.images:
            if image.side and (size := image.side.variables.get(name)):
                targets_by_size[size].add(target_of(image))
        if targets_by_size:
            result.judged["global variable"] += 1
        for size, targets in targets_by_size.items():
            if size not in on_host:
                result.findings.append(_resized(binary.path, name, max(on_host), size, sorted(targets)))


def _resized(path: str, name: str, on_host: int, on_device: int, targets: list[str]) -> Finding:
    message = (
        f"The declare target variable {readable_name(name)} has {counted(on_host, 'byte')} on the host and "
        f"{on_device:,} on {listed(targets)}. The runtime will copy the host's layout into it, or refuse the image. "
        "Give the host's pass and the device's the same macros."
    )
    return Finding("host-device-size", "error", message, path, arch=targets[0] if len(targets) == 1 else None)


def _registered_regions(binary: Binary) -> list[str]:
    names = (entry.name for entry in binary.entries or () if entry.kind == "kernel")
    return [name for name in names if name and kernel_names.parse(name)]


def _only_on_host(binary: Binary, targets: KernelsByTarget) -> Iterator[Finding]:
    """The runtime looks up every entry as it loads an image, also one whose launch was optimised away."""
    launched = {launch.kernel for launch in binary.launches}
    for symbol in _registered_regions(binary):
        if symbol not in launched and any(symbol not in kernels for kernels in targets.values()):
            yield missing_kernel(binary.path, symbol, targets, host_does="registers")


def _only_on_device(binary: Binary, targets: KernelsByTarget) -> Iterator[Finding]:
    """A device link can take more of a static library than the host's does, so only the host's own files count."""
    regions = _registered_regions(binary)
    files = set(map(kernel_names.file_of, regions))
    on_host = {entry.name for entry in binary.entries or ()}
    targets_by_symbol: dict[str, list[str]] = defaultdict(list)
    for target, kernels in targets.items():
        # A region that moved is reported as missing from the image.
        moved = {kernel_names.function_of(symbol) for symbol in regions if symbol not in kernels}
        for symbol in kernels:
            is_spare = symbol not in on_host and kernel_names.function_of(symbol) not in moved
            if is_spare and kernel_names.file_of(symbol) in files:
                targets_by_symbol[symbol].append(target)
    for symbol, having in targets_by_symbol.items():
        message = (
            f"{readable_name(symbol)} is a kernel on {listed(having)}, but the host has no such region. Nothing "
            f"launches it, and the two sides were compiled from different code, so more may differ. {REBUILD}"
        )
        yield Finding(
            "missing-kernel", "warning", message, binary.path, symbol, having[0] if len(having) == 1 else None
        )
