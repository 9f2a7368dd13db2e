"""What a caller passes, against a kernel's parameters."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kabi.abi.c import caller_types
from kabi.abi.c.alignment import align_up
from kabi.checks.request import Codes, Request
from kabi.formats.demangle import split_types
from kabi.images.names import tidy
from kabi.model.binary import Binary, Form, Param, in_order, sets_by_index, target_name
from kabi.model.errors import KabiError, Problem
from kabi.model.findings import Check, Finding
from kabi.model.terms import Severity
from kabi.model.wording import counted, numbered

CODES: Codes = {
    "call-mismatch": (
        "the types given to --call are not those that the kernel takes",
        "No driver compares them. An argument of another size or offset shifts what follows it, and one of another "
        "kind is misread: a Python float is 8 bytes, and an int4 after a pointer starts at 16.",
        "Pass the kernel's own types. kabi inspect --emit c or --emit ctypes prints a block with the padding.",
        "In SPIR-V and Intel's code, arguments are set by index, so no offset is compared. A call that lists the "
        "arguments which a SYCL compiler dropped is a warning: it is right only through the SYCL runtime.",
    ),
}
_UNTYPED = "where an image records no type, only an argument's size and offset were compared"
_UNTYPED_BY_INDEX = "where an image records no type, or only a struct, only an argument's size was compared"
_UNSIZED = "an argument whose size is not recorded, such as an image or a sampler, was only counted"
_PRINTS_BLOCK = "kabi inspect --emit c prints the block."
_SHOWS_INDICES = "kabi inspect shows each index and size."
_KIND_WORDS: dict[caller_types.Kind | None, str] = {
    "pointer": "a pointer",
    "float": "a floating-point number",
    "integer": "an integer",
    "signed": "an integer",
    "unsigned": "an integer",
}
_HOST_ASSUMED = (
    "a bare image does not say which host it is for, so --call took the sizes of 64-bit Linux; "
    "on Windows, a long has 4 bytes and a long double 8"
)


class _Convention(NamedTuple):
    """How a call reaches the kernels of one image."""

    on_windows: bool
    is_by_index: bool


class _Fault(NamedTuple):
    severity: Severity
    words: str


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
    targets_by_fault: dict[tuple[str, _Fault], list[str]] = defaultdict(list)
    listed_faults: dict[str, set[_Fault]] = defaultdict(set)
    for image in binary.images:
        convention = _Convention(binary.is_windows, sets_by_index(image))
        for kernel in image.kernels or ():
            names[kernel.symbol] = tidy(kernel.name)
            if kernel.params is None or kernel.takes_one_pointer:
                continue
            compared.add(kernel.symbol)
            if fault := _fault(types, kernel.params, kernel.dropped or (), convention):
                targets_by_fault[kernel.symbol, fault].append(target_name(image))
                if not image.is_generic_ir:
                    listed_faults[kernel.symbol].add(fault)
            else:
                result.caveats += _unseen(kernel.params, convention)

    result.judged["call"] += len(compared)
    if compared and binary.form is Form.DEVICE and any(map(_depends_on_host, types)):
        result.caveats.append(_HOST_ASSUMED)
    for symbol, name in names.items():
        if symbol not in compared:
            cause = f"no image records the parameters of {name}"
            result.problems.append(Problem(binary.path, None, cause, "unsupported"))
    for (symbol, fault), targets in targets_by_fault.items():
        # ocloc's SPIR-V is what its compiled code was made from, so this is their fault again, in other words.
        if symbol in listed_faults and fault not in listed_faults[symbol]:
            continue
        message = f"{names[symbol]}, on {' '.join(in_order(targets))}: {fault.words}"
        result.findings.append(Finding("call-mismatch", fault.severity, message, binary.path, symbol))


def _unseen(params: Sequence[Param], convention: _Convention) -> Iterator[str]:
    """The caveats on a call in which no fault was found."""
    if any(caller_types.kind_in_image(param.type) is None for param in params):
        yield _UNTYPED_BY_INDEX if convention.is_by_index else _UNTYPED
    if convention.is_by_index and any(param.size is None for param in params):
        yield _UNSIZED


def _fault(
    types: Sequence[str], params: Sequence[Param], dropped: Sequence[int], convention: _Convention
) -> _Fault | None:
    """What is wrong with a call, which may list the kernel's parameters or the arguments of its source."""
    arguments = list(enumerate(types))
    lists_the_source = bool(dropped) and len(types) == len(params) + len(dropped)
    if lists_the_source:
        arguments = [(index, spelling) for index, spelling in arguments if index not in dropped]
    advice = _SHOWS_INDICES if convention.is_by_index else _PRINTS_BLOCK
    if dropped:
        advice = f"The compiler dropped {numbered('argument', dropped)} of the source. {advice}"
    if difference := _first_difference(arguments, params, convention):
        return _Fault("error", f"{difference} {advice}")
    if lists_the_source:
        return _Fault(
            "warning",
            f"the call fits the source, but the compiler dropped {numbered('argument', dropped)}, so the kernel takes "
            f"{counted(len(params), 'argument')}. The SYCL runtime skips what was dropped; a caller that sets "
            "arguments itself must too, or the launch will fail.",
        )
    return None


def _first_difference(
    arguments: Sequence[tuple[int, str]], params: Sequence[Param], convention: _Convention
) -> str | None:
    """The first fault of a call, in words. Later ones may only follow from it.

    Each argument is its index in the call as it was typed, and its spelling.
    """
    previous_end = 0
    for (index, spelling), param in zip(arguments, params, strict=False):
        if fault := _argument_fault(spelling, param, previous_end, convention):
            return f"argument {index} ({spelling}) {fault}"
        previous_end = (param.offset or 0) + (param.size or 0)
    return _count_fault(len(arguments), len(params), convention)


def _count_fault(passed: int, taken: int, convention: _Convention) -> str | None:
    if passed == taken:
        return None
    counts = f"the call has {counted(passed, 'argument')}, but the kernel takes {taken}"
    if passed > taken:
        return f"{counts}: argument {taken} is surplus."
    outcome = "the launch will be refused or read garbage" if convention.is_by_index else "will be garbage"
    return f"{counts}: argument {passed} is missing, and {outcome}."


def _argument_fault(spelling: str, param: Param, previous_end: int, convention: _Convention) -> str | None:
    """What is wrong with the size, the kind or the offset of one argument."""
    passed = _passed_type(spelling, param, convention)
    if passed is None or param.size is None:
        return None
    kind = caller_types.kind_in_image(param.type)
    taken = param.type or "a value"
    if convention.is_by_index:
        # SPIR-V and the code that is compiled from it spell one type in two ways, and should share a finding.
        taken = _KIND_WORDS.get(kind, "a value")
    if passed.size != param.size:
        outcome = "It will read the wrong bytes, here and after."
        if convention.is_by_index:
            outcome = "It will be refused, or misread."
        return f"has {counted(passed.size, 'byte')}, but the kernel takes {taken} of {param.size}. {outcome}"
    if caller_types.conflict(passed.kind, kind):
        return f"has the right size, but the kernel takes {taken}, and will misread its bits."

    # bytes[N] gives a size and says nothing of alignment.
    if convention.is_by_index or param.offset is None or spelling.lower().startswith("bytes"):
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


def _passed_type(spelling: str, param: Param, convention: _Convention) -> caller_types.Type | None:
    """The type that the caller spells; None if it is the kernel's own struct, which needs no comparing."""
    passed = _parsed(spelling, convention.on_windows)
    vector = _opencl_vector(spelling) if convention.is_by_index else None
    # HIP's SPIR-V has CUDA's vectors, and NumPy's int8 and float16 are none, so the other reading may hold.
    if vector and (passed is None or vector.size == param.size):
        return vector
    if passed is None and not _spells_type_of(spelling, param):
        raise KabiError(f"the size of {spelling!r} is unknown; write a struct as bytes[N], or as an array: double[3]")
    return passed


def _opencl_vector(spelling: str) -> caller_types.Type | None:
    words = _unqualified_words(spelling)
    is_type_and_name = len(words) in (1, 2) and not re.search(r"[*&[]", spelling)
    return caller_types.opencl_vector(words[0]) if is_type_and_name else None


def _unqualified_words(spelling: str) -> list[str]:
    return re.sub(r"\b(?:const|struct)\b", "", spelling).split()


def _spells_type_of(spelling: str, param: Param) -> bool:
    """Whether the spelling is the parameter's recorded type, perhaps with a name after it."""
    recorded = "".join(_unqualified_words(param.type or ""))
    words = _unqualified_words(spelling)
    if recorded == "".join(words):
        return True
    return len(words) > 1 and recorded == "".join(words[:-1])
