"""What changed between two releases of one binary."""

from dataclasses import dataclass, field

from kabi.checks.changes.layout_changes import differences
from kabi.checks.changes.pairing import unique_pairs
from kabi.checks.request import Codes
from kabi.formats.demangle import parameter_list
from kabi.images.names import bare_names
from kabi.model.binary import Binary, Image, Kernel, in_order, target_name
from kabi.model.findings import Diff, Finding
from kabi.model.wording import listed

_CHANGES_NAMED = 3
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
    "target-added": ("the new release has images for another target", "This is a note; it breaks no caller."),
}


@dataclass
class _Copies:
    """One symbol's kernel on each target."""

    name: str
    by_target: dict[str, tuple[Kernel, Image]] = field(default_factory=dict)


def _kernels(binary: Binary) -> dict[str, _Copies]:
    found: dict[str, _Copies] = {}
    for image in binary.images:
        target = target_name(image)
        for kernel in image.kernels or ():
            if kernel.symbol not in found:
                found[kernel.symbol] = _Copies(kernel.name)
            found[kernel.symbol].by_target.setdefault(target, (kernel, image))
    return found


def compare(old: Binary, new: Binary, result: Diff) -> None:
    """What is absent from a damaged binary may be in the part that could not be read, so it is not reported."""
    before, after = _kernels(old), _kernels(new)
    had, has = ({target_name(image): image.arch for image in each.images} for each in (old, new))
    for target in in_order(had.keys() - has.keys()) if not new.problems else ():
        message = (
            f"It no longer has {target}. GPUs that relied on that image may fail to load it; kabi check --gpu tells."
        )
        result.findings.append(Finding("target-dropped", "error", message, new.path, arch=had[target]))
    for target in in_order(has.keys() - had.keys()) if not old.problems else ():
        result.findings.append(Finding("target-added", "note", f"It now has {target}.", new.path, arch=has[target]))
    pairs = _paired(before, after)
    result.compared += len(pairs)
    taken = set(pairs.values())
    added = [symbol for symbol in after if symbol not in taken]
    added_names = {bare_names(after[symbol].name)[-1] for symbol in added}
    for symbol, copies in before.items():
        if symbol in pairs:
            change = _change(copies, after[pairs[symbol]], symbol != pairs[symbol], result)
            left = in_order((copies.by_target.keys() & has.keys()) - after[pairs[symbol]].by_target.keys())
            if change:
                result.findings.append(Finding("layout-changed", "error", change, new.path, symbol))
            elif left and not new.problems:
                message = f"The kernel is gone from {listed(left)}, where launching it will fail."
                result.findings.append(Finding("kernel-removed", "error", message, new.path, symbol))
        elif not new.problems:
            message = "The kernel is gone, so a caller that looks it up will fail."
            if bare_names(copies.name)[-1] in added_names:
                message += " A new kernel has its name, with another namespace, template argument or signature."
            result.findings.append(Finding("kernel-removed", "error", message, new.path, symbol))
    for symbol in added if not old.problems else ():
        result.findings.append(Finding("kernel-added", "note", "The kernel is new.", new.path, symbol))


def _without_parameters(name: str) -> str:
    return name[: -len(parameter_list(name)) - 2] if name.endswith(")") else name


def _paired(before: dict[str, _Copies], after: dict[str, _Copies]) -> dict[str, str]:
    """By symbol; then by name, where only one kernel on each side has it; then by the name without its parameters."""
    pairs = {symbol: symbol for symbol in before if symbol in after}
    for key in (str, _without_parameters):
        olds = {symbol: key(before[symbol].name) for symbol in before.keys() - pairs.keys()}
        news = {symbol: key(after[symbol].name) for symbol in after.keys() - pairs.values()}
        pairs |= unique_pairs(olds, news)
    return pairs


def _change(old: _Copies, new: _Copies, is_renamed: bool, result: Diff) -> str | None:
    shared = [target for target in old.by_target if target in new.by_target]
    sides = [(old.by_target[target], new.by_target[target]) for target in shared]
    sides = sides or [(next(iter(old.by_target.values())), next(iter(new.by_target.values())))]
    changes, seen = [], set()
    for (was, old_image), (now, new_image) in sides:
        if (id(was), id(now)) not in seen or old_image.debug:
            seen.add((id(was), id(now)))
            found = differences(was, now, old_image, new_image, bool(shared), result)
            # The image that knows most types tells it best.
            changes += [(sum(bool(p.type) for p in now.params or ()), found)] if found else []
    if not changes:
        return None
    *named, rest = [*max(changes)[1][: _CHANGES_NAMED + 1], None][: _CHANGES_NAMED + 1]
    text = "; ".join(filter(None, named)) + ("; and more" if rest else "")
    effect = (
        "Its symbol changes too, so an old caller will not find it"
        if is_renamed
        else "An old caller's values will be misread"
    )
    return f"{text[0].upper()}{text[1:]}. {effect}."
