"""PTX text. It records sizes and alignments; the offsets are those of the module's own target."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import prod

from kabi.abi.vendors import constant_bank
from kabi.formats.cursor import text
from kabi.images.kernels import KERNELS_CACHED, is_openmp, new_kernel, with_dyn_ptr
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import KabiError, Problem

_IGNORED = rb'//[^\n]*+|/\*.*?(?:\*/|\Z)|"[^"\n]*+"'
_COMMENT_OR_STRING = re.compile(_IGNORED, re.S)
_OPENING = re.compile(rb'/[/*]|"')
_GAP = rb"(?:\s++|%s)*+" % _IGNORED
_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?%s\.version\s+(\d{1,4}\.\d{1,4})%s\.target\s[\w\s,]*?_((\d{1,4})[a-z]?)\b" % (_GAP, _GAP), re.S
)
# Up to the body, or to the semicolon of a declaration. A .pragma between the two has a semicolon of its own.
_DECLARATION = re.compile(rb'\.entry\b((?:[^{;/"]++|"[^"\n]*+"\s*+;?|%s)*+)([{;])' % _IGNORED, re.S)
_PARTS = re.compile(rb"\s*+([\w$%]++)\s*+(?:\(([^)]*+)\))?([^()]*+)")
_NUMBER = r"(0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,32}|0[0-7]{0,18}|[1-9]\d{0,17})U?"
_PARAM = re.compile(
    rf"\s*\.param\s*(?:\.align\s+{_NUMBER}\s*)?\.(?:([a-z]+?)(\d{{1,3}})(x2)?|(\w+ref))\b\s*"
    rf"(\.ptr\s*(?:\.(?!align)\w++\s*)?)?(?:\.align\s+{_NUMBER}\s*)?[\w$%]+\s*((?:\[\s*{_NUMBER}\s*\]\s*){{0,4}})"
)
_VARIABLE = re.compile(rb"\.[bus](8|16|32|64)\s+([\w$]+)\s*+(?:\[(\d{1,9})\])?\s*[=;]")
_TOOLKIT = re.compile(rb"Cuda compilation tools, release (\d{1,4}\.\d{1,4})")


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    whole = data.obj
    source = whole if isinstance(whole, bytes) and len(whole) == len(data) else bytes(data)
    header = _HEADER.match(source)
    if header is None:
        raise KabiError("the PTX does not start with .version and .target")
    toolkit = _TOOLKIT.search(source, 0, header.end())
    image.arch, image.isa_version = image.arch or f"sm_{text(header[2])}", text(header[1])
    image.toolkit = text(toolkit[1]) if toolkit else None
    starts = list(_outside_comments(source, b".entry"))
    spans = pairwise([*starts, len(source)])
    kernels = [kernel for start, end in spans if (kernel := _kernel(source, start, end, int(header[3])))]
    _check_ending(source[starts[-1] if starts else 0 :])
    if any(map(is_openmp, kernels)):
        sizes = {text(name): int(bits) // 8 * int(count or 1) for bits, name, count in _VARIABLE.findall(source)}
        kernels = [with_dyn_ptr(kernel, sizes.get) if is_openmp(kernel) else kernel for kernel in kernels]
    image.kernels = kernels


def _outside_comments(source: bytes, word: bytes) -> Iterator[int]:
    """Modules reach hundreds of megabytes, so only the lines with the word or with a `/*` are looked at."""
    position, found, block = 0, source.find(word), _block_comment(source, 0)
    while found >= 0:
        suspect = block if 0 <= block < found else found
        position = _past(source, max(position, source.rfind(b"\n", position, suspect)), suspect)
        if position == found + 1 and not source[found + len(word) : found + len(word) + 1].isalnum():
            yield found
        found = source.find(word, position) if found < position else found
        block = _block_comment(source, position) if 0 <= block < position else block


def _past(source: bytes, start: int, offset: int) -> int:
    """The end of the comment or string that covers the offset, or else the next offset. Code begins at `start`."""
    while start <= offset and (opening := _OPENING.search(source, start, offset + 2)) and opening.start() <= offset:
        ignored = _COMMENT_OR_STRING.match(source, opening.start())
        start = ignored.end() if ignored else opening.end()
    return max(start, offset + 1)


def _block_comment(source: bytes, start: int) -> int:
    """PTX has next to no asterisks, and one byte is found many times faster than two."""
    star = source.find(b"*", start + 1)
    while star > 0 and source[star - 1] != ord("/"):
        star = source.find(b"*", star + 1)
    return max(star - 1, -1)


def _without_comments(code: bytes) -> bytes:
    return _COMMENT_OR_STRING.sub(b" ", code) if b"/" in code or b'"' in code else code


def _check_ending(tail: bytes) -> None:
    def is_open(code: bytes) -> bool:
        return code.count(b"{") > code.count(b"}")

    if is_open(tail) and is_open(_without_comments(tail)):
        raise KabiError("truncated: the PTX ends inside a function")


def _kernel(source: bytes, start: int, end: int, sm: int) -> Kernel | None:
    declaration = _DECLARATION.match(source, start, end)
    parts = declaration and _PARTS.fullmatch(_without_comments(declaration[1]))
    if not declaration or not parts:
        line = source.count(b"\n", 0, start) + 1
        raise KabiError("truncated or damaged: a kernel's declaration cannot be read", f"line {line}")
    if declaration[2] == b";":
        return None
    # Without the kernel's name, which each parameter's name repeats, many kernels have the same list.
    params = _params((parts[2] or b"").replace(parts[1] + b"_param_", b"p"), sm)
    most, required = (_block(text(parts[3]), directive) for directive in ("maxntid", "reqntid"))
    return new_kernel(text(parts[1]), params, max_threads=most and prod(most), required_threads=required)


@lru_cache(maxsize=KERNELS_CACHED)
def _block(directives: str, name: str) -> tuple[int, int, int] | None:
    match = re.search(rf"\.{name}\s+{_NUMBER}(?:\s*,\s*{_NUMBER})?(?:\s*,\s*{_NUMBER})?", directives)
    return (_number(match[1]), _number(match[2] or "1"), _number(match[3] or "1")) if match else None


@lru_cache(maxsize=KERNELS_CACHED)
def _params(declarations: bytes, sm: int) -> tuple[Param, ...]:
    shapes, types = [], []
    for declaration in text(declarations).split(",") if declarations.strip() else ():
        match = _PARAM.fullmatch(declaration)
        if match is None:
            raise KabiError(f"cannot read the parameter {' '.join(declaration.split())[:80]!r}")
        alignment, letters, bits, pair, reference, pointer, _, dimensions, _ = match.groups()
        width, counts = int(bits or 0) // 8 * (2 if pair else 1), re.findall(_NUMBER, dimensions)
        shapes.append((width * prod(map(_number, counts)), max(width, _number(alignment or "1"))))
        scalar = "ptr" if pointer else reference or f"{letters}{bits}{pair or ''}"
        types.append(scalar + "".join(f"[{_number(count)}]" for count in counts))
    rows = zip(constant_bank.offsets(shapes, sm), shapes, types, strict=True)
    return tuple(Param(at if size else None, size, type, None, alignment) for at, (size, alignment), type in rows)


def _number(digits: str) -> int:
    return int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
