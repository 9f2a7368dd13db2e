"""A type, cut down to its size and what it leads to. DWARF and LLVM's metadata describe types alike."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Generic, Literal, NamedTuple, TypeVar

from kabi.formats.dwarf import codes

# Whatever a reader finds a type by.
Reference = TypeVar("Reference")
_Kind = Literal["pointer", "reference", "row", "unsigned", "other"]
_INDIRECT_KINDS: dict[int, _Kind] = {
    codes.TAG_POINTER_TYPE: "pointer",
    codes.TAG_REFERENCE_TYPE: "reference",
    codes.TAG_RVALUE_REFERENCE_TYPE: "reference",
}
_MAX_DEPTH = 32


class TypeRecord(NamedTuple, Generic[Reference]):
    """One type as it is stored. `counts` are the extents of an array."""

    tag: int
    size: int | None
    base: Reference | None
    counts: Sequence[int | None] = ()
    encoding: int | None = None


class Shape(NamedTuple):
    """A `row` is an array of one dimension. `inner` is its element, or what a pointer or a reference leads to."""

    kind: _Kind
    size: int | None
    inner: "Shape | None" = None
    # Whether it is a struct, or an array of them.
    has_members: bool = False


class Declared(NamedTuple):
    """A function's parameter."""

    name: str | None
    shape: Shape


_UNKNOWN = Shape("other", None)


def shape_of(
    reference: Reference | None, record_at: Callable[[Reference], TypeRecord[Reference] | None], depth: int = 0
) -> Shape:
    """The shape of a type, behind any typedefs and qualifiers."""
    record = None if reference is None or depth > _MAX_DEPTH else record_at(reference)
    if record is None:
        return _UNKNOWN
    base = shape_of(record.base, record_at, depth + 1)
    if record.tag in codes.ALIAS_TAGS:
        return base
    if record.tag in _INDIRECT_KINDS:
        return Shape(_INDIRECT_KINDS[record.tag], record.size, base)
    if record.tag == codes.TAG_ARRAY_TYPE:
        size = record.size or _array_size(record.counts, base.size)
        if len(record.counts) == 1:
            return Shape("row", size, base, base.has_members)
        return Shape("other", size, has_members=base.has_members)
    is_unsigned = record.tag == codes.TAG_BASE_TYPE and record.encoding == codes.ENCODING_UNSIGNED
    return Shape(
        "unsigned" if is_unsigned else "other", record.size or None, has_members=record.tag in codes.STRUCT_TAGS
    )


def _array_size(counts: Sequence[int | None], element_size: int | None) -> int | None:
    fixed = [count for count in counts if count and count > 0]
    if not element_size or not counts or len(fixed) < len(counts):
        return None
    return element_size * prod(fixed)
