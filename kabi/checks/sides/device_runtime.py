"""Calls to the static loop entry points, against a device runtime's definitions."""

from collections.abc import Mapping, Sequence

from kabi.abi.device.static_loops import ENTRY_POINTS, FLAG
from kabi.checks.request import Codes, Request
from kabi.model.binary import Binary, Image, RuntimeFunction
from kabi.model.errors import Problem
from kabi.model.findings import Check, Finding
from kabi.model.wording import listed

_CODE = "device-runtime-signature"
_SURPLUS = "every loop runs one iteration too many, usually out of bounds"
CODES: Codes = {
    "device-runtime-signature": (
        "a module calls a static loop function with other parameters than its device runtime defines",
        "Pointers are opaque and the names never changed, so the link succeeds. An old caller leaves "
        "one_iteration_per_thread undefined, and can lose iterations. A new caller's flag is dropped by an old "
        "runtime, and generation A also runs one iteration too many.",
        "Link the device runtime of the compiler's own release. kabi explain loops shows the generations.",
    ),
}


def judge(request: Request, result: Check) -> None:
    for binary, _ in request.launches:
        _judge_binary(binary, request.device_libs, result)


def _judge_binary(binary: Binary, libraries: Mapping[str, Sequence[RuntimeFunction]], result: Check) -> None:
    """A module that was linked with its runtime is held to the definitions that it has."""
    modules = [image for image in binary.images if image.format == "llvm-ir"]
    if libraries and binary.images and not modules:
        message = "it has no LLVM IR, and in compiled code the static loop functions are inlined and cannot be compared"
        result.problems.append(Problem(binary.path, None, message))
    for image in modules:
        loops = [function for function in image.runtime_functions or () if function.name in ENTRY_POINTS]
        calls = [function for function in loops if function.role == "calls"]
        result.judged["static loop call"] += len(calls) if libraries or len(calls) < len(loops) else 0
        for call in calls:
            _judge_call(binary.path, image, call, {**libraries, "the module itself": loops}, result)


def _judge_call(
    path: str, image: Image, call: RuntimeFunction, libraries: Mapping[str, Sequence[RuntimeFunction]], result: Check
) -> None:
    definitions = {
        name: function
        for name, functions in libraries.items()
        for function in functions
        if function.name == call.name and function.role == "defines"
    }
    if not definitions and len(libraries) > 1:
        message = (
            f"{call.name} is called, but {listed(list(libraries)[:-1], 'or')} does not define it, so the device "
            "link will fail. Use the device runtime of the compiler's own release."
        )
        result.findings.append(Finding(_CODE, "error", message, path, arch=image.arch))
    for library, definition in definitions.items():
        if definition.parameters != call.parameters:
            message = (
                f"{call.name} is called with {_spelled(call)}, but {library} defines it with {_spelled(definition)}. "
                f"The link will succeed, and {_outcome(call, definition)}. "
                "Use the device runtime of the compiler's own release."
            )
            result.findings.append(Finding(_CODE, "error", message, path, arch=image.arch))
        elif definition.generation == "A":
            result.caveats.append(
                f"{library} is of generation A, which runs num_iters + 1 iterations. A signature cannot show "
                f"whether its caller allows for that; flang does not, so that {_SURPLUS}"
            )


def _spelled(function: RuntimeFunction) -> str:
    generation = (
        f"generation {function.generation}" if function.generation else ", ".join(map(str, function.parameters))
    )
    return f"{len(function.parameters)} parameters ({generation})"


def _outcome(call: RuntimeFunction, definition: RuntimeFunction) -> str:
    if call.generation is None or definition.generation is None:
        return "the function will read values that the caller did not pass"
    if definition.generation == "C":
        return f"{FLAG} will be whatever was left in its register: if that is not 0, iterations are lost"
    if definition.generation == "A":
        return f"{FLAG} is dropped and {_SURPLUS}"
    dropped = f"{FLAG} is dropped, so that the oversubscription globals decide whether a thread runs only one iteration"
    return dropped if definition.generation == "B" else f"{dropped}; in generation A, {_SURPLUS}"
