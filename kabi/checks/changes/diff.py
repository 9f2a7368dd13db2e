"""What changed between two releases of one binary."""

from kabi.checks.changes.kernels import Copies, kernels_by_symbol, successors
from kabi.checks.changes.layout_changes import layout_change
from kabi.checks.changes.resources import resources_finding
from kabi.checks.changes.unread import may_hide_kernels, note_unread_images, read_targets, undecided
from kabi.checks.request import Codes
from kabi.images.names import bare_names
from kabi.model.binary import Binary, in_order, target_name
from kabi.model.findings import Diff, Finding
from kabi.model.wording import counted, listed

CODES: Codes = {
    "layout-changed": (
        "a kernel's parameters differ between two releases",
        "A caller that was written for the old release passes values that the new kernel misreads or, if a C++ symbol "
        "changed with its types, does not find the kernel.",
        "Rebuild the callers, or keep the old kernel beside the new one.",
    ),
    "kernel-removed": ("a kernel of the old release is gone", "A caller that looks it up fails. Keep it, or say so."),
    "kernel-added": ("the new release has a kernel that the old one lacks", "This is a note; it breaks no caller."),
    "target-dropped": (
        "the new release has no image for a target that the old one had",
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


def compare(old: Binary, new: Binary, result: Diff) -> None:
    """Adds to the result what the new release dropped, changed and added.

    What is absent from a damaged binary may be in the part that could not be read. So nothing is called removed
    from a damaged new release, and nothing is called added to a damaged old one.
    """
    note_unread_images(old, result)
    note_unread_images(new, result)
    _compare_targets(old, new, result)
    _compare_kernels(old, new, result)


def _targets(binary: Binary) -> dict[str, str | None]:
    """The architecture of each target, by the target's name."""
    return {target_name(image): image.arch for image in binary.images}


def _compare_targets(old: Binary, new: Binary, result: Diff) -> None:
    had = _targets(old)
    has = _targets(new)
    dropped = in_order(had.keys() - has.keys())
    if dropped and new.problems:
        # Where no image is left, the problem about its kernels says enough.
        if has:
            result.problems.append(undecided(new, listed(dropped)))
    else:
        for target in dropped:
            message = (
                f"It no longer has {target}. "
                "GPUs that relied on that image may fail to load it; kabi check --gpu tells."
            )
            result.findings.append(Finding("target-dropped", "error", message, new.path, arch=had[target]))
    if not old.problems:
        for target in in_order(has.keys() - had.keys()):
            result.findings.append(Finding("target-added", "note", f"It now has {target}.", new.path, arch=has[target]))


def _compare_kernels(old: Binary, new: Binary, result: Diff) -> None:
    before = kernels_by_symbol(old)
    after = kernels_by_symbol(new)
    pairs = successors(before, after)
    result.compared += len(pairs)
    paired = set(pairs.values())
    added = [symbol for symbol in after if symbol not in paired]
    added_names = {_own_name(after[symbol]) for symbol in added}
    new_targets = read_targets(new)
    may_be_unread = may_hide_kernels(new, old)
    undecided_count = 0

    for symbol, was in before.items():
        removal = None
        if symbol in pairs:
            now = after[pairs[symbol]]
            if change := layout_change(was, now, result.caveats):
                message = f"{change}. {_effect(symbol, pairs[symbol])}."
                result.findings.append(Finding("layout-changed", "error", message, new.path, symbol))
            else:
                removal = _partial_removal(was, now, new_targets)
                if not removal and (finding := resources_finding(was, now, new.path, symbol)):
                    result.findings.append(finding)
        else:
            removal = _removal(was, added_names)
        if removal and may_be_unread:
            undecided_count += 1
        elif removal:
            result.findings.append(Finding("kernel-removed", "error", removal, new.path, symbol))

    if undecided_count:
        result.problems.append(undecided(new, counted(undecided_count, "kernel")))
    if not may_hide_kernels(old, new):
        for symbol in added:
            result.findings.append(Finding("kernel-added", "note", "The kernel is new.", new.path, symbol))


def _own_name(copies: Copies) -> str:
    """The function's name without its namespaces, template arguments and parameters."""
    return bare_names(copies.name)[-1]


def _effect(old_symbol: str, new_symbol: str) -> str:
    if old_symbol == new_symbol:
        return "An old caller's values will be misread"
    return "Its symbol changes too, so an old caller will not find it"


def _removal(was: Copies, added_names: set[str]) -> str:
    message = "The kernel is gone, so a caller that looks it up will fail."
    if _own_name(was) in added_names:
        message += " A new kernel has its name, with another namespace, template argument or signature."
    return message


def _partial_removal(was: Copies, now: Copies, new_targets: set[str]) -> str | None:
    """Says which targets lost the kernel, if any did. One that was dropped whole has a finding of its own."""
    lost = (was.by_target.keys() - now.by_target.keys()) & new_targets
    if not lost:
        return None
    return f"The kernel is gone from {listed(in_order(lost))}, where launching it will fail."
