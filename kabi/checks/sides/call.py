"""What a caller passes, against a kernel's parameters."""

import re
from collections import defaultdict
from collections.abc import Sequence

from kabi.abi.c import caller_types
from kabi.abi.c.alignment import align_up
from kabi.checks.request import Codes, Request
from kabi.formats.demangle import split_types
from kabi.images.names import tidy
from kabi.model.binary import Binary, Form, Param, in_order, target_name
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
_UNTYPED = "where an image records no type, only an argument's size and offset were compared"
_HOST_ASSUMED = (
    "a bare image does not say which host it is for, so --call took the sizes of 64-bit Linux; "
    "on Windows, a long has 4 bytes and a long double 8"
)


def split_call(call: str) -> list[str]:
    """The types in the text of --call, which may stand in parentheses."""
    text = re.sub(r"^\s*\((.*)\)\s*$", r"\1", call).strip()
    if text in ("", "void"):
        return []
    evenly_spaced = ", ".join(part.strip() for part in text.split(","))
    types = split_types(evenly_spaced)
    if not types or "" in types:
        raise KabiError(f"--call takes types with commas between them, not {call!r}")
    return types


def judge(request: Request, result: Check) -> None:
    """Holds every selected kernel to the types of --call."""
    if request.call is None:
        return
    for binary in request.selected:
        _judge_binary(binary, request.call, result)


def _judge_binary(binary: Binary, types: Sequence[str], result: Check) -> None:
    names: dict[str, str] = {}
    compared: set[str] = set()
    # Targets on which a kernel has the same fault share a finding.
    targets_by_fault: dict[tuple[str, str], list[str]] = defaultdict(list)
    for image in binary.images:
        for kernel in image.kernels or ():
            names[kernel.symbol] = tidy(kernel.name)
            if kernel.params is None or kernel.takes_one_pointer:
                continue
            compared.add(kernel.symbol)
            if fault := _first_difference(types, kernel.params, binary.is_windows):
                targets_by_fault[kernel.symbol, fault].append(target_name(image))
            elif any(caller_types.kind_in_image(param.type) is None for param in kernel.params):
                result.caveats.append(_UNTYPED)

    result.judged["call"] += len(compared)
    if compared and binary.form is Form.DEVICE and any(map(_depends_on_host, types)):
        result.caveats.append(_HOST_ASSUMED)
    for symbol, name in names.items():
        if symbol not in compared:
            cause = f"no image records the parameters of {name}"
            result.problems.append(Problem(binary.path, None, cause, "unsupported"))
    for (symbol, fault), targets in targets_by_fault.items():
        message = f"{names[symbol]}, on {' '.join(in_order(targets))}: {fault} kabi inspect --emit c prints the block."
        result.findings.append(Finding("call-mismatch", "error", message, binary.path, symbol))


def _first_difference(types: Sequence[str], params: Sequence[Param], on_windows: bool) -> str | None:
    """The first fault of a call, in words. Later ones may only follow from it."""
    previous_end = 0
    for index, (spelling, param) in enumerate(zip(types, params, strict=False)):
        if fault := _argument_fault(spelling, param, previous_end, on_windows):
            return f"argument {index} ({spelling}) {fault}"
        previous_end = (param.offset or 0) + (param.size or 0)

    if len(types) == len(params):
        return None
    counts = f"the call has {counted(len(types), 'argument')}, but the kernel takes {len(params)}"
    if len(types) < len(params):
        return f"{counts}: argument {len(types)} is missing, and will be garbage."
    return f"{counts}: argument {len(params)} is surplus."


def _argument_fault(spelling: str, param: Param, previous_end: int, on_windows: bool) -> str | None:
    """What is wrong with the size, the kind or the offset of one argument."""
    passed = _passed_type(spelling, param, on_windows)
    if passed is None or param.size is None:
        return None
    taken = param.type or "a value"
    if passed.size != param.size:
        return (
            f"has {counted(passed.size, 'byte')}, but the kernel takes {taken} of {param.size}. "
            "It will read the wrong bytes, here and after."
        )
    if caller_types.conflict(passed.kind, caller_types.kind_in_image(param.type)):
        return f"has the right size, but the kernel takes {taken}, and will misread its bits."

    # bytes[N] gives a size and says nothing of alignment.
    if param.offset is None or spelling.lower().startswith("bytes"):
        return None
    offset = align_up(previous_end, passed.alignment)
    if offset != param.offset:
        return (
            f"is packed at offset {offset}, but the kernel reads it at {param.offset}. "
            "In a buffer that you pack yourself, it will arrive shifted."
        )
    return None


def _parsed(spelling: str, on_windows: bool) -> caller_types.Type | None:
    # A declaration may be pasted with its parameter's name.
    without_name = spelling.rpartition(" ")[0]
    return caller_types.parse(spelling, on_windows) or caller_types.parse(without_name, on_windows)


def _depends_on_host(spelling: str) -> bool:
    return _parsed(spelling, on_windows=True) != _parsed(spelling, on_windows=False)


def _passed_type(spelling: str, param: Param, on_windows: bool) -> caller_types.Type | None:
    """The type that the caller spells; None if it is the kernel's own struct, which needs no comparing."""
    passed = _parsed(spelling, on_windows)
    if passed is None and not _spells_type_of(spelling, param):
        raise KabiError(f"the size of {spelling!r} is unknown; write a struct as bytes[N], or as an array: double[3]")
    return passed


def _spells_type_of(spelling: str, param: Param) -> bool:
    """Whether the spelling is the parameter's recorded type, perhaps with a name after it."""
    recorded = (param.type or "").replace(" ", "")
    words = re.sub(r"\b(?:const|struct)\b", "", spelling).split()
    if recorded == "".join(words):
        return True
    return len(words) > 1 and recorded == "".join(words[:-1])
