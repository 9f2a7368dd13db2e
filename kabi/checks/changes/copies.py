"""The copies of a kernel in a release, and which of another release's each one became.

Besides one for each target, a symbol has a copy in each unit that instantiates it or has a static kernel of its name.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from operator import attrgetter

from kabi.checks.changes.described import described
from kabi.checks.changes.pairing import pairs_in_order
from kabi.model.binary import FILLER_KERNEL, Binary, Image, Kernel, target_name

# A kernel and the image that holds it. It is a plain tuple since a library can have a million.
Copy = tuple[Kernel, Image]
bounds_of = attrgetter("max_threads", "required_threads", "cluster", "required_sub_group")


@dataclass(slots=True)
class Copies:
    """One symbol's kernels on each target."""

    name: str
    by_target: dict[str, list[Copy]]

    @property
    def first(self) -> Kernel:
        kernel, _ = next(iter(self.by_target.values()))[0]
        return kernel


@dataclass(slots=True)
class Match:
    """One kernel's copies in two releases."""

    pairs: list[tuple[Copy, Copy]] = field(default_factory=list)
    # False if the releases share no target, so that the pairs are of two.
    is_same_target: bool = True
    # The copies without a counterpart, whose layout no copy with a counterpart has on that target.
    gone: list[Copy] = field(default_factory=list)
    added: list[Copy] = field(default_factory=list)


def compared_target(image: Image) -> str:
    """The name of an image's target. An object's bitcode for spir64 has that of the SPIR-V which the link makes."""
    is_for_spirv = image.format == "llvm-ir" and image.arch == "spir64"
    return "SPIR-V" if is_for_spirv else target_name(image)


def kernels_by_symbol(binary: Binary) -> dict[str, Copies]:
    """Every kernel of a binary."""
    found: dict[str, Copies] = {}
    for image in binary.images:
        target = compared_target(image)
        for kernel in image.kernels or ():
            copies = found.get(kernel.symbol)
            if copies is None:
                found[kernel.symbol] = Copies(kernel.name, {target: [(kernel, image)]})
            elif target in copies.by_target:
                copies.by_target[target].append((kernel, image))
            else:
                copies.by_target[target] = [(kernel, image)]
    found.pop(FILLER_KERNEL, None)
    return found


def matched(old: Copies, new: Copies) -> Match:
    """Pairs the copies on each target that both releases have or, if they share none, on the first of each."""
    match = Match()
    for target, olds in old.by_target.items():
        news = new.by_target.get(target)
        if news is None:
            continue
        if len(olds) == len(news) == 1:
            match.pairs.append((olds[0], news[0]))
        else:
            _match_several(olds, news, match)
    if not match.pairs:
        match.is_same_target = False
        _match_several(next(iter(old.by_target.values())), next(iter(new.by_target.values())), match)
    return match


def outline(kernel: Kernel) -> Hashable:
    """What is equal for kernels with one layout, whatever their targets and the names of their types."""
    return kernel.value_count, tuple(param.size for param in kernel.params or ())


def _match_several(olds: list[Copy], news: list[Copy], match: Match) -> None:
    """The most alike pair first, so that the order of a link changes nothing."""
    before = dict(enumerate(olds))
    after = dict(enumerate(news))
    pairs = []
    for key in _LIKENESSES:
        old_keys = {index: key(copy) for index, copy in before.items()}
        new_keys = {index: key(copy) for index, copy in after.items()}
        for old_index, new_index in pairs_in_order(old_keys, new_keys).items():
            pairs.append((before.pop(old_index), after.pop(new_index)))

    # The rest changed, came or went. A layout that only one release has is the likeliest to have changed.
    old_rest = _unshared_first(list(before.values()), news)
    new_rest = _unshared_first(list(after.values()), olds)
    pairs += zip(old_rest, new_rest, strict=False)
    match.pairs += pairs
    if len(old_rest) > len(new_rest):
        match.gone += _unlike(old_rest[len(new_rest) :], [was for was, _ in pairs])
    elif len(new_rest) > len(old_rest):
        match.added += _unlike(new_rest[len(old_rest) :], [now for _, now in pairs])


def _unshared_first(copies: list[Copy], others: list[Copy]) -> list[Copy]:
    if not copies:
        return []
    shared = {_layout(copy) for copy in others}
    return sorted(copies, key=lambda copy: _layout(copy) in shared)


def _unlike(copies: list[Copy], others: list[Copy]) -> list[Copy]:
    known = {outline(kernel) for kernel, _ in others}
    return [(kernel, image) for kernel, image in copies if outline(kernel) not in known]


def _whole(copy: Copy) -> Hashable:
    kernel, image = copy
    return kernel.resources, image.fingerprint, _declaration(copy)


def _declaration_and_resources(copy: Copy) -> Hashable:
    kernel, _ = copy
    return kernel.resources, _declaration(copy)


def _declaration(copy: Copy) -> Hashable:
    kernel, _ = copy
    return bounds_of(kernel), kernel.aspects, _layout_and_fields(copy)


def _layout_and_fields(copy: Copy) -> Hashable:
    kernel, image = copy
    # The records hold dictionaries, so their text stands for them.
    return _layout(copy), repr(described(kernel, image))


def _layout(copy: Copy) -> Hashable:
    kernel, _ = copy
    return kernel.params, kernel.slots, kernel.dropped


def _outline(copy: Copy) -> Hashable:
    kernel, _ = copy
    return outline(kernel)


# From the strictest to the loosest.
_LIKENESSES: tuple[Callable[[Copy], Hashable], ...] = (
    _whole,
    _declaration_and_resources,
    _declaration,
    _layout_and_fields,
    _layout,
    _outline,
)
