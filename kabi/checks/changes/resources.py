"""How the registers, shared memory and stack of one kernel differ between two releases."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from kabi.abi.vendors import registry
from kabi.checks.changes.copies import Match, compared_target
from kabi.model.binary import Image, Kernel, Resources, in_order
from kabi.model.findings import Finding
from kabi.model.wording import counted, listed

_FIELD_WORDS = {
    "registers": "registers",
    "scalar_registers": "scalar registers",
    "shared": "shared bytes",
    "stack": "stack bytes",
    "simd": "SIMD lanes",
}


class _Change(NamedTuple):
    """What changed on one target. `blocks` is the largest block before and after, if it has shrunk."""

    words: str
    blocks: tuple[int, int] | None


def resources_finding(match: Match, path: str, symbol: str) -> Finding | None:
    """A note on what the kernel now takes, or a warning if a block that used to fit no longer does."""
    # Of several copies for one target, one whose block has shrunk comes last, and so counts.
    changes = dict(sorted(_changes(match), key=lambda each: each[1].blocks is not None))
    if not changes:
        return None
    shrunk = [target for target, change in changes.items() if change.blocks]
    targets = in_order(shrunk or changes)
    change = changes[targets[0]]
    alike = [target for target in targets if changes[target] == change]
    message = f"On {listed(alike)}, {change.words}."
    if change.blocks:
        before, after = change.blocks
        message += (
            f" The largest block that fits shrinks from {before:,} to {after:,} threads, so a caller that launches "
            "a larger one will be refused. Set __launch_bounds__ to keep the old size."
        )
    if others := len(targets) - len(alike):
        what = "It shrinks" if shrunk else "They change"
        message += f" {what} on {counted(others, 'other target')} too."
    return Finding("resources-changed", "warning" if shrunk else "note", message, path, symbol)


def _changes(match: Match) -> Iterator[tuple[str, _Change]]:
    if not match.is_same_target:
        return
    for (was, old_image), (now, new_image) in match.pairs:
        if was is now or not was.resources or not now.resources or was.resources == now.resources:
            continue
        # Until the link, the figures leave out what the kernel calls.
        if old_image.relocatable == new_image.relocatable:
            change = _Change(_words(was.resources, now.resources), _shrunk_block(was, now, new_image))
            yield compared_target(new_image), change


def _words(was: Resources, now: Resources) -> str:
    parts = []
    for field, words in _FIELD_WORDS.items():
        before = getattr(was, field)
        after = getattr(now, field)
        if before != after:
            parts.append(f"{words} go from {_figure(before)} to {_figure(after)}")
    return "; ".join(parts)


def _figure(count: int | None) -> str:
    return "an unknown number" if count is None else f"{count:,}"


def _shrunk_block(was: Kernel, now: Kernel, image: Image) -> tuple[int, int] | None:
    """The largest block of each release, if the new one's registers refuse a block that the old one took."""
    target = registry.target_of(image)
    if not target or not was.resources or not now.resources:
        return None
    before = target.vendor.largest_block(target, was.resources)
    after = target.vendor.largest_block(target, now.resources)
    if before is None or after is None:
        return None
    before = _within_bounds(before, was)
    return (before, _within_bounds(after, now)) if after < before else None


def _within_bounds(threads: int, kernel: Kernel) -> int:
    bound = prod(kernel.required_threads) if kernel.required_threads else kernel.max_threads
    return min(threads, bound or threads)
