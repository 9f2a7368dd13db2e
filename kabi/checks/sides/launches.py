"""Each OpenMP launch against its kernel and its offload entry."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kabi.abi.openmp import delivery
from kabi.abi.openmp.delivery import DYN_PTR, Source
from kabi.abi.openmp.versions import VERSIONS
from kabi.checks.request import Codes, Request
from kabi.images.kernels import is_openmp
from kabi.images.names import readable_name
from kabi.model.binary import Binary, Kernel
from kabi.model.errors import Problem
from kabi.model.findings import Check, Finding
from kabi.model.launch import Launch
from kabi.model.wording import PLACE_WORDS, counted, listed, nearest

# Finding the nearest name is slow, and every kernel of a program can be missing at once.
_MOST_COMPARED = 100
_REBUILD = "Build the host code and the kernel from the same source, with the same compiler release."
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
        "the host launches a kernel that an image does not have",
        "The runtime aborts as it loads the image, because it cannot find a global. A kernel's name holds the "
        "device and inode of its source file, and its line, so a copied or edited file renames it.",
        "Rebuild the host code and every device image from the same file.",
    ),
    "unregistered-entry": (
        "a kernel's offload entry is in a section that the program never registers",
        'The launch aborts with "does not have a matching target pointer". Up to clang 20 entries go in '
        "omp_offloading_entries, and later in llvm_offload_entries; a link registers only its own release's.",
        "Compile every object with the release that links them, and link with the offload flags.",
    ),
}


def kernels_by_target(binary: Binary) -> dict[str, dict[str, Kernel]]:
    """The targets that have OpenMP kernels. A program may hold CUDA's or HIP's beside them."""
    targets: dict[str, dict[str, Kernel]] = {}
    for image in binary.images:
        for kernel in image.kernels or ():
            if is_openmp(kernel):
                targets.setdefault(image.arch or image.format, {})[kernel.symbol] = kernel
    return targets


def judge(request: Request, result: Check) -> None:
    for binary, launches in request.launches:
        if launches:
            _judge_binary(binary, launches, result)


def _judge_binary(binary: Binary, launches: Sequence[Launch], result: Check) -> None:
    targets, is_whole = kernels_by_target(binary), all(image.kernels is not None for image in binary.images)
    sections: dict[str | None, set[str]] = {}
    for entry in binary.entries or ():
        sections.setdefault(entry.name, set()).add(entry.section)
    for launch in launches:
        if launch.kernel is None:
            result.problems.append(Problem(binary.path, launch.where, "the kernel of this launch is unknown"))
            continue
        result.findings += _unregistered(binary, launch.kernel, sections.get(launch.kernel, set()))
        if not binary.images:
            result.problems.append(Problem(binary.path, None, "it has no device image to judge its launches against"))
            continue
        copies = {arch: kernels[launch.kernel] for arch, kernels in targets.items() if launch.kernel in kernels}
        if is_whole and (not copies or len(copies) < len(targets)):
            result.findings.append(_missing(binary.path, launch.kernel, targets))
        result.judged["launch"] += _judge_launch(binary.path, launch, copies, result)


def _unregistered(binary: Binary, symbol: str, sections: set[str]) -> Iterator[Finding]:
    if binary.registration and sections and sections.isdisjoint(binary.registration.sections):
        registered = sorted(binary.registration.sections)
        message = (
            f"The entry of {readable_name(symbol)} is in {listed(sorted(sections))}, but the program registers "
            f"{f'only {listed(registered)}' if registered else 'no entries'}. The launch will abort with "
            '"does not have a matching target pointer". Compile every object with the release that links them, '
            "and link with the offload flags."
        )
        yield Finding("unregistered-entry", "error", message, binary.path, symbol)


def _missing(path: str, symbol: str, targets: dict[str, dict[str, Kernel]]) -> Finding:
    lacking = [arch for arch, kernels in targets.items() if symbol not in kernels]
    others = {name for arch in lacking if len(targets[arch]) <= _MOST_COMPARED for name in targets[arch]}
    which = listed(lacking, "or") if lacking else ""
    hint = nearest(symbol, others)
    message = (
        f"The host launches {readable_name(symbol)}, but no image{f' for {which}' if which else ''} has "
        f"{symbol}{f' (the nearest is {hint[0]!r})' if hint else ''}. The runtime will abort as it loads the image. "
        f"A kernel's name holds its source file's inode and its line. {_REBUILD}"
    )
    return Finding("missing-kernel", "error", message, path, symbol, lacking[0] if len(lacking) == 1 else None)


def _judge_launch(path: str, launch: Launch, copies: dict[str, Kernel], result: Check) -> bool:
    """Returns whether the launch could be compared with anything."""
    name = readable_name(launch.kernel or "")
    if launch.version not in VERSIONS or delivery.parameter_entries(launch) is None:
        what = "map types are" if launch.version in VERSIONS else "version is"
        message = f"the {what} not known, so the launch of {name} cannot be compared with its kernel"
        result.problems.append(Problem(path, launch.where, message))
        if launch.version not in VERSIONS:
            return False
    found: dict[str, tuple[Finding, list[str]]] = {}
    for arch, kernel in copies.items():
        if kernel.dyn_ptr is None:
            result.caveats.append(f"{path}: the {arch} image does not show where every kernel takes dyn_ptr")
        if kernel.value_count is None:
            result.caveats.append(
                f"{path}: the {arch} image records no parameter counts (that needs -g), so none was compared"
            )
        if finding := _disagreement(path, launch, kernel):
            found.setdefault(finding.message, (finding, []))[1].append(arch)
    for finding, archs in found.values():
        message = f"{name}, on {listed(archs)}: {finding.message}"
        result.findings.append(replace(finding, message=message, arch=archs[0] if len(archs) == 1 else None))
    return True


def _disagreement(path: str, launch: Launch, kernel: Kernel) -> Finding | None:
    mismatch = delivery.mismatch(launch, kernel)
    if mismatch is None:
        return None
    sent, taken, values = mismatch
    if taken != sent:
        code = "dyn-ptr-position"
        message = (
            f"version {launch.version} passes {PLACE_WORDS[sent]}, but the kernel takes {PLACE_WORDS[taken]}. "
            f"It will find other values in its parameters, and crash or compute garbage. {_REBUILD}"
        )
    else:
        assert values is not None
        code, too_few = "argument-count", len(values) < (kernel.value_count or 0)
        message = (
            f"the launch passes {counted(len(values), 'value')}, but the kernel takes {kernel.value_count}. "
            f"{'It will read garbage for the rest' if too_few else 'It may take one value for another'}. {_REBUILD}"
        )
    if values is None:
        return Finding(code, "error", message, path, kernel.symbol)
    return Finding(code, "error", message, path, kernel.symbol, None, *_side_by_side(launch, values, kernel, taken))


def _side_by_side(
    launch: Launch, values: list[Source], kernel: Kernel, taken: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    own = [delivery.value_name(launch, value) for value in values if value != DYN_PTR]
    count = len(own) if kernel.value_count is None else kernel.value_count - (taken != "none")
    expected = [*own, *["another value"] * count][:count]
    expected = [*[DYN_PTR] * (taken == "first"), *expected, *[DYN_PTR] * (taken == "last")]
    return tuple(delivery.value_name(launch, value) for value in values), tuple(expected)
