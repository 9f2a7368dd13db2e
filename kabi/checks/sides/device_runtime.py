"""Calls to the static loop entry points, against a device runtime's definitions."""

from collections.abc import Mapping, Sequence

from kabi.abi.device.static_loops import ENTRY_POINTS, FLAG, GENERATIONS
from kabi.checks.request import Codes, Request
from kabi.model.binary import Binary, Image, RuntimeFunction
from kabi.model.errors import Problem
from kabi.model.findings import Check, Finding
from kabi.model.wording import counted, listed

CODES: Codes = {
    "device-runtime-signature": (
        "a module calls a static loop function with other parameters than its device runtime defines",
        "Pointers are opaque and the names never changed, so the link succeeds. An old caller leaves "
        "one_iteration_per_thread undefined, and can lose iterations. A new caller's flag is dropped by an old "
        "runtime, and generation A also runs one iteration too many.",
        "Link the device runtime of the compiler's own release. kabi explain loops shows the generations.",
    ),
}
_SURPLUS = "every loop runs one iteration too many, usually out of bounds"
_REMEDY = "Use the device runtime of the compiler's own release."

# The functions of each device runtime, by its path.
Libraries = Mapping[str, Sequence[RuntimeFunction]]


def judge(request: Request, result: Check) -> None:
    """Holds each call to the libraries of --device-lib, and to any definition in its own module."""
    for binary, _ in request.launches:
        _judge_binary(binary, request.device_libs, result)


def _judge_binary(binary: Binary, libraries: Libraries, result: Check) -> None:
    modules = [image for image in binary.images if image.format == "llvm-ir"]
    if libraries and binary.images and not modules:
        message = "it has no LLVM IR, and in compiled code the static loop functions are inlined and cannot be compared"
        result.problems.append(Problem(binary.path, None, message, "unsupported"))
    for module in modules:
        _judge_module(binary.path, module, libraries, result)


def _judge_module(path: str, module: Image, libraries: Libraries, result: Check) -> None:
    loops = [function for function in module.runtime_functions or () if function.name in ENTRY_POINTS]
    calls = [function for function in loops if function.role == "calls"]
    # A module that was linked with its runtime has more than calls.
    has_own_runtime = len(calls) < len(loops)
    if not libraries and not has_own_runtime:
        return

    result.judged["static loop call"] += len(calls)
    for call in calls:
        definitions = _definitions(call.name, {**libraries, "the module itself": loops})
        faults = []
        if libraries and not definitions:
            faults.append(_undefined(call, libraries))
        for library, definition in definitions.items():
            if definition.parameters != call.parameters:
                faults.append(_other_signature(call, library, definition))
            elif _runs_surplus(definition):
                result.caveats.append(
                    f"{library} is of generation A, which runs num_iters + 1 iterations. A signature cannot show "
                    f"whether its caller allows for that; flang does not, so that {_SURPLUS}"
                )
        for fault in faults:
            message = f"{fault} {_REMEDY}"
            result.findings.append(Finding("device-runtime-signature", "error", message, path, arch=module.arch))


def _definitions(name: str, libraries: Libraries) -> dict[str, RuntimeFunction]:
    """The function's definition in each library that has one."""
    found = {}
    for library, functions in libraries.items():
        for function in functions:
            if function.name == name and function.role == "defines":
                found[library] = function
    return found


def _runs_surplus(definition: RuntimeFunction) -> bool:
    """Whether the definition is known to run more iterations than it is asked to."""
    return definition.generation in GENERATIONS and GENERATIONS[definition.generation].surplus > 0


def _undefined(call: RuntimeFunction, libraries: Libraries) -> str:
    return f"{call.name} is called, but {listed(libraries, 'or')} does not define it, so the device link will fail."


def _other_signature(call: RuntimeFunction, library: str, definition: RuntimeFunction) -> str:
    return (
        f"{call.name} is called with {_spelled(call)}, but {library} defines it with {_spelled(definition)}. "
        f"The link will succeed, and {_outcome(call, definition)}."
    )


def _spelled(function: RuntimeFunction) -> str:
    count = counted(len(function.parameters), "parameter")
    if function.generation:
        return f"{count} (generation {function.generation})"
    return f"{count} ({', '.join(map(str, function.parameters))})"


def _outcome(call: RuntimeFunction, definition: RuntimeFunction) -> str:
    """What happens when the call reaches a definition of another signature."""
    if call.generation is None or definition.generation is None:
        return "the function will read values that the caller did not pass"
    globals_decide = (
        f"{FLAG} is dropped, so that the oversubscription globals decide whether a thread runs only one iteration"
    )
    generation = GENERATIONS.get(definition.generation)
    if generation is None:
        # A and B share a signature, and this definition could be either.
        return f"{globals_decide}; in generation A, {_SURPLUS}"
    if generation.switch == "parameter":
        return f"{FLAG} will be whatever was left in its register: if that is not 0, iterations are lost"
    if generation.switch == "globals":
        return globals_decide
    return f"{FLAG} is dropped and {_SURPLUS}"
