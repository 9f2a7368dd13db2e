"""What a check looked at, and what it says when that is nothing."""

from collections import defaultdict
from dataclasses import replace

from kabi.checks.request import Request
from kabi.model.binary import Binary
from kabi.model.errors import Problem
from kabi.model.findings import Check, Counts


def with_kind(problem: Problem) -> Problem:
    """A rule's problem. Unless it says otherwise, the input is sound and the rule could not be applied to it."""
    return replace(problem, kind=problem.kind or "unsupported")


def counts(request: Request, result: Check) -> Counts:
    """Counts the files that were read in full and have kernels or launches, and what they hold."""
    if not _has_judged(result):
        return Counts()
    members_by_path: dict[str, list[Binary]] = defaultdict(list)
    for file in request.selected:
        members_by_path[file.archive or file.path].append(file)
    answered = {file.path for coverage in result.coverage for file in coverage.files}

    file_count = image_count = kernel_count = 0
    for path, members in members_by_path.items():
        if any(member.problems for member in members):
            continue
        images = [image for member in members for image in member.images]
        symbols = {kernel.symbol for image in images for kernel in image.kernels or ()}
        if symbols or path in answered or any(member.launches for member in members):
            file_count += 1
            image_count += len(images)
            kernel_count += len(symbols)
    return Counts(file_count, image_count, kernel_count, result.judged["launch"])


def why_nothing(request: Request, result: Check, *, asks_about_openmp: bool) -> str | None:
    """Why the question had nothing to judge. It is None if it had, or if another problem already says why."""
    if request.gpus and not any(coverage.files for coverage in result.coverage):
        return "there are no GPU kernels to judge"
    if not result.is_complete:
        return None
    if asks_about_openmp and not _has_answered_openmp(request, result):
        return "it has no OpenMP launch or kernel to judge"
    if _has_judged(result):
        return None
    if request.gpus:
        return "no GPU kernels could be read, so there are none to judge"
    if any(file.images for file in request.selected):
        return "these options judge nothing in it; --gpu tells whether its kernels load, and --call whether a call fits"
    return "there is no device code or launch to judge"


def _has_judged(result: Check) -> bool:
    return bool(result.judged.total() or result.findings)


def _has_answered_openmp(request: Request, result: Check) -> bool:
    """What the rules for CUDA and HIP judge unasked is no answer to --runtime or --args alone."""
    if request.gpus or request.call is not None or request.device_libs:
        return _has_judged(result)
    # Launches that no file has a kernel for are not answered by the data calls around them.
    if result.judged["data call"] and request.args_file and not request.args_file.launches:
        return True
    return bool(result.findings or result.judged["launch"] or result.judged["runtime"])
