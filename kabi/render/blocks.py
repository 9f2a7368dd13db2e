"""Each kernel's parameters as a struct that any language can declare: named fields, with the padding spelled out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kabi.abi.c.caller_types import kind_in_image
from kabi.images.names import bare_names, short_name
from kabi.model.binary import Inspection, Kernel, Param, in_order
from kabi.model.errors import Problem
from kabi.model.wording import counted
from kabi.render.catalog import Listing, Variant, listings

_LONGEST_NAME = 48
_LONGEST_COMMENT = 200
_LONGEST_NAME_IN_COMMENT = 120
_LONGEST_NAME_IN_PROBLEM = 80
# No sound kernel has an offset or a size as large as this.
_IMPLAUSIBLE_SIZE = 1 << 20
_UNSAFE_IN_COMMENT = re.compile(r"[^\w ,.:<>()\[\]*&+$-]", re.ASCII)
_UNSAFE_IN_NAME = re.compile(r"[^A-Za-z0-9]+")


class Scalar(NamedTuple):
    """A type, as C writes it in front of a name, and as ctypes calls it."""

    c: str
    ctypes: str


class Field(NamedTuple):
    """A parameter or padding. Without a `scalar`, it is an array of bytes."""

    name: str
    offset: int
    size: int
    scalar: Scalar | None = None
    comment: str = ""


class Block(NamedTuple):
    """One layout of one kernel. Its names and comments are safe to put in source code."""

    name: str
    comment: str
    fields: list[Field]
    size: int


def _scalars() -> dict[tuple[str | None, int | None], Scalar]:
    """Returns the type for each kind and size."""
    scalars: dict[tuple[str | None, int | None], Scalar] = {
        ("pointer", 8): Scalar("void *", "c_void_p"),
        ("float", 4): Scalar("float ", "c_float"),
        ("float", 8): Scalar("double ", "c_double"),
    }
    for kind, stem in {"signed": "int", "integer": "int", "unsigned": "uint"}.items():
        for bits in (8, 16, 32, 64):
            scalars[kind, bits // 8] = Scalar(f"{stem}{bits}_t ", f"c_{stem}{bits}")
    return scalars


_SCALARS = _scalars()


def blocks(result: Inspection, problems: list[Problem]) -> Iterator[Block]:
    """Yields a block for each layout. A kernel that has none is added to `problems`."""
    identifiers = _Identifiers()
    for file in result.files:
        by_index = []
        for listing in listings(file):
            layouts = list(_known_layouts(listing))
            if listing.variants and all(variant.is_by_index for variant in listing.variants.values()):
                by_index.append(listing)
            elif listing.variants and not layouts:
                message = f"no image gives the offsets of {listing.name[:_LONGEST_NAME_IN_PROBLEM]}"
                problems.append(Problem(file.path, None, message, "unsupported"))
            for variant, fields in layouts:
                targets = in_order(variant.copies)
                telling_target = targets[0] if len(layouts) > 1 else ""
                name = identifiers.new(variant.kernel, telling_target)
                comment = _comment(f"{listing.name[:_LONGEST_NAME_IN_COMMENT]} on {' '.join(targets)}")
                yield Block(name, comment, fields, variant.kernel.buffer_size or 0)
        if by_index:
            problems.append(Problem(file.path, None, _why_no_struct(by_index), "unsupported"))


def _why_no_struct(by_index: list[Listing]) -> str:
    """One line for all of a file's kernels, of which a SYCL library has thousands."""
    first, *others = by_index
    subject = short_name(first.name)
    if others:
        subject += f" and {counted(len(others), 'other kernel')}"
    return (
        f"there is no struct for {subject}: arguments are set by index, one at a time, as with clSetKernelArg or "
        "zeKernelSetArgumentValue, and never as one buffer; without --emit, inspect shows each index and size"
    )


def _known_layouts(listing: Listing) -> Iterator[tuple[Variant, list[Field]]]:
    for variant in listing.variants.values():
        fields = None if variant.is_by_index else _fields(variant.kernel)
        if fields is not None:
            yield variant, fields


def _fields(kernel: Kernel) -> list[Field] | None:
    """Returns the parameters and the padding between them, or None if a place is unknown or impossible."""
    if kernel.params is None:
        return None
    fields = []
    end = 0
    for index, param in enumerate(kernel.params):
        if param.size == 0:
            continue
        field = _field(param, index)
        if field is None or field.offset < end:
            return None
        if field.offset > end:
            fields.append(Field(f"pad{index}", end, field.offset - end))
        fields.append(field)
        end = field.offset + field.size
    return fields


def _field(param: Param, index: int) -> Field | None:
    if param.offset is None or param.offset >= _IMPLAUSIBLE_SIZE:
        return None
    if param.size is None or not 0 < param.size < _IMPLAUSIBLE_SIZE:
        return None
    # A compiler would move a scalar that is not aligned, so such a one stays bytes.
    is_aligned = param.offset % param.size == 0
    scalar = _SCALARS.get((kind_in_image(param.type), param.size)) if is_aligned else None
    declared = " ".join(word for word in (param.type, param.name) if word)
    return Field(f"arg{index}", param.offset, param.size, scalar, _comment(declared))


def _comment(text: str) -> str:
    """Replaces whatever could end a comment or a line, in either language."""
    return _UNSAFE_IN_COMMENT.sub("_", text[:_LONGEST_COMMENT])


class _Identifiers:
    """Gives each block a name of its own."""

    def __init__(self) -> None:
        # Each name that is taken, and the last number that was tried after it.
        self._last_number: dict[str, int] = {}

    def new(self, kernel: Kernel, target: str) -> str:
        bare_name = bare_names(kernel.name)[-1][:_LONGEST_NAME]
        stem = _UNSAFE_IN_NAME.sub("_", f"{bare_name}_{target}").strip("_")
        if not stem[:1].isalpha():
            stem = f"kernel_{stem}".rstrip("_")
        name = stem
        while name in self._last_number:
            self._last_number[stem] += 1
            name = f"{stem}_{self._last_number[stem]}"
        self._last_number[name] = 1
        # The ending keeps it from being a keyword, or the name of another block's size.
        return f"{name}_params"
