"""Marks on the bytes that a function is given, by which they are known again wherever it copies them.

A mark is a cell whose origin is more doubtful than any other, so the dataflow moves it but computes nothing from it.
"""

from typing import NamedTuple

from kabi.host.dataflow.cells import VARIABLE, Value

_SOURCE_SHIFT = 10
_BYTE = 0xFF


class Mark(NamedTuple):
    # Numbers the places in which arguments arrive, from 1.
    source: int
    byte: int


def marked(source: int, width: int) -> Value:
    # Bytes count from 1, since a sign extension fills in 0 under the same origin.
    return tuple(source << _SOURCE_SHIFT | VARIABLE | byte for byte in range(1, width + 1))


def mark_of(cell: int | None) -> Mark | None:
    if cell is None or not cell >> _SOURCE_SHIFT or not cell & _BYTE:
        return None
    return Mark(cell >> _SOURCE_SHIFT, (cell & _BYTE) - 1)
