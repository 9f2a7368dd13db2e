"""Finds the note of a kernel by its region id, and that of a string by its address. The caller holds the mutex."""

from kabi.jit.tracer import layout
from kabi.jit.tracer.native import libc
from kabi.jit.tracer.native.process import note_text, state
from kabi.jit.words import Record, size_of, static

_CELLS = 1 << 19
_MOST_PROBES = 1024
# 2^64 divided by the golden ratio, which spreads neighbouring addresses over the table.
_SPREAD = 0x9E37_79B9_7F4A_7C15


class _Cell(Record):
    key: int
    note: int


class _Table(Record):
    cells: int


_CELL_SIZE = size_of(_Cell)
_table = static("names", _Table)


def _cell(key: int) -> _Cell:
    """The key's own cell, or the empty one that it would take. Null if the table is full."""
    if not _table.cells:
        _table.cells = libc.calloc(_CELLS, _CELL_SIZE)
    if _table.cells and key:
        for step in range(_MOST_PROBES):
            cell = _Cell(_table.cells + _CELL_SIZE * (((key * _SPREAD >> 40) + step) % _CELLS))
            if cell.key == key or not cell.key:
                return cell
    return _Cell(0)


def _noted(key: int, kind: int, text: int) -> int:
    cell = _cell(key)
    if not cell:
        return 0
    # Another library may have been loaded where the string was.
    if not cell.note or libc.strcmp(state.shared + cell.note + layout.NOTE_SIZE, text):
        cell.key = key
        cell.note = note_text(kind, text)
    return cell.note


def text_note(text: int) -> int:
    return _noted(text, layout.TEXT, text)


def add_kernel(region: int, name: int) -> None:
    # The sign sets region ids apart from strings.
    _noted(-region, layout.KERNEL, name)


def kernel_note(region: int) -> int:
    cell = _cell(-region)
    return cell.note if cell else 0
