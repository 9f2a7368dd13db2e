"""The parts of a PTX kernel's declaration: its parameters, and the directives on its block size."""

import re
from functools import lru_cache
from math import prod
from typing import NamedTuple

from kabi.abi.vendors import constant_bank
from kabi.formats.cursor import text
from kabi.images.kernels import KERNELS_CACHED
from kabi.model.binary import Param
from kabi.model.errors import Damaged, Unsupported

# Hexadecimal, binary, octal or decimal.
_DIGITS = r"0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,32}|0[0-7]{0,18}|[1-9]\d{0,17}"
_NUMBER = rf"({_DIGITS})U?"
_PARAM = re.compile(
    rf"""
    \s*\.param\s*
    (?:\.align\s+(?P<alignment>{_DIGITS})U?\s*)?
    \.(?:(?P<scalar>[a-z]+?(?P<bits>\d{{1,3}})(?P<pair>x2)?)|(?P<reference>\w+ref))\b\s*
    (?P<pointer>\.ptr\s*(?:\.(?!align)\w++\s*)?)?   # with its address space
    (?:\.align\s+{_NUMBER}\s*)?                     # of the pointee, which moves nothing
    [\w$%]+\s*                                      # the name
    (?P<dimensions>(?:\[\s*{_NUMBER}\s*\]\s*){{0,4}})
    """,
    re.VERBOSE,
)
_ANY_PARAM = re.compile(r"\s*+\.(?:param|reg)\b[\w\s.:$%<>()*+\[\]-]++")
_MAX_REGISTERS = re.compile(rf"\.maxnreg\s+{_NUMBER}")
_LONGEST_QUOTED = 80


class _Declared(NamedTuple):
    type: str
    size: int
    alignment: int


@lru_cache(maxsize=KERNELS_CACHED)
def params(declarations: bytes, sm: int) -> tuple[Param, ...]:
    """The parameters between a kernel's parentheses, at their offsets on an SM."""
    if not declarations.strip():
        return ()
    declared = [_declared(declaration) for declaration in text(declarations).split(",")]
    offsets = constant_bank.offsets([(each.size, each.alignment) for each in declared], sm)
    # A texture or surface reference takes no room, and so has no offset.
    return tuple(
        Param(offset if each.size else None, each.size, each.type, alignment=each.alignment)
        for offset, each in zip(offsets, declared, strict=True)
    )


def _declared(declaration: str) -> _Declared:
    match = _PARAM.fullmatch(declaration)
    if match is None:
        quoted = " ".join(declaration.split())[:_LONGEST_QUOTED]
        # A later PTX may declare a parameter in a new way, but hardly with other characters.
        error = Unsupported if _ANY_PARAM.fullmatch(declaration) else Damaged
        raise error(f"cannot read the parameter {quoted!r}")
    width = int(match["bits"] or 0) // 8
    if match["pair"]:
        width *= 2
    counts = [_number(digits) for digits in re.findall(_NUMBER, match["dimensions"])]
    element = "ptr" if match["pointer"] else match["reference"] or match["scalar"]
    type = element + "".join(f"[{count}]" for count in counts)
    alignment = max(width, _number(match["alignment"] or "1"))
    return _Declared(type, width * prod(counts), alignment)


def block_size(directives: str, name: str) -> tuple[int, int, int] | None:
    """The sizes that a directive such as `.maxntid 16, 4` gives. Those left out are 1."""
    match = re.search(rf"\.{name}\s+{_NUMBER}(?:\s*,\s*{_NUMBER})?(?:\s*,\s*{_NUMBER})?", directives)
    if match is None:
        return None
    x, y, z = map(_number, match.groups(default="1"))
    return x, y, z


def max_registers(directives: str) -> int | None:
    """The count that `.maxnreg` gives."""
    match = _MAX_REGISTERS.search(directives)
    return _number(match[1]) if match else None


def _number(digits: str) -> int:
    is_octal = digits.startswith("0") and digits.isdigit()
    return int(digits, 8) if is_octal else int(digits, 0)
