"""Turns functions of a GPU library into IR for this processor. llvmlite cannot edit instructions, so it edits text."""

import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from llvmlite import binding

from kabi.formats.ir import is_bitcode
from kabi.isolate import Unrunnable

# The globals through which rehosted code sees its thread, and says what it could not do.
REGISTERS = "kabi.registers"
UNSUPPORTED = "kabi.unsupported"
# For each slot that has an x, a y and a z, the intrinsics that read it.
_AXIS_INTRINSICS = {
    "thread": ("llvm.amdgcn.workitem.id", "llvm.nvvm.read.ptx.sreg.tid"),
    "block": ("llvm.amdgcn.workgroup.id", "llvm.nvvm.read.ptx.sreg.ctaid"),
    "size": ("llvm.nvvm.read.ptx.sreg.ntid",),
    "count": ("llvm.nvvm.read.ptx.sreg.nctaid",),
}
_LONGEST_CAUSE = 200


def _intrinsics() -> dict[str, str]:
    """The slot that each intrinsic reads."""
    slots = {
        "llvm.amdgcn.dispatch.ptr": "packet",
        "llvm.amdgcn.implicitarg.ptr": "hidden",
        "llvm.amdgcn.wavefrontsize": "warp",
        "llvm.nvvm.read.ptx.sreg.warpsize": "warp",
    }
    for slot, intrinsics in _AXIS_INTRINSICS.items():
        for intrinsic, axis in product(intrinsics, "xyz"):
            slots[f"{intrinsic}.{axis}"] = f"{slot}.{axis}"
    return slots


_INTRINSICS = _intrinsics()
# The words of REGISTERS, in order.
SLOTS = tuple(dict.fromkeys(_INTRINSICS.values()))
_NAME = r'@("[^"]*"|[-\w$.]+)'
# A global, a declaration or a whole function.
_DEFINITION = re.compile(
    rf"^(?:{_NAME} = .*|declare [^@\n]*{_NAME}.*|define [^@\n]*{_NAME}.*(?:\n(?!\}}).*)*\n\}})", re.M
)
_EDITS = [
    (re.compile(pattern, re.M), replacement)
    for pattern, replacement in (
        # Debug records, hints, metadata and attribute groups go.
        (r"^\s*(?:#dbg_.*|(?:tail )?call void @llvm\.(?:assume|lifetime\.|dbg\.|experimental\.noalias).*)\n", ""),
        (r",? ![\w.]+ !(?:\d+|\{\})| #\d+\b", ""),
        # This processor has one address space, and the JIT no use for sections or linkage.
        (r',? addrspace\(\d+\)|,? comdat(?:\([^)]*\))?|,? section "[^"]*"| syncscope\("[^"]*"\)', ""),
        (r"\baddrspacecast\b", "bitcast"),
        (
            r" (?:hidden|protected|spir_func|ptx_device|dso_local|(?:local_)?unnamed_addr|externally_initialized)(?= )",
            "",
        ),
        (r"^(define|@\S+ =) (?:internal|private|weak|weak_odr|linkonce|linkonce_odr|available_externally) ", r"\1 "),
        # Every global becomes writable, and starts as zero where the GPU would leave it undefined.
        (r"^(@\S+ = (?:external )?)constant ", r"\1global "),
        (
            r"^(@\S+ = )(?:external|extern_weak) (?:global|constant) (.*?)(, align \d+)?$",
            r"\1global \2 zeroinitializer\3",
        ),
        (r"^(@\S+ = .*) (?:undef|poison)(, align \d+)?$", r"\1 zeroinitializer\2"),
        # A GPU's intrinsics become ordinary functions, which can be defined.
        (r"@llvm\.(amdgcn|nvvm)\.", r"@gpu.\1."),
    )
]


def rehost(work: tuple[str, Sequence[str]]) -> str:
    """The named functions of the library at a path, and all that they use, as IR for this processor."""
    path, functions = work
    data = Path(path).read_bytes()
    try:
        module = binding.parse_bitcode(data) if is_bitcode(memoryview(data)) else binding.parse_assembly(data.decode())
    except (RuntimeError, UnicodeDecodeError) as error:
        raise Unrunnable(f"llvmlite cannot read it: {_cause(error)}") from None
    source = str(module)
    definitions = {next(filter(None, match.groups())): match[0] for match in _DEFINITION.finditer(source)}
    types = re.findall(r"^%.* = type .*", source, re.M)
    text = "\n".join([*types, *_reachable(definitions, functions)]) + "\n"
    for pattern, replacement in _EDITS:
        text = pattern.sub(replacement, text)
    text = re.sub(rf"^declare ([^@\n]*){_NAME}(\(.*\)).*", _definition_for, text, flags=re.M)
    text += f"@{REGISTERS} = global [{len(SLOTS)} x i64] zeroinitializer\n@{UNSUPPORTED} = global ptr null\n"
    try:
        binding.parse_assembly(text).verify()
    except RuntimeError as error:
        raise Unrunnable(f"its code cannot be moved to this processor: {_cause(error)}") from None
    return text


def _cause(error: Exception) -> str:
    return " ".join(str(error).strip().splitlines()[:2])[:_LONGEST_CAUSE]


def _reachable(definitions: dict[str, str], roots: Sequence[str]) -> list[str]:
    kept: dict[str, str] = {}
    waiting = list(roots)
    while waiting:
        name = waiting.pop()
        if name in kept or name not in definitions:
            continue
        definition = definitions[name]
        # A failed assertion would print through the GPU's runtime, so its handler is emptied.
        if "assert_fail" in name and definition.startswith("define"):
            definition = definition.partition("\n")[0] + "\nret void\n}"
        kept[name] = definition
        waiting += re.findall(_NAME, definition)
    return list(kept.values())


def _definition_for(declaration: re.Match[str]) -> str:
    """Defines a declared function. One that reads a GPU's register reads memory, and any other reports itself."""
    attributes_and_result, name, parameters = declaration.groups()
    result = attributes_and_result.split()[-1]
    if name.startswith("llvm."):
        return declaration[0]
    original = name.replace("gpu.", "llvm.", 1).strip('"')
    attributes_and_result = attributes_and_result.replace("extern_weak", "")
    parameters = parameters.replace(" immarg", "")
    head = f"define {attributes_and_result}@{name}{parameters} {{\n"
    if original in _INTRINSICS:
        address = f"getelementptr (i64, ptr @{REGISTERS}, i64 {SLOTS.index(_INTRINSICS[original])})"
        return f"{head}%value = load {result}, ptr {address}\nret {result} %value\n}}"
    label = re.sub(r"[^\w.$]", "_", original)
    leaving = "ret void" if result == "void" else f"ret {result} zeroinitializer"
    return (
        f'@"name.{label}" = private constant [{len(label) + 1} x i8] c"{label}\\00"\n'
        f'{head}store ptr @"name.{label}", ptr @{UNSUPPORTED}\n{leaving}\n}}'
    )
