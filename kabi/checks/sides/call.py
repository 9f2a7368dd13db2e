"""What a caller passes, against a kernel's parameters."""

import re
from collections.abc import Sequence

from kabi.abi.c import caller_types
from kabi.abi.c.alignment import align_up
from kabi.checks.request import Codes, Request
from kabi.formats.demangle import split_types
from kabi.model.binary import Binary, Param, in_order, target_name
from kabi.model.errors import KabiError, Problem
from kabi.model.findings import Check, Finding
from kabi.model.wording import counted

CODES: Codes = {
    "call-mismatch": (
        "the types given to --call are not those that the kernel takes",
        "No driver compares them. An argument of another size or offset shifts what follows it, and one of another "
        "kind is misread: a Python float is 8 bytes, and an int4 after a pointer starts at 16.",
        "Pass the kernel's own types. kabi inspect --emit c or --emit ctypes prints a block with the padding.",
    ),
}


def split_call(call: str) -> list[str]:
    text = re.sub(r"^\s*\((.*)\)\s*$", r"\1", call).strip()
    types = split_types(", ".join(part.strip() for part in text.split(","))) if text not in ("", "void") else []
    if text not in ("", "void") and (not types or "" in types):
        raise KabiError(f"--call takes types with commas between them, not {call!r}")
    return types


def judge(request: Request, result: Check) -> None:
    if request.call is not None:
        for binary in request.selected:
            _judge_binary(binary, request.call, result)


def _judge_binary(binary: Binary, types: Sequence[str], result: Check) -> None:
    faults: dict[tuple[str, str], list[str]] = {}
    compared, kernels = set(), {}
    for image, kernel in ((i, k) for i in binary.images for k in i.kernels or ()):
        kernels[kernel.symbol] = kernel
        if kernel.params is None or kernel.takes_one_pointer:
            continue
        compared.add(kernel.symbol)
        if fault := _first_difference(types, kernel.params):
            faults.setdefault((kernel.symbol, fault), []).append(target_name(image))
        elif any(caller_types.kind_in_image(param.type) is None for param in kernel.params):
            result.caveats.append("where an image records no type, only an argument's size and offset were compared")
    result.judged["call"] += len(compared)
    for symbol in (symbol for symbol in kernels if symbol not in compared):
        result.problems.append(Problem(binary.path, None, f"no image records the parameters of {kernels[symbol].name}"))
    for (symbol, fault), archs in faults.items():
        message = (
            f"{kernels[symbol].name}, on {' '.join(in_order(archs))}: {fault} kabi inspect --emit c prints the block."
        )
        result.findings.append(Finding("call-mismatch", "error", message, binary.path, symbol))


def _passed(spelling: str, param: Param) -> caller_types.Type | None:
    """None where the caller names the kernel's own type."""
    # A declaration may be pasted with its parameter's name.
    found = caller_types.parse(spelling) or caller_types.parse(spelling.rpartition(" ")[0])
    own = re.sub(r"\b(?:const|struct)\b", "", spelling).split()
    if found is None and (param.type or "").replace(" ", "") not in ("".join(own), "".join(own[:-1]) or None):
        raise KabiError(f"the size of {spelling!r} is unknown; write a struct as bytes[N], or as an array: double[3]")
    return found


def _first_difference(types: Sequence[str], params: Sequence[Param]) -> str | None:
    end = 0
    for index, (spelling, param) in enumerate(zip(types, params, strict=False)):
        passed, argument = _passed(spelling, param), f"argument {index} ({spelling})"
        own = param.type or "a value"
        if passed and param.size is not None:
            if passed.size != param.size:
                return (
                    f"{argument} has {counted(passed.size, 'byte')}, but the kernel takes {own} of {param.size}. "
                    "It will read the wrong bytes, here and after."
                )
            if caller_types.conflict(passed.kind, caller_types.kind_in_image(param.type)):
                return f"{argument} has the right size, but the kernel takes {own}, and will misread its bits."
            # bytes[N] gives a size and says nothing of alignment.
            offset = align_up(end, passed.alignment)
            if param.offset not in (None, offset) and not spelling.lower().startswith("bytes"):
                return (
                    f"{argument} is packed at offset {offset}, but the kernel reads it at {param.offset}. "
                    "In a buffer that you pack yourself, it will arrive shifted."
                )
        end = (param.offset or 0) + (param.size or 0)
    if len(types) == len(params):
        return None
    index = min(len(types), len(params))
    first = (
        f"argument {index} is missing, and will be garbage" if index < len(params) else f"argument {index} is surplus"
    )
    return f"the call has {counted(len(types), 'argument')}, but the kernel takes {len(params)}: {first}."
