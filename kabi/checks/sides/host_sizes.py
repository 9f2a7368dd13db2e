"""The size of a by-value struct on the host, against that of the kernel's parameter."""

from collections import defaultdict
from collections.abc import Iterator

from kabi.checks.request import Codes, Request
from kabi.model.binary import Binary, DebugInfo, DebugType, Image, Kernel, in_order, target_name
from kabi.model.findings import Check, Finding

CODES: Codes = {
    "host-device-size": (
        "a struct that is passed by value has one size on the host and another in the kernel",
        "The host copies its own layout, and the kernel reads its own. Only the host's DWARF shows it.",
        "Avoid members under #if, long double, and on Windows several empty base classes.",
    ),
}


def judge(request: Request, result: Check) -> None:
    """Compares the structs of every selected kernel whose host code has DWARF."""
    for binary in request.selected:
        if binary.debug:
            _judge_binary(binary, binary.debug, result)


def _judge_binary(binary: Binary, host: DebugInfo, result: Check) -> None:
    _note_unread(host, binary.path, result)
    compared: set[tuple[str, int]] = set()
    # Targets on which a kernel has the same fault share a finding.
    targets_by_fault: dict[tuple[str, str], list[str]] = defaultdict(list)
    for image in binary.images:
        _note_unread(image.debug, f"the {target_name(image)} image in {binary.path}", result)
        for kernel in image.kernels or ():
            for index, struct, device_size in _host_structs(host, image, kernel):
                compared.add((kernel.symbol, index))
                if struct.size != device_size:
                    fault = (
                        f"Parameter {index} of {kernel.name} is a {struct.name}, "
                        f"which has {struct.size} bytes on the host and {device_size}"
                    )
                    targets_by_fault[kernel.symbol, fault].append(target_name(image))

    result.judged["by-value struct"] += len(compared)
    for (symbol, fault), targets in targets_by_fault.items():
        message = (
            f"{fault} on {' '.join(in_order(targets))}. Its fields, and perhaps later arguments, will be misread. "
            "Look for a member under #if, a long double, or empty base classes."
        )
        result.findings.append(Finding("host-device-size", "error", message, binary.path, symbol))


def _note_unread(debug: DebugInfo | None, owner: str, result: Check) -> None:
    if debug and debug.unread:
        result.caveats.append(
            f"the debug information of {owner} could not be read ({debug.unread}), "
            "so the sizes of some structs may not have been compared"
        )


def _host_structs(host: DebugInfo, image: Image, kernel: Kernel) -> Iterator[tuple[int, DebugType, int]]:
    """For each parameter that is a struct on the host: its index, that struct, and its size in the kernel.

    nvcc gives the host a function of the kernel's name. HIP does not, so there the struct is found by its own name.
    """
    params = kernel.params or ()
    on_host = host.functions.get(kernel.symbol, ())
    on_device = image.debug.functions.get(kernel.symbol, ()) if image.debug else ()
    for index, param in enumerate(params):
        if len(on_host) == len(params):
            struct = on_host[index]
        else:
            described = on_device[index] if len(on_device) == len(params) else None
            name = described.name if described else param.type
            struct = host.structs.get(name or "")
            if struct and described and not _may_be_the_same(struct, described):
                continue
        if struct and param.size is not None:
            yield index, struct, param.size


def _may_be_the_same(on_host: DebugType, on_device: DebugType) -> bool:
    """A lambda is known by its line, which one in another file may share. So it must also share a capture."""
    return on_device.is_named or not on_host.fields.keys().isdisjoint(on_device.fields)
