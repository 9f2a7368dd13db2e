"""Turns functions of a GPU library into IR for this processor. llvmlite cannot edit instructions, so it edits text."""

import re
from collections.abc import Sequence
from pathlib import Path

from llvmlite import binding

from kabi.formats.ir import is_bitcode
from kabi.isolate import Unrunnable

# The globals through which rehosted code sees its thread, and says what it could not do.
REGISTERS, UNSUPPORTED = "kabi.registers", "kabi.unsupported"
SLOTS = (
    "packet",
    "hidden",
    "warp",
    *(f"{name}.{axis}" for name in ("thread", "block", "size", "count") for axis in "xyz"),
)
_INTRINSICS = {
    "llvm.amdgcn.dispatch.ptr": "packet",
    "llvm.amdgcn.implicitarg.ptr": "hidden",
    "llvm.amdgcn.wavefrontsize": "warp",
    "llvm.nvvm.read.ptx.sreg.warpsize": "warp",
    **{
        f"llvm.amdgcn.work{name}.id.{a}": f"{slot}.{a}"
        for name, slot in (("item", "thread"), ("group", "block"))
        for a in "xyz"
    },
    **{
        f"llvm.nvvm.read.ptx.sreg.{name}.{axis}": f"{slot}.{axis}"
        for name, slot in (("tid", "thread"), ("ctaid", "block"), ("ntid", "size"), ("nctaid", "count"))
        for axis in "xyz"
    },
}
_NAME = r'@("[^"]*"|[-\w$.]+)'
_DEFINITION = re.compile(
    rf"^(?:{_NAME} = .*|declare [^@\n]*{_NAME}.*|define [^@\n]*{_NAME}.*(?:\n(?!\}}).*)*\n\}})", re.M
)
_EDITS = [
    (re.compile(pattern, re.M), replacement)
    for pattern, replacement in (
        (r"^\s*(?:#dbg_.*|(?:tail )?call void @llvm\.(?:assume|lifetime\.|dbg\.|experimental\.noalias).*)\n", ""),
        (r",? ![\w.]+ !(?:\d+|\{\})| #\d+\b", ""),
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
        (r"@llvm\.(amdgcn|nvvm)\.", r"@gpu.\1."),
    )
]


def rehost(work: tuple[str, Sequence[str]]) -> str:
    path, functions = work
    data = Path(path).read_bytes()
    try:
        module = binding.parse_bitcode(data) if is_bitcode(memoryview(data)) else binding.parse_assembly(data.decode())
    except (RuntimeError, UnicodeDecodeError) as error:
        raise Unrunnable(f"llvmlite cannot read it: {_cause(error)}") from None
    source = str(module)
    definitions = {next(filter(None, match.groups())): match[0] for match in _DEFINITION.finditer(source)}
    text = "\n".join([*re.findall(r"^%.* = type .*", source, re.M), *_reachable(definitions, functions)]) + "\n"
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
    return " ".join(str(error).strip().splitlines()[:2])[:200]


def _reachable(definitions: dict[str, str], roots: Sequence[str]) -> list[str]:
    kept: dict[str, str] = {}
    waiting = list(roots)
    while waiting:
        name = waiting.pop()
        if name not in kept and name in definitions:
            # A failed assertion would print through the GPU's runtime.
            is_handler = "assert_fail" in name and definitions[name].startswith("define")
            kept[name] = definitions[name].partition("\n")[0] + "\nret void\n}" if is_handler else definitions[name]
            waiting += re.findall(_NAME, kept[name])
    return list(kept.values())


def _definition_for(declaration: re.Match[str]) -> str:
    """A GPU's registers become words of memory. Anything else that the library leaves undefined reports itself."""
    result, name, parameters = declaration[1].split()[-1], declaration[2], declaration[3]
    if name.startswith("llvm."):
        return declaration[0]
    original = name.replace("gpu.", "llvm.", 1).strip('"')
    head = f"define {declaration[1].replace('extern_weak', '')}@{name}{parameters.replace(' immarg', '')} {{\n"
    if original in _INTRINSICS:
        address = f"getelementptr (i64, ptr @{REGISTERS}, i64 {SLOTS.index(_INTRINSICS[original])})"
        return f"{head}%value = load {result}, ptr {address}\nret {result} %value\n}}"
    label = re.sub(r"[^\w.$]", "_", original)
    leaving = "ret void" if result == "void" else f"ret {result} zeroinitializer"
    return (
        f'@"name.{label}" = private constant [{len(label) + 1} x i8] c"{label}\\00"\n'
        f'{head}store ptr @"name.{label}", ptr @{UNSUPPORTED}\n{leaving}\n}}'
    )
