"""The host's idea of each parameter that is passed by value, against the kernel's."""

from collections import defaultdict

from kabi.checks.request import Codes, Request
from kabi.checks.sides.host_layouts import Comparison, Fault
from kabi.model.binary import Binary, DebugInfo, HostTypes, in_order, target_name
from kabi.model.findings import Check, Finding

CODES: Codes = {
    "host-device-size": (
        "a parameter or an OpenMP variable has one size or layout on the host and another on the device",
        "The host copies its own layout, and the kernel reads its own. The host's DWARF shows it, in the file or in "
        "its debug file. Without that, a launch stub that stores more than the kernel takes gives a warning. "
        "So does an alignment that differs, since it may move fields.",
        "In OpenMP, a variable that a region captures is compared if the program was built with -g, and a declare "
        "target variable always. It is a warning if the launch maps only members of the variable, or none of it.",
        "Avoid members and typedefs under #if, long double, and on Windows several empty base classes.",
    ),
}


def judge(request: Request, result: Check) -> None:
    """Compares the parameters of every selected kernel of which the host's DWARF or stubs say something."""
    for binary in request.selected:
        if binary.debug or binary.stored_sizes:
            _judge_binary(binary, result)


def _judge_binary(binary: Binary, result: Check) -> None:
    _note_unread(binary.debug, binary.path, result)
    _note_unfollowed(binary, result)
    comparison = Comparison(binary)
    # Targets on which a kernel has the same fault share a finding.
    targets_by_fault: dict[tuple[str, Fault], set[str]] = defaultdict(set)
    for image in binary.images:
        _note_unread(image.debug, f"the {target_name(image)} image in {binary.path}", result)
        for kernel in image.kernels or ():
            for fault in comparison.faults(image, kernel):
                targets_by_fault[kernel.symbol, fault].add(target_name(image))

    for what, compared in comparison.compared.items():
        result.judged[what] += len(compared)
    for (symbol, fault), targets in targets_by_fault.items():
        message = f"{fault.difference} on {' '.join(in_order(targets))}. {fault.consequence}"
        result.findings.append(Finding("host-device-size", fault.severity, message, binary.path, symbol))


def _note_unread(debug: DebugInfo | HostTypes | None, owner: str, result: Check) -> None:
    if debug and debug.unread:
        result.caveats.append(
            f"the debug information of {owner} could not be read ({debug.unread}), "
            "so the sizes of some structs may not have been compared"
        )


def _note_unfollowed(binary: Binary, result: Check) -> None:
    if not all(binary.stored_sizes.values()):
        result.caveats.append(
            f"some launch stubs of {binary.path} could not be followed, so the sizes that they pass were not compared"
        )
