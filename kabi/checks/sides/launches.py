"""Each OpenMP launch against its kernel and its offload entry."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kabi.abi.openmp import kernel_names
from kabi.checks.request import Codes, Request
from kabi.checks.sides.arguments import REBUILD, judge_arguments
from kabi.checks.sides.openmp_kernels import KernelsByTarget, copies_of, kernels_by_target
from kabi.images.names import readable_name
from kabi.model.binary import Binary
from kabi.model.errors import Problem, ProblemKind
from kabi.model.findings import Check, Finding
from kabi.model.launch import Launch
from kabi.model.wording import listed, nearest

CODES: Codes = {
    "dyn-ptr-position": (
        "a launch's version puts dyn_ptr in one place, and its kernel takes it in another",
        "The counts can agree, so nothing complains. Every parameter holds its neighbour's value, and the kernel "
        "crashes or computes garbage. A runtime older than the launch can hide the fault by ignoring its version.",
        "Build both halves with one compiler release. kabi upgrade converts a launch, but cannot convert a kernel.",
    ),
    "argument-count": (
        "a launch passes more or fewer values than its kernel takes",
        "The kernel reads garbage for what is missing, or takes one value for another. Only entries with the "
        "target_param bit count, and dyn_ptr. A host image records its count only if it was built with -g.",
        "Build both halves from the same source with the same macros: the variables that a region uses are its "
        "parameters.",
    ),
    "missing-kernel": (
        "the host launches or registers a kernel that an image does not have",
        'In CUDA and HIP the launch fails with "invalid device function" or "named symbol not found". The file is '
        "compiled once for the host and once for each GPU, and the passes made different kernels: one is defined or "
        "instantiated under an #if on the target, or a template argument or a parameter's type depends on it. It is "
        "a warning where only some targets lack the kernel, or where nvcc left a host function unregistered.",
        "In OpenMP the runtime aborts as it loads the image, because it cannot find a global. A kernel's name holds "
        "the device and inode of its source file, and its line, so a copied or edited file renames it. "
        "A region that only an image has is a warning: nothing launches it, but the sides were built differently.",
        "Rebuild the host code and every device image from the same file. Test __CUDA_ARCH__ and "
        "__HIP_DEVICE_COMPILE__ only inside the bodies of device functions.",
    ),
    "unregistered-entry": (
        "a kernel's offload entry is in a section that the program never registers",
        'The launch aborts with "does not have a matching target pointer". Up to clang 20 entries go in '
        "omp_offloading_entries, and later in llvm_offload_entries; a link registers only its own release's.",
        "Compile every object with the release that links them, and link with the offload flags.",
    ),
}
# Finding the nearest name is slow, and every kernel of a program can be missing at once.
_MOST_COMPARED = 100


def judge(request: Request, result: Check) -> None:
    """Asks of each launch whether its kernel is registered, is in every image, and takes what it is passed."""
    for binary, launches in request.launches:
        if launches:
            _judge_binary(binary, launches, result, are_given=request.args_file is not None)


def _judge_binary(binary: Binary, launches: Sequence[Launch], result: Check, *, are_given: bool) -> None:
    targets = kernels_by_target(binary)
    # A kernel that seems to be missing may be in an image that could not be read.
    is_fully_read = all(image.kernels is not None for image in binary.images)
    if binary.problems and not targets:
        is_fully_read = False
    entry_sections: dict[str | None, set[str]] = defaultdict(set)
    for entry in binary.entries or ():
        entry_sections[entry.name].add(entry.section)

    for launch in launches:
        symbol = launch.kernel
        if symbol is None:
            message = "the kernel of this launch is unknown"
            result.problems.append(Problem(binary.path, launch.where, message, "unsupported"))
            continue
        source = launch.source or launch.where
        if finding := _unregistered(binary, symbol, entry_sections[symbol]):
            result.findings.append(replace(finding, source=source))
        if not binary.images:
            # If the file has a problem already, its images may be there but unread.
            kind: ProblemKind = "nothing" if binary.problems else "elsewhere"
            message = "it has no device image to judge its launches against"
            result.problems.append(Problem(binary.path, None, message, kind))
            continue
        copies = copies_of(symbol, targets)
        is_missing = not copies or len(copies) < len(targets)
        if is_missing and is_fully_read:
            result.findings.append(replace(missing_kernel(binary.path, symbol, targets), source=source))
        judge_arguments(binary.path, launch, readable_name(symbol), copies, result, is_given=are_given)


def _unregistered(binary: Binary, symbol: str, sections: set[str]) -> Finding | None:
    """A finding if the program registers none of the sections that hold the kernel's entry."""
    if binary.registration is None or not sections:
        return None
    registered = binary.registration.sections
    if sections & registered:
        return None
    what = f"only {listed(sorted(registered))}" if registered else "no entries"
    message = (
        f"The entry of {readable_name(symbol)} is in {listed(sorted(sections))}, but the program registers {what}. "
        'The launch will abort with "does not have a matching target pointer". '
        "Compile every object with the release that links them, and link with the offload flags."
    )
    return Finding("unregistered-entry", "error", message, binary.path, symbol)


def missing_kernel(path: str, symbol: str, targets: KernelsByTarget, host_does: str = "launches") -> Finding:
    """The finding for a region that some target lacks."""
    lacking = [target for target, kernels in targets.items() if symbol not in kernels]
    candidates: set[str] = set()
    for target in lacking:
        if len(targets[target]) <= _MOST_COMPARED:
            candidates.update(targets[target])
    near = nearest(symbol, candidates)
    hint = f" (the nearest is {near[0]!r})" if near else ""
    no_image = f"no image for {listed(lacking, 'or')}" if lacking else "no image"
    message = (
        f"The host {host_does} {readable_name(symbol)}, but {no_image} has {symbol}{hint}. "
        "The runtime will abort as it loads the image. "
        f"{_likely_cause(symbol, candidates)}"
    )
    arch = lacking[0] if len(lacking) == 1 else None
    return Finding("missing-kernel", "error", message, path, symbol, arch)


def _likely_cause(symbol: str, others: set[str]) -> str:
    """An image that has other regions of the same file, and none of this function, was not built from a copy."""
    same_file = [other for other in others if kernel_names.file_of(other) == kernel_names.file_of(symbol)]
    if same_file and kernel_names.function_of(symbol) not in map(kernel_names.function_of, same_file):
        return "The image has other regions of that file: look for an #if around this one, or in its function's types."
    return f"A kernel's name holds its source file's inode and its line. {REBUILD}"
