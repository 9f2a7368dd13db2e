"""PTX text. It records sizes and alignments; the offsets are those of the module's own target."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple

from kabi.formats.cursor import text
from kabi.images import ptx_declarations
from kabi.images.kernels import KERNELS_CACHED, is_openmp, new_kernel, with_dyn_ptr
from kabi.images.ptx_comments import COMMENT_OR_STRING, ENTRY, find_in_code, without_comments
from kabi.model.binary import Image, Kernel
from kabi.model.errors import Damaged, Problem

_GAP = rb"(?:\s++|%s)*+" % COMMENT_OR_STRING
_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?%s" % _GAP
    + rb"\.version\s+(?P<version>\d{1,4}\.\d{1,4})%s" % _GAP
    + rb"\.target\s[\w\s,]*?_(?P<target>(?P<sm>\d{1,4})[a-z]?)\b",
    re.S,
)
# Up to the body, or to the semicolon of a declaration. A .pragma between the two has a semicolon of its own.
_ENTRY = re.compile(rb'\.entry\b(?P<head>(?:[^{;/"]++|"[^"\n]*+"\s*+;?|%s)*+)(?P<end>[{;])' % COMMENT_OR_STRING, re.S)
_HEAD = re.compile(rb"\s*+(?P<name>[\w$%]++)\s*+(?:\((?P<params>[^)]*+)\))?(?P<directives>[^()]*+)")
_VARIABLE = re.compile(rb"\.[busf](?P<bits>8|16|32|64)\s+(?P<name>[\w$]+)\s*+(?:\[(?P<count>\d{1,9})\])?\s*[=;]")
_TOOLKIT = re.compile(rb"Cuda compilation tools, release (\d{1,4}\.\d{1,4})")
# Only the assembler decides them.
_UNKNOWN = frozenset({"resources"})


class _Entry(NamedTuple):
    """A kernel's declaration after the keyword, without comments."""

    head: bytes
    has_body: bool


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    source = as_bytes(data)
    header = _HEADER.match(source)
    if header is None:
        raise Damaged("the PTX does not start with .version and .target")
    toolkit = _TOOLKIT.search(source, 0, header.end())
    image.arch = image.arch or f"sm_{text(header['target'])}"
    image.isa_version = text(header["version"])
    image.toolkit = text(toolkit[1]) if toolkit else None
    kernels = _kernels(source, int(header["sm"]))
    if any(map(is_openmp, kernels)):
        sizes = variable_sizes(source)
        kernels = [with_dyn_ptr(kernel, sizes.get) if is_openmp(kernel) else kernel for kernel in kernels]
    image.kernels = kernels


def as_bytes(data: memoryview) -> bytes:
    """The view's bytes, without a copy if it shows a whole `bytes` object, as it does after decompression."""
    whole = data.obj
    if isinstance(whole, bytes) and len(whole) == len(data):
        return whole
    return bytes(data)


def _kernels(source: bytes, sm: int) -> list[Kernel]:
    starts = list(find_in_code(source, ENTRY))
    kernels = []
    for start, end in pairwise([*starts, len(source)]):
        if kernel := _kernel(source, start, end, sm):
            kernels.append(kernel)
    tail = source[starts[-1] :] if starts else source
    # Comments are removed only when the cheap count already looks wrong.
    if _has_open_brace(tail) and _has_open_brace(without_comments(tail)):
        raise Damaged("truncated: the PTX ends inside a function")
    return kernels


def _has_open_brace(code: bytes) -> bool:
    return code.count(b"{") > code.count(b"}")


def _kernel(source: bytes, start: int, end: int, sm: int) -> Kernel | None:
    """The kernel whose `.entry` is at `start`. None if it is only declared there."""
    entry = _entry(source, start, end)
    head = _HEAD.fullmatch(entry.head) if entry else None
    if entry is None or head is None:
        line = source.count(b"\n", 0, start) + 1
        raise Damaged("truncated or damaged: a kernel's declaration cannot be read", f"line {line}")
    if not entry.has_body:
        return None
    name, declarations, directives = head.groups(default=b"")
    # Without the kernel's name, which each parameter's name repeats, many kernels share one cached list.
    params = ptx_declarations.params(declarations.replace(name + b"_param_", b"p"), sm)
    return new_kernel(text(name), params, unknown=_UNKNOWN, **_limits(text(directives)))


# Thousands of kernels have a few dozen different directives.
@lru_cache(maxsize=KERNELS_CACHED)
def _limits(directives: str) -> Mapping[str, Any]:
    """The fields of `Kernel` that a kernel's directives give."""
    largest_block = ptx_declarations.block_size(directives, "maxntid")
    return {
        "max_threads": prod(largest_block) if largest_block else None,
        "required_threads": ptx_declarations.block_size(directives, "reqntid"),
        "cluster": ptx_declarations.block_size(directives, "reqnctapercluster"),
        "max_registers": ptx_declarations.max_registers(directives),
    }


def _entry(source: bytes, start: int, end: int) -> _Entry | None:
    """What follows the `.entry` at `start`, or None if it has no end."""
    body = source.find(b"{", start, end)
    head = source[start + len(ENTRY) : body] if body >= 0 else b""
    # A head has kilobytes, and nearly none needs the pattern, which tests each byte in turn.
    if head and b";" not in head and b"/" not in head and b'"' not in head:
        return _Entry(head, has_body=True)
    match = _ENTRY.match(source, start, end)
    return _Entry(without_comments(match["head"]), has_body=match["end"] == b"{") if match else None


def variable_sizes(source: bytes) -> dict[str, int]:
    """The size of each variable that the source declares, by its name."""
    sizes = {}
    for variable in _VARIABLE.finditer(source):
        width = int(variable["bits"]) // 8
        sizes[text(variable["name"])] = width * int(variable["count"] or 1)
    return sizes
