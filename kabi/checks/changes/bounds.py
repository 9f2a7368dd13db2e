"""How the block, the cluster and the sub-group that one kernel allows differ between two releases."""

from collections import defaultdict
from collections.abc import Iterator
from math import prod
from typing import NamedTuple, get_args

from kabi.abi.openmp import kernel_names
from kabi.abi.vendors import registry
from kabi.checks.changes.copies import Match, bounds_of, compared_target
from kabi.model.binary import Image, Kernel, in_order, sets_by_index
from kabi.model.findings import Finding
from kabi.model.shape import spelled
from kabi.model.terms import Severity
from kabi.model.wording import counted, listed

# No GPU takes a larger block, so this bound is as good as none.
_MOST_THREADS = 1024
_FORMATS_WITH_BOUNDS = ("cubin", "ptx", "amdgpu-elf")
_HARMLESS = "which refuses no launch that worked"


class _Change(NamedTuple):
    severity: Severity
    words: str


def bounds_finding(match: Match, path: str, symbol: str) -> Finding | None:
    """One finding with each change, the gravest first. It names the targets where only some have the change."""
    targets_by_change: dict[_Change, set[str]] = defaultdict(set)
    for (was, old_image), (now, new_image) in match.pairs:
        if bounds_of(was) == bounds_of(now):
            continue
        if _record_bounds_alike(old_image, new_image):
            for change in _changes(was, now, old_image):
                targets_by_change[change].add(compared_target(new_image))
    if not targets_by_change:
        return None
    every_target = {compared_target(image) for _, (_, image) in match.pairs}
    changes = sorted(targets_by_change, key=lambda change: get_args(Severity).index(change.severity))
    sentences = []
    for change in changes:
        targets = targets_by_change[change]
        subject = "Its" if targets == every_target else f"On {listed(in_order(targets))}, its"
        sentences.append(f"{subject} {change.words}.")
    return Finding("bounds-changed", changes[0].severity, " ".join(sentences), path, symbol)


def _record_bounds_alike(old: Image, new: Image) -> bool:
    """Whether a bound that only one of the images has is a change, and not one that the other cannot state."""
    if sets_by_index(old) and sets_by_index(new):
        return True
    return old.format in _FORMATS_WITH_BOUNDS and new.format in _FORMATS_WITH_BOUNDS


def _changes(was: Kernel, now: Kernel, old_image: Image) -> Iterator[_Change]:
    if was.required_threads != now.required_threads:
        yield _required_block(was, now)
    elif was.max_threads != now.max_threads and not now.required_threads:
        yield _bound(was, now, old_image)
    if was.cluster != now.cluster:
        yield _cluster(was, now)
    if was.required_sub_group != now.required_sub_group:
        yield _sub_group(was, now)


def _required_block(was: Kernel, now: Kernel) -> _Change:
    words = f"required block goes from {_extents(was.required_threads)} to {_extents(now.required_threads)}"
    if now.required_threads:
        return _Change("error", f"{words}, so a launch with any other block will be refused")
    if was.required_threads and now.max_threads and now.max_threads < prod(was.required_threads):
        return _Change("error", f"{words}, but its launch bound of {_threads(now.max_threads)} refuses the old block")
    return _Change("note", f"{words}, {_HARMLESS}")


def _bound(was: Kernel, now: Kernel, old_image: Image) -> _Change:
    words = f"launch bound goes from {_threads(was.max_threads)} to {_threads(now.max_threads)}"
    if (now.max_threads or _MOST_THREADS) >= _largest_block(was, old_image):
        return _Change("note", f"{words}, {_HARMLESS}")
    if kernel_names.parse(now.symbol):
        return _Change("note", f"{words}, to which the OpenMP runtime cuts a larger team")
    return _Change("warning", f"{words}, so a launch with a larger block, if a caller makes one, will be refused")


def _largest_block(kernel: Kernel, image: Image) -> int:
    """The most threads that its bound and its registers allowed."""
    target = registry.target_of(image)
    by_registers = None
    if target and kernel.resources and not image.relocatable:
        by_registers = target.vendor.largest_block(target, kernel.resources)
    return min(kernel.max_threads or _MOST_THREADS, by_registers or _MOST_THREADS)


def _cluster(was: Kernel, now: Kernel) -> _Change:
    words = f"cluster goes from {_extents(was.cluster)} to {_extents(now.cluster)}"
    if now.cluster is None:
        return _Change("note", f"{words}, {_HARMLESS}")
    effect = "a launch that asks for another, or whose grid is no whole number of these, will be refused"
    return _Change("error", f"{words}, so {effect}")


def _sub_group(was: Kernel, now: Kernel) -> _Change:
    words = (
        f"required sub-group size goes from {was.required_sub_group or 'none'} to {now.required_sub_group or 'none'}"
    )
    if now.required_sub_group is None:
        return _Change("note", f"{words}, {_HARMLESS}")
    return _Change("warning", f"{words}, so a GPU that lacks this size will refuse it; kabi check --gpu tells")


def _extents(extents: tuple[int, int, int] | None) -> str:
    return spelled(extents) if extents else "none"


def _threads(bound: int | None) -> str:
    return counted(bound, "thread") if bound else "none"
