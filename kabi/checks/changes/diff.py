"""What changed between two releases of one binary."""

from collections.abc import Iterator
from dataclasses import replace

from kabi.abi.openmp import kernel_names
from kabi.checks.changes.aspects import aspects_finding
from kabi.checks.changes.bounds import bounds_finding
from kabi.checks.changes.copies import Copies, Copy, kernels_by_symbol, matched
from kabi.checks.changes.kernels import successors
from kabi.checks.changes.lambdas import is_lambda
from kabi.checks.changes.layout_changes import layout_change
from kabi.checks.changes.parameters import spelled
from kabi.checks.changes.resources import resources_finding
from kabi.checks.changes.spelling import is_local
from kabi.checks.changes.targets import compare_generic_ir, compare_targets, dropped_by_namesakes, dropped_finding
from kabi.checks.changes.unread import may_hide_kernels, note_unread_images, read_targets, undecided
from kabi.checks.request import Codes
from kabi.images.names import bare_names
from kabi.model.binary import Binary
from kabi.model.findings import Diff, Finding
from kabi.model.wording import counted

CODES: Codes = {
    "layout-changed": (
        "a kernel's parameters differ between two releases",
        "A caller that was written for the old release passes values that the new kernel misreads or, if a C++ symbol "
        "changed with its types, does not find the kernel. In SYCL, it is also a change when the compiler drops other "
        "arguments of the source.",
        "Rebuild the callers, or keep the old kernel beside the new one.",
    ),
    "bounds-changed": (
        "a kernel's required block, cluster or sub-group size, or its launch bound, differs between two releases",
        "A new required block or cluster is an error: a launch with another is refused. A lower bound is a warning, "
        "since kabi does not know which blocks callers launch, and so is a new sub-group size, which only some GPUs "
        "have. What refuses no launch that worked is a note.",
        "Keep the old bounds, or change the callers' launches with the release.",
    ),
    "kernel-removed": ("a kernel of the old release is gone", "A caller that looks it up fails. Keep it, or say so."),
    "kernel-added": ("the new release has a kernel that the old one lacks", "This is a note; it breaks no caller."),
    "target-dropped": (
        "a library, or a kernel that is still in it, has no image for a target that it had",
        "It is a warning for a removed kernel whose namesakes all lack the target, since they may not replace it.",
        "Another image may still serve those GPUs. kabi check --gpu tells.",
    ),
    "resources-changed": (
        "a kernel takes other registers, shared memory or stack than in the old release",
        "This is a note, unless its registers no longer allow a block that they did. Then it is a warning, since "
        'kabi does not know which blocks callers launch: a larger one fails with "too many resources requested for '
        'launch".',
        "Give the kernel __launch_bounds__ with the largest block that it must take, or launch smaller blocks.",
    ),
    "target-added": ("the new release has images for another target", "This is a note; it breaks no caller."),
}
# The codes that say that the new release lacks something.
_ABSENCES = ("kernel-removed", "target-dropped")
_MISREAD = "An old caller's values will be misread"
_NOT_FOUND = "Its symbol changes too, so an old caller will not find it"


def compare(old: Binary, new: Binary, result: Diff) -> None:
    """Adds to the result what the new release dropped, changed and added.

    What is absent from a damaged binary may be in the part that could not be read. So nothing is called removed
    from a damaged new release, and nothing is called added to a damaged old one.
    """
    compare_generic_ir(old, new, result)
    old = _listed_part(old)
    new = _listed_part(new)
    note_unread_images(old, result)
    note_unread_images(new, result)
    compare_targets(old, new, result)
    _compare_kernels(old, new, result)


def _listed_part(binary: Binary) -> Binary:
    """The binary with the images that `inspect` lists."""
    return replace(binary, images=[image for image in binary.images if not image.is_generic_ir])


def _compare_kernels(old: Binary, new: Binary, result: Diff) -> None:
    findings = _kernel_findings(old, new, result)
    if may_hide_kernels(old, new):
        findings = [finding for finding in findings if finding.code != "kernel-added"]
    if may_hide_kernels(new, old):
        if in_doubt := {finding.kernel for finding in findings if finding.code in _ABSENCES}:
            result.problems.append(undecided(new, counted(len(in_doubt), "kernel")))
        findings = [finding for finding in findings if finding.code not in _ABSENCES]
    result.findings += findings


def _kernel_findings(old: Binary, new: Binary, result: Diff) -> list[Finding]:
    """What would be said of the kernels if all of both releases had been read."""
    before = kernels_by_symbol(old)
    after = kernels_by_symbol(new)
    pairs = successors(before, after)
    result.compared += len(pairs)
    paired = set(pairs.values())
    added = [symbol for symbol in after if symbol not in paired]
    added_names = {_own_name(after[symbol]) for symbol in added}
    new_targets = read_targets(new)
    targets_by_name = _targets_by_name(after) if added else {}

    findings = []
    for symbol, was in before.items():
        if symbol not in pairs:
            findings.append(Finding("kernel-removed", "error", _removal(was, added_names), new.path, symbol))
            name = _own_name(was)
            if name in added_names and (
                dropped := dropped_by_namesakes(was, targets_by_name[name], new_targets, new.path)
            ):
                findings.append(dropped)
            continue
        now = after[pairs[symbol]]
        if dropped := dropped_finding(was, now, new_targets, new.path, symbol):
            findings.append(dropped)
        findings += _changes(was, now, new.path, result.caveats)
    return findings + [Finding("kernel-added", "note", "The kernel is new.", new.path, symbol) for symbol in added]


def _targets_by_name(kernels: dict[str, Copies]) -> dict[str, set[str]]:
    targets: dict[str, set[str]] = {}
    for copies in kernels.values():
        targets.setdefault(_own_name(copies), set()).update(copies.by_target)
    return targets


def _changes(was: Copies, now: Copies, path: str, caveats: list[str]) -> Iterator[Finding]:
    """The findings on a kernel that both releases have."""
    symbol = was.first.symbol
    match = matched(was, now)
    change = layout_change(match, caveats)
    if change:
        effect = _MISREAD if symbol == now.first.symbol else _NOT_FOUND
        yield Finding("layout-changed", "error", f"{change}. {effect}.", path, symbol)
    elif _loses_its_symbol(was, now):
        message = f"Its symbol is now {now.first.symbol}, so a caller that looks up the old one will fail."
        yield Finding("kernel-removed", "error", message, path, symbol)
    if match.gone:
        message = f"The name stood for several kernels, and the one that took {_parameters(match.gone[0])} is gone."
        yield Finding("kernel-removed", "error", message, path, symbol)
    if match.added:
        message = f"Another kernel of this name is new, which takes {_parameters(match.added[0])}."
        yield Finding("kernel-added", "note", message, path, now.first.symbol)
    if bounds := bounds_finding(match, path, symbol):
        yield bounds
    if aspects := aspects_finding(match, path, symbol):
        yield aspects
    if not change and (resources := resources_finding(match, path, symbol)):
        yield resources


def _loses_its_symbol(was: Copies, now: Copies) -> bool:
    """Whether a symbol on which a caller could rely is another one now.

    Those of a region, a local kernel and a SYCL lambda are no such.
    """
    if was.name == now.name:
        return False
    return not (is_local(was.name) or kernel_names.parse(was.first.symbol) or is_lambda(was))


def _parameters(copy: Copy) -> str:
    kernel, _ = copy
    return f"({', '.join(map(spelled, kernel.params or ()))})"


def _own_name(copies: Copies) -> str:
    """The function's name without its namespaces, template arguments and parameters."""
    return bare_names(copies.name)[-1]


def _removal(was: Copies, added_names: set[str]) -> str:
    message = "The kernel is gone, so a caller that looks it up will fail."
    if _own_name(was) in added_names:
        message += " A new kernel has its name, with another namespace, template argument or signature."
    return message
