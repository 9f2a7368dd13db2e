"""The targets that a library, or one kernel of it, lost or gained."""

from kabi.checks.changes.copies import Copies, compared_target
from kabi.checks.changes.unread import undecided
from kabi.model.binary import Binary, in_order
from kabi.model.findings import Diff, Finding
from kabi.model.wording import listed


def compare_targets(old: Binary, new: Binary, result: Diff) -> None:
    """Adds the targets that the whole library lost or gained."""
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
        added = in_order(has.keys() - had.keys())
        # They share a message, and so one entry on the screen.
        for target in added:
            message = f"It now has {listed(added)}."
            result.findings.append(Finding("target-added", "note", message, new.path, arch=has[target]))


def compare_generic_ir(old: Binary, new: Binary, result: Diff) -> None:
    """Adds a finding if the only SPIR-V was that in ocloc's archives, and the new release has none at all."""
    had = [image for image in old.images if image.format == "spirv"]
    if not had or not all(image.is_generic_ir for image in had):
        return
    if not new.images or any(image.format == "spirv" for image in new.images):
        return
    if new.problems:
        result.problems.append(undecided(new, "SPIR-V beside its compiled code"))
        return
    message = (
        "It no longer has SPIR-V beside its compiled code, which ocloc adds to a build for several GPUs. "
        "GPUs that it was not compiled for may fail to load it; kabi check --gpu tells."
    )
    result.findings.append(Finding("target-dropped", "error", message, new.path))


def _targets(binary: Binary) -> dict[str, str | None]:
    """The architecture of each target, by the target's name."""
    return {compared_target(image): image.arch for image in binary.images}


def dropped_finding(was: Copies, now: Copies, new_targets: set[str], path: str, symbol: str) -> Finding | None:
    """Says which of `new_targets` a kernel lost. One that the library lost has a finding of its own."""
    subject = "The kernel"
    lost = (was.by_target.keys() - now.by_target.keys()) & new_targets
    if not lost:
        subject = "One of the kernel's copies"
        lost = _lost_by_a_copy(was, now) & new_targets
    if not lost:
        return None
    message = (
        f"{subject} no longer has {listed(in_order(lost))}, which the library still has. "
        "GPUs that relied on that image may fail to launch it; kabi check --gpu tells."
    )
    return Finding("target-dropped", "error", message, path, symbol, _sole_arch(was, lost))


def dropped_by_namesakes(was: Copies, their_targets: set[str], new_targets: set[str], path: str) -> Finding | None:
    """Says which of `new_targets` a removed kernel had, and none of the new release's kernels of its name has."""
    lost = (was.by_target.keys() - their_targets) & new_targets
    if not lost:
        return None
    message = (
        f"No kernel of its name has {listed(in_order(lost))} any more, which the library still has. If a new one "
        "takes its place, GPUs that relied on that image may fail to launch it; kabi check --gpu tells."
    )
    return Finding("target-dropped", "warning", message, path, was.first.symbol, _sole_arch(was, lost))


def _sole_arch(copies: Copies, targets: set[str]) -> str | None:
    archs = {image.arch for target in targets for _, image in copies.by_target[target]}
    return archs.pop() if len(archs) == 1 else None


def _lost_by_a_copy(was: Copies, now: Copies) -> set[str]:
    """The targets that fewer units have, though as many hold the kernel."""
    fewer = {target for target, news in now.by_target.items() if len(news) < len(was.by_target.get(target, ()))}
    if not fewer or len(_units(was)) != len(_units(now)):
        return set()
    return {target for target in fewer if len(_units(now, target)) < len(_units(was, target))}


def _units(copies: Copies, target: str | None = None) -> set[int]:
    """The units that hold the kernel for one target, or for any."""
    targets = [target] if target else copies.by_target
    return {image.unit for each in targets for _, image in copies.by_target[each]}
