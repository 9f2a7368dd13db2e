"""The size of a by-value struct on the host, against that of the kernel's parameter."""

from collections.abc import Iterator

from kabi.checks.request import Codes, Request
from kabi.model.binary import Binary, DebugType, Image, Kernel, in_order, target_name
from kabi.model.findings import Check, Finding

CODES: Codes = {
    "host-device-size": (
        "a struct that is passed by value has one size on the host and another in the kernel",
        "The host copies its own layout, and the kernel reads its own. Only the host's DWARF shows it.",
        "Avoid members under #if, long double, and on Windows several empty base classes.",
    ),
}


def judge(request: Request, result: Check) -> None:
    for binary in request.selected:
        _judge_binary(binary, result)


def _judge_binary(binary: Binary, result: Check) -> None:
    faults: dict[tuple[str, str], list[str]] = {}
    compared = set()
    for image in binary.images if binary.debug else ():
        for kernel in image.kernels or ():
            for index, host, size in _host_structs(binary, image, kernel):
                compared.add((kernel.symbol, index))
                if host.size != size:
                    words = (
                        f"Parameter {index} of {kernel.name} is a {host.name}, which has {host.size} bytes on the host"
                    )
                    faults.setdefault((kernel.symbol, f"{words} and {size}"), []).append(target_name(image))
    result.judged["by-value struct"] += len(compared)
    for (symbol, fault), archs in faults.items():
        message = (
            f"{fault} on {' '.join(in_order(archs))}. Its fields, and perhaps later arguments, will be misread. "
            "Look for a member under #if, a long double, or empty base classes."
        )
        result.findings.append(Finding("host-device-size", "error", message, binary.path, symbol))


def _host_structs(binary: Binary, image: Image, kernel: Kernel) -> Iterator[tuple[int, DebugType, int]]:
    """nvcc gives the host a function of the kernel's name. HIP does not, so there the type is found by its name."""
    assert binary.debug
    params = kernel.params or ()
    host, device = (debug.functions.get(kernel.symbol, ()) if debug else () for debug in (binary.debug, image.debug))
    for index, param in enumerate(params):
        described = device[index] if len(device) == len(params) else None
        name = described.name if described else param.type
        struct = host[index] if len(host) == len(params) else binary.debug.structs.get(name or "")
        if struct and param.size is not None:
            yield index, struct, param.size
