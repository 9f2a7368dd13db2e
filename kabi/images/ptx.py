"""PTX text. It records sizes and alignments; the offsets are those of the module's own target."""

import re
from collections.abc import Iterator

from kabi.abi import constant_bank
from kabi.formats.cursor import text
from kabi.images.kernels import is_openmp, locate_dyn_ptr, new_kernel
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import KabiError, Problem

_COMMENT_OR_STRING = re.compile(rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"', re.S)
_ENTRY = re.compile(rb"\.entry\s+([\w$%]+)\s*(?:\(([^)]*)\))?((?:[^{;()]|(?<=\.pragma ) *;)*)([{;])")
_NUMBER = r"(0[xX][0-9a-fA-F]{1,16}|\d{1,18})U?"
_PARAM = re.compile(
    rf"\s*\.param\s*(?:\.align\s+{_NUMBER}\s*)?\.([a-z]+)(\d{{0,3}})(x2)?\s*"
    rf"(\.ptr\s*(?:\.(?!align)\w+\s*)?)?(?:\.align\s+{_NUMBER}\s*)?[\w$%]+\s*(?:\[\s*{_NUMBER}\s*\])?\s*"
)
_VARIABLE = re.compile(rb"\.[bus](8|16|32|64)\s+([\w$]+)\s*(?:\[(\d{1,9})\])?\s*[=;]")


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    source = _COMMENT_OR_STRING.sub(b" ", data)
    version = re.search(rb"\.version\s+(\d+\.\d+)", source)
    target = re.search(rb"\.target\s[\w\s,]*?(?:sm|compute)_((\d{1,4})[a-z]?)", source)
    if version is None or target is None:
        raise KabiError("the PTX has no .version, or no .target")
    image.arch, image.isa_version = f"sm_{text(target[1])}", text(version[1])
    if source.count(b"{") != source.count(b"}"):
        raise KabiError("truncated or damaged: the PTX's braces do not pair up")
    kernels = list(_kernels(source, int(target[2])))
    if any(map(is_openmp, kernels)):
        sizes = {text(name): int(bits) // 8 * int(count or 1) for bits, name, count in _VARIABLE.findall(source)}
        for kernel in filter(is_openmp, kernels):
            locate_dyn_ptr(kernel, sizes.get)
    image.kernels = kernels


def _kernels(source: bytes, sm: int) -> Iterator[Kernel]:
    for keyword in re.finditer(rb"\.entry\s", source):
        entry = _ENTRY.match(source, keyword.start())
        if entry is None:
            raise KabiError("truncated or damaged: a kernel's declaration does not end")
        if entry[4] == b"{":
            yield new_kernel(text(entry[1]), _params(text(entry[2] or b""), sm))


def _params(declarations: str, sm: int) -> tuple[Param, ...]:
    shapes, types = [], []
    for declaration in declarations.split(",") if declarations.strip() else ():
        match = _PARAM.fullmatch(declaration)
        if match is None:
            raise KabiError(f"cannot read the parameter {' '.join(declaration.split())[:80]!r}")
        alignment, letters, bits, pair, pointer, _, count = match.groups()
        width = int(bits or 0) // 8 * (2 if pair else 1)
        shapes.append((width * _number(count or "1"), max(width, _number(alignment or "1"))))
        types.append("ptr" if pointer else f"{letters}{bits}{pair or ''}" + (f"[{_number(count)}]" if count else ""))
    offsets = constant_bank.offsets(shapes, sm)
    return tuple(Param(offset, size, type) for offset, (size, _), type in zip(offsets, shapes, types, strict=True))


def _number(digits: str) -> int:
    return int(digits, 16 if digits[1:2] in ("x", "X") else 10)
