"""Checked reads of a record's fields, and of the tables that they point into."""

from collections.abc import Sequence
from typing import TypeVar

from kabi.formats.cursor import text
from kabi.model.errors import Damaged

_Item = TypeVar("_Item")
_TOO_SHORT = "damaged bitcode: a record is too short"


class Fields:
    """The fields of one record, consumed from the left."""

    def __init__(self, fields: list[int]) -> None:
        # Reversed, since a list gives up its last item cheaply.
        self._unread = fields[::-1]

    def __len__(self) -> int:
        return len(self._unread)

    def rest(self) -> list[int]:
        """The fields that have not been read."""
        return self._unread[::-1]

    def number(self) -> int:
        """The next field."""
        if not self._unread:
            raise Damaged(_TOO_SHORT)
        return self._unread.pop()


def leading(fields: list[int], count: int) -> list[int]:
    """The first `count` fields, which the record must have."""
    if len(fields) < count:
        raise Damaged(_TOO_SHORT)
    return fields[:count]


def first(fields: list[int]) -> int:
    """The first field, which the record must have."""
    return leading(fields, 1)[0]


def entry(table: Sequence[_Item], index: int, what: str) -> _Item:
    """The entry that a record refers to. `what` names it if it is not there."""
    if not 0 <= index < len(table):
        raise Damaged(f"damaged bitcode: {what} {index} is used but not defined")
    return table[index]


def as_bytes(fields: list[int]) -> bytes:
    """The bytes in fields that hold one each."""
    try:
        return bytes(fields)
    except ValueError:
        raise Damaged("damaged bitcode: a character has more than 8 bits") from None


def characters(fields: list[int]) -> str:
    """The text in fields that hold one byte each."""
    return text(as_bytes(fields))
