"""The variables that each OpenMP launch passes, against those that its kernel was compiled to take."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from kabi.abi.openmp import bits, delivery
from kabi.abi.openmp.versions import VERSIONS
from kabi.checks.request import Codes, Request
from kabi.checks.sides.capture_order import Names, misorder, sent_names, variable_of
from kabi.checks.sides.capture_sizes import Passed, difference
from kabi.checks.sides.openmp_kernels import target_of
from kabi.images.kernels import is_openmp
from kabi.images.names import readable_name
from kabi.model.binary import Binary, Image, Kernel
from kabi.model.captures import Capture
from kabi.model.findings import Check, Finding
from kabi.model.launch import Launch
from kabi.model.wording import known, listed

CODES: Codes = {
    "argument-order": (
        "an OpenMP launch passes a region's variables in one order, and its kernel takes them in another",
        "A region's parameters are its variables, in the order of their first use. If an #if changes that order in "
        "one pass, the counts still agree, and the kernel takes one value for another. Both sides need -g for their "
        "names. It is a warning if one side has a variable that the other does not know.",
        "Give the host's pass and the device's the same macros, or use the variables in one order in every branch.",
    ),
}
_SAME_MACROS = "Give the host's pass and the device's the same macros."
# clang's name for the extent of an array of variable length.
_EXTENT = "vla"
_MOST_LISTED = 3


def judge(request: Request, result: Check) -> None:
    """Compares the names and sizes of the captured variables, where both sides state them."""
    gaps = _Gaps()
    for binary, launches in request.launches:
        if launches:
            result.findings += _findings(binary, launches, gaps)
    result.caveats += gaps.caveats()


class _Gaps:
    """What was not compared. Each kind is one caveat, however many files and kernels have it."""

    def __init__(self) -> None:
        self.undescribed: set[str] = set()
        self.undescribed_targets: set[str] = set()
        self.is_uncounted = False
        self.unnamed: set[str] = set()
        self.unsized: set[str] = set()
        self.unread: dict[str, str] = {}

    def caveats(self) -> Iterator[str]:
        for path, reason in self.unread.items():
            yield f"{path}: some debug information could not be read ({reason})"
        if self.undescribed:
            what = "counts, names or sizes" if self.is_uncounted else "names or sizes"
            yield (
                f"{_some(self.undescribed)}: the code for {_some(self.undescribed_targets)} records no parameter "
                f"{what} (that needs -g), so none was compared"
            )
        if self.unnamed:
            yield f"{_some(self.unnamed)}: some launches name no variable (that needs -g), so their order is not known"
        if self.unsized:
            yield f"one side states no size for some captured variables: {_some(self.unsized)}"


def _some(names: Collection[str]) -> str:
    shown = sorted(names)[:_MOST_LISTED]
    return listed([*shown, f"{len(names) - len(shown)} more"] if len(names) > len(shown) else shown)


def _findings(binary: Binary, launches: Sequence[Launch], gaps: _Gaps) -> Iterator[Finding]:
    copies: dict[str | None, list[tuple[Image, Kernel]]] = defaultdict(list)
    for image in binary.images:
        for kernel in filter(is_openmp, image.kernels or ()):
            copies[kernel.symbol].append((image, kernel))
    for side in (binary.side, *(image.side for image in binary.images)):
        if side and side.unread:
            gaps.unread[binary.path] = side.unread

    # Targets and launches with the same fault share a finding.
    targets_by_fault: dict[Finding, set[str]] = defaultdict(set)
    for launch in launches:
        source = launch.source or launch.where
        for image, kernel in copies[launch.kernel]:
            for fault in _faults(binary, launch, image, kernel, gaps):
                targets_by_fault[replace(fault, source=source)].add(target_of(image))
    for fault, targets in targets_by_fault.items():
        message = f"{readable_name(fault.kernel or '')}, on {listed(sorted(targets))}: {fault.message} {_SAME_MACROS}"
        yield replace(fault, message=message, arch=min(targets) if len(targets) == 1 else None)


def _faults(binary: Binary, launch: Launch, image: Image, kernel: Kernel, gaps: _Gaps) -> Iterator[Finding]:
    on_device = image.side.captures.get(kernel.symbol) if image.side else None
    passed = _passed(launch, kernel, on_device or ())
    if passed is None:
        return
    if on_device is None:
        if passed or kernel.value_count is None:
            gaps.undescribed.add(binary.path)
            gaps.undescribed_targets.add(target_of(image))
            gaps.is_uncounted |= kernel.value_count is None
        return
    on_host = binary.side.captures.get(kernel.symbol, ()) if binary.side else ()
    taken = [capture.name for capture in on_device]
    sent = sent_names([each.entry for each in passed], on_host, taken)
    if len(sent) > 1 and not on_host and not any(each.entry.name for each in passed):
        gaps.unnamed.add(binary.path)

    fault = misorder(sent, taken)
    if fault:
        finding = Finding("argument-order", fault.severity, fault.message, binary.path, kernel.symbol)
        yield _with_orders(finding, launch, kernel, sent, taken)
    is_in_step = not fault and len(sent) == len(taken)
    for place, (name, one) in enumerate(zip(sent, passed, strict=True)):
        capture = on_device[place] if is_in_step else _named(on_device, name)
        if capture is None:
            if not fault and (variable := name or variable_of(one.entry)):
                gaps.unsized.add(variable)
            continue
        is_whole_list = len(on_host) == len(sent) and on_host[place].name == capture.name
        stated = one.sizes(on_host[place] if is_whole_list else _named(on_host, capture.name), capture)
        if not stated and one.entry.size != 0 and not _is_address(one, capture):
            gaps.unsized.add(known(capture.name))
        if sizes := next((each for each in stated if each.differ), None):
            severity, consequence = one.consequence()
            message = f"{difference(capture, sizes)}. {consequence}"
            yield Finding("host-device-size", severity, message, binary.path, kernel.symbol, variable=capture.name)


def _passed(launch: Launch, kernel: Kernel, captures: Sequence[Capture]) -> list[Passed] | None:
    """The entries that become the program's own values. None if they are unknown, or have a finding already."""
    if launch.version not in VERSIONS or launch.args is None or delivery.mismatch(launch, kernel):
        return None
    # Version 2 may not say whether there is a dyn_ptr, but has no entry for one.
    values = delivery.delivered(launch, delivery.sent_place(launch, kernel) or "none")
    if values is None:
        return None
    parents = {bits.member_of(arg.map_type or 0) for arg in launch.args}
    may_vary = any(capture.name == _EXTENT for capture in captures)
    indices = (value for value in values if isinstance(value, int))
    return [Passed(launch.args[index], launch.version, index in parents, may_vary) for index in indices]


def _is_address(passed: Passed, capture: Capture) -> bool:
    return bool((passed.entry.map_type or 0) & bits.LITERAL) and capture.passed != "value"


def _named(captures: Sequence[Capture], name: str | None) -> Capture | None:
    """The only capture with a name."""
    found = [capture for capture in captures if name and capture.name == name]
    return found[0] if len(found) == 1 else None


def _with_orders(finding: Finding, launch: Launch, kernel: Kernel, sent: Names, taken: Names) -> Finding:
    """The finding with both orders side by side, if both are whole."""
    if len(sent) != len(taken):
        return finding
    place = delivery.sent_place(launch, kernel) or "none"
    ours, theirs = (tuple(delivery.with_dyn_ptr(list(map(known, names)), place)) for names in (sent, taken))
    return replace(finding, sent=ours, expected=theirs)
