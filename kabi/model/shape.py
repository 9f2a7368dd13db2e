"""The launch that a user asks about, and how people write its figures."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kabi.model.errors import KabiError
from kabi.model.wording import counted

Extents = tuple[int, int, int]
TypedExtents = int | str | Sequence[int]

_AXES = 3
_NUMBER = r"0x[\da-f]{1,16}|0|[1-9](?:_?\d){0,19}"
_SEPARATOR = r"\s*[,x\N{MULTIPLICATION SIGN}]\s*|\s+"
_EXTENTS = re.compile(rf"({_NUMBER})(?:(?:{_SEPARATOR})({_NUMBER}))?(?:(?:{_SEPARATOR})({_NUMBER}))?", re.ASCII)
_BRACKETED = re.compile(r"(?:dim3)?\s*\((.*)\)|\[(.*)\]")
_HEXADECIMAL = re.compile(r"0x[\da-f]{1,16}", re.ASCII)
_SIZE = re.compile(
    r"(?P<number>[1-9]\d{0,2}(?:[,_]\d{3}){1,4}|\d{1,15}(?:\.\d{1,10})?)\s*(?:(?P<unit>[km])(?:i?b)?|b|bytes?)?",
    re.ASCII,
)
# NVIDIA's and AMD's manuals write KB for 1,024 bytes.
_UNITS = {None: 1, "k": 1 << 10, "m": 1 << 20}


class Shape(NamedTuple):
    """A block in threads, a grid in blocks, and dynamic shared bytes. None is what the user left out."""

    block: Extents | None = None
    grid: Extents | None = None
    shared: int | None = None

    def __str__(self) -> str:
        parts = []
        if self.block:
            parts.append(f"block {spelled(self.block)}")
        if self.grid:
            parts.append(f"grid {spelled(self.grid)}")
        if self.shared is not None:
            parts.append(counted(self.shared, "dynamic shared byte"))
        return ", ".join(parts)


def spelled(extents: Extents) -> str:
    """The extents as 32x8, which the options take back."""
    return "x".join(map(str, extents)).removesuffix("x1").removesuffix("x1")


def shape_of(block: TypedExtents | None, grid: TypedExtents | None, shared: int | str | None) -> Shape | None:
    """The launch that the options describe, or None if none of them is given."""
    if block is None and grid is None and shared is None:
        return None
    return Shape(
        block=None if block is None else _extents(block, "--block"),
        grid=None if grid is None else _extents(grid, "--grid"),
        shared=None if shared is None else _size(shared),
    )


def _extents(value: TypedExtents, option: str) -> Extents:
    text = ",".join(map(str, value)) if isinstance(value, Sequence) and not isinstance(value, str) else str(value)
    plain = text.strip().lower()
    if bracketed := _BRACKETED.fullmatch(plain):
        plain = (bracketed[1] or bracketed[2] or "").strip()
    match = _EXTENTS.fullmatch(plain)
    if match is None:
        raise KabiError(f"{option} takes one to three whole numbers, such as 1024, 32x8 or 32,8,2, and not {text!r}")
    numbers = [int(number.replace("_", ""), 0) for number in match.groups() if number]
    if 0 in numbers:
        raise KabiError(f"{option} {text!r} has an extent of 0, and no GPU accepts an empty launch")
    x, y, z = numbers + [1] * (_AXES - len(numbers))
    return x, y, z


def _size(value: int | str) -> int:
    text = str(value).strip().lower()
    if _HEXADECIMAL.fullmatch(text):
        return int(text, 0)
    if match := _SIZE.fullmatch(text):
        size = float(match["number"].replace(",", "")) * _UNITS[match["unit"]]
        # Without a unit, 49.000 may mean thousands.
        if size.is_integer() and (match["unit"] or "." not in text):
            return int(size)
    raise KabiError(f"--shared takes a whole number of bytes, such as 49152, 48K or 0xc000, and not {str(value)!r}")
