"""A kernel's parameter block as C or ctypes source."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kabi.model.binary import Inspection
from kabi.model.errors import Problem
from kabi.render.blocks import Block, Field, blocks


def declarations(result: Inspection, language: str, problems: list[Problem]) -> Iterator[str]:
    """Yields the lines of a source file. A kernel that has no block is added to `problems`."""
    heading, declare = _LANGUAGES[language]
    yield heading
    for block in blocks(result, problems):
        yield ""
        yield from declare(block)


def _c_struct(block: Block) -> Iterator[str]:
    yield f"/* {block.comment} */"
    # C has no empty struct.
    if block.fields:
        yield f"struct {block.name} {{"
        yield from map(_c_field, block.fields)
        yield "};"
    for field in block.fields:
        yield f'static_assert(offsetof(struct {block.name}, {field.name}) == {field.offset}, "{field.name}");'
    yield f"enum {{ {block.name}_size = {block.size} }}; /* Pass this, not sizeof. */"


def _c_field(field: Field) -> str:
    declaration = f"{field.scalar.c}{field.name}" if field.scalar else f"unsigned char {field.name}[{field.size}]"
    comment = f" /* {field.comment} */" if field.comment else ""
    return f"    {declaration};{comment}"


def _ctypes_class(block: Block) -> Iterator[str]:
    yield ""
    yield f"# {block.comment}"
    yield f"class {block.name}(ctypes.Structure):"
    yield f"    SIZE = {block.size}  # Pass this, not sizeof."
    yield "    _fields_ = ["
    yield from map(_ctypes_field, block.fields)
    yield "    ]"


def _ctypes_field(field: Field) -> str:
    ctype = field.scalar.ctypes if field.scalar else f"c_ubyte * {field.size}"
    comment = f": {field.comment}" if field.comment else ""
    return f'        ("{field.name}", ctypes.{ctype}),  # at {field.offset}{comment}'


class _Language(NamedTuple):
    heading: str
    declare: Callable[[Block], Iterator[str]]


_LANGUAGES = {
    "c": _Language("#include <assert.h>\n#include <stddef.h>\n#include <stdint.h>", _c_struct),
    "ctypes": _Language("import ctypes", _ctypes_class),
}
