"""The table that says which attributes each kind of entry has, and so how to step over it."""

from typing import NamedTuple

from kabi.formats.dwarf.forms import FORM_IMPLICIT_CONST, Encoding, Form, form_of, leb128
from kabi.model.errors import PastLimit

# Attributes that take no bytes could otherwise make a small file cost any time.
_MOST_ATTRIBUTES = 256


class Attribute(NamedTuple):
    form: Form
    # The widths of the values before it, with neighbours of fixed width added up.
    after: tuple[int, ...]
    # The value, where the table holds it for every entry.
    constant: int | None


class Abbreviation(NamedTuple):
    tag: int
    has_children: bool
    # The size of all its values, if that is the same in every entry.
    size: int | None
    widths: tuple[int, ...]
    attributes: dict[int, Attribute]


def read_table(data: bytes, offset: int, encoding: Encoding) -> dict[int, Abbreviation]:
    """The abbreviations of one unit, by their codes."""
    table = {}
    while offset != len(data):
        code, offset = leb128(data, offset)
        if not code:
            break
        table[code], offset = _read_one(data, offset, encoding)
    return table


def _read_one(data: bytes, offset: int, encoding: Encoding) -> tuple[Abbreviation, int]:
    tag, offset = leb128(data, offset)
    has_children, offset = leb128(data, offset)
    attributes: dict[int, Attribute] = {}
    widths: tuple[int, ...] = ()
    for _ in range(_MOST_ATTRIBUTES):
        name, offset = leb128(data, offset)
        code, offset = leb128(data, offset)
        if not name and not code:
            size = sum(widths) if min(widths, default=0) >= 0 else None
            return Abbreviation(tag, bool(has_children), size, widths, attributes), offset
        constant = None
        if code == FORM_IMPLICIT_CONST:
            constant, offset = leb128(data, offset, signed=True)
        form = form_of(code, encoding)
        attributes[name] = Attribute(form, widths, constant)
        widths = _followed_by(widths, form.width)
    raise PastLimit(f"an entry has {_MOST_ATTRIBUTES} attributes or more, which is kabi's limit")


def _followed_by(widths: tuple[int, ...], width: int) -> tuple[int, ...]:
    if widths and widths[-1] >= 0 and width >= 0:
        return (*widths[:-1], widths[-1] + width)
    return (*widths, width)
