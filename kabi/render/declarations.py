"""A kernel's parameter block as C or ctypes source, with its padding spelled out."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kabi.abi.c.caller_types import kind_in_image
from kabi.images.names import bare_names
from kabi.model.binary import Inspection, Kernel, Param, in_order
from kabi.model.errors import Problem
from kabi.render.catalog import listings

_LONGEST_NAME, _LONGEST_COMMENT = 48, 200
# By kind and size: the C type, and the ctypes one. Anything else is an array of bytes.
_SCALARS: dict[tuple[str | None, int | None], tuple[str, str]] = {
    ("pointer", 8): ("void *", "c_void_p"),
    ("float", 4): ("float ", "c_float"),
    ("float", 8): ("double ", "c_double"),
    **{
        (kind, bits // 8): (f"{sign}int{bits}_t ", f"c_{sign}int{bits}")
        for kind, sign in (("signed", ""), ("integer", ""), ("unsigned", "u"))
        for bits in (8, 16, 32, 64)
    },
}


class _Field(NamedTuple):
    name: str
    offset: int
    size: int
    scalar: tuple[str, str] | None = None
    comment: str = ""


class _Block(NamedTuple):
    name: str
    comment: str
    fields: list[_Field]
    size: int


def _comment(text: str) -> str:
    """Nothing that could end a comment or a line, in either language."""
    return re.sub(r"[^\w ,.:<>()\[\]*&+$-]", "_", text[:_LONGEST_COMMENT], flags=re.ASCII)


def _fields(params: tuple[Param, ...]) -> list[_Field] | None:
    fields, end = [], 0
    for index, param in ((index, param) for index, param in enumerate(params) if param.size != 0):
        if param.offset is None or param.size is None or not end <= param.offset < 1 << 20 or param.size >> 20:
            return None
        if param.offset > end:
            fields.append(_Field(f"pad{index}", end, param.offset - end))
        scalar = _SCALARS.get((kind_in_image(param.type), param.size)) if param.offset % param.size == 0 else None
        comment = _comment(" ".join(filter(None, (param.type, param.name))))
        fields.append(_Field(f"arg{index}", param.offset, param.size, scalar, comment))
        end = param.offset + param.size
    return fields


def _identifier(kernel: Kernel, targets: list[str], taken: dict[str, int]) -> str:
    """The ending keeps it from being a keyword, or another block's size."""
    stem = re.sub(r"[^A-Za-z0-9]+", "_", "_".join([bare_names(kernel.name)[-1][:_LONGEST_NAME], *targets])).strip("_")
    stem = stem if stem[:1].isalpha() else f"kernel_{stem}".rstrip("_")
    name = stem
    while name in taken:
        taken[stem] += 1
        name = f"{stem}_{taken[stem]}"
    taken[name] = 1
    return f"{name}_params"


def _blocks(result: Inspection, problems: list[Problem]) -> Iterator[_Block]:
    taken: dict[str, int] = {}
    for file in result.files:
        for listing in (listing for listing in listings(file) if listing.variants):
            variants = [(v, _fields(v.kernel.params)) for v in listing.variants.values() if v.kernel.params is not None]
            usable = [(variant, fields) for variant, fields in variants if fields is not None]
            if not usable:
                problems.append(Problem(file.path, None, f"no image gives the offsets of {listing.name[:80]}"))
            for variant, fields in usable:
                targets = in_order(variant.copies)
                name = _identifier(variant.kernel, targets[:1] if len(usable) > 1 else [], taken)
                comment = _comment(f"{listing.name[:120]} on {' '.join(targets)}")
                yield _Block(name, comment, fields, variant.kernel.buffer_size or 0)


def _c(block: _Block) -> Iterator[str]:
    yield f"/* {block.comment} */"
    if block.fields:
        yield f"struct {block.name} {{"
        for name, _, size, scalar, comment in block.fields:
            declaration = f"{scalar[0]}{name}" if scalar else f"unsigned char {name}[{size}]"
            yield f"    {declaration};" + (f" /* {comment} */" if comment else "")
        yield "};"
    for name, offset, *_ in block.fields:
        yield f'static_assert(offsetof(struct {block.name}, {name}) == {offset}, "{name}");'
    yield f"enum {{ {block.name}_size = {block.size} }}; /* Pass this, not sizeof. */"


def _ctypes(block: _Block) -> Iterator[str]:
    yield from ("", f"# {block.comment}", f"class {block.name}(ctypes.Structure):")
    yield from (f"    SIZE = {block.size}  # Pass this, not sizeof.", "    _fields_ = [")
    for name, offset, size, scalar, comment in block.fields:
        type = f"ctypes.{scalar[1]}" if scalar else f"ctypes.c_ubyte * {size}"
        yield f'        ("{name}", {type}),  # at {offset}' + (f": {comment}" if comment else "")
    yield "    ]"


_LANGUAGES: dict[str, tuple[str, Callable[[_Block], Iterator[str]]]] = {
    "c": ("#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>", _c),
    "ctypes": ("import ctypes", _ctypes),
}


def declarations(result: Inspection, language: str, problems: list[Problem]) -> Iterator[str]:
    """A kernel whose offsets no image gives is added to `problems`."""
    heading, write = _LANGUAGES[language]
    yield heading
    for block in _blocks(result, problems):
        yield from ("", *write(block))
