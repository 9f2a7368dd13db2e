"""Lines and tables on a terminal or a pipe. All text passes through here, so none of it can act as markup."""

import os
import sys
import textwrap
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from kabi.model.wording import printable

_GAP = 2
_NARROWEST_COLUMN = 14
_PROSE_WIDTH = 96
_UNLIMITED = 1 << 20
_SEGMENTS_AT_ONCE = 4096


class Styled(NamedTuple):
    text: str
    style: str = ""


Cell = str | Styled


def bold(text: str) -> Styled:
    return Styled(text, "bold")


def dim(text: str) -> Styled:
    return Styled(text, "dim")


def bad(text: str) -> Styled:
    return Styled(text, "red")


def warn(text: str) -> Styled:
    return Styled(text, "yellow")


def good(text: str) -> Styled:
    return Styled(text, "green")


def _styled(cell: Cell) -> Styled:
    return Styled(printable(cell)) if isinstance(cell, str) else Styled(printable(cell.text), cell.style)


def _wrapped(text: str, width: int) -> list[str]:
    """A word that is longer than a line is usually a path, and is broken between its parts."""
    if len(text) <= width:
        return [text]
    lines = []
    for line in textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False):
        start = 0
        while len(line) - start > width:
            ends = (line.rfind(mark, start, start + width) + 1 for mark in "!/")
            end = next(filter(None, ends), start + width)
            lines.append(line[start:end])
            start = end
        lines.append(line[start:])
    return lines


def cell_len(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich import cells

    return cells.cell_len(text)


class Page:
    """rich's own tables take seconds for a library's worth of rows, so columns are laid out here."""

    def __init__(self, stderr: bool = False) -> None:
        self._stream, self._terminal = sys.stderr if stderr else sys.stdout, None
        if self._stream.isatty() or os.environ.get("FORCE_COLOR"):
            from kabi.render.terminal import Terminal

            self._terminal = Terminal(stderr)
        # A pipe gets whole lines, for grep.
        columns = os.environ.get("COLUMNS", "")
        self.width = self._terminal.width if self._terminal else int(columns) if columns.isdecimal() else _UNLIMITED
        self._segments: list[Styled] = []
        self._is_fresh = True

    def __enter__(self) -> "Page":
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()

    def _flush(self) -> None:
        segments, self._segments = self._segments, []
        if self._terminal:
            self._terminal.write(segments)
        else:
            self._stream.write("".join([text for text, _ in segments]))

    def _emit(self, cells: Iterable[Styled]) -> None:
        self._segments += [*cells, Styled("\n")]
        self._is_fresh = False
        if len(self._segments) > _SEGMENTS_AT_ONCE:
            self._flush()

    def gap(self) -> None:
        """An empty line, unless it would be the first or the second."""
        if not self._is_fresh:
            self._emit(())
            self._is_fresh = True

    def line(self, *parts: Cell, indent: int = 0) -> None:
        """Parts side by side. One that does not fit starts a new line, further in."""
        row, used = [Styled(" " * indent)], indent
        for text, style in (_styled(part) for part in parts):
            for piece in _wrapped(text, max(self.width - indent - _GAP, _NARROWEST_COLUMN)) if text else ():
                if len(row) > 1 and (used + 3 + cell_len(piece) > self.width or piece != text[: len(piece)]):
                    self._emit(row)
                    row, used = [Styled(" " * (indent + _GAP))], indent + _GAP
                space = "   " if len(row) > 1 else ""
                row += [Styled(space), Styled(piece, style)]
                used += len(space) + cell_len(piece)
        self._emit(row)

    def paragraph(self, cell: Cell, indent: int = 0) -> None:
        text, style = _styled(cell)
        for piece in _wrapped(text, max(min(self.width, _PROSE_WIDTH) - indent, _NARROWEST_COLUMN)):
            self._emit([Styled(" " * indent), Styled(piece, style)])

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[Cell]], right: Collection[int] = (), indent: int = 2
    ) -> None:
        """`right` names the columns of numbers. Columns that are too wide for the screen wrap."""
        body = [[_styled(cell) for cell in row] for row in rows]
        body[:0] = [[_styled(dim(title)) for title in header]] if header else []
        widths = [max(cell_len(cell.text) for cell in column) for column in zip(*body, strict=True)]
        room = self.width - indent - _GAP * (len(widths) - 1)
        while sum(widths) > room and max(widths) > _NARROWEST_COLUMN:
            widths[widths.index(max(widths))] -= 1
        for row in body:
            pieces = [_wrapped(cell.text, width) for cell, width in zip(row, widths, strict=True)]
            for texts in zip_longest(*pieces, fillvalue=""):
                self._emit(_aligned(texts, row, widths, right, indent))


def _aligned(
    texts: Sequence[str], row: Sequence[Styled], widths: Sequence[int], right: Collection[int], indent: int
) -> list[Styled]:
    cells, pending = [], indent
    for column, (text, cell, width) in enumerate(zip(texts, row, widths, strict=True)):
        slack = width - cell_len(text)
        before = slack if column in right else 0
        if text:
            cells += [Styled(" " * (pending + before)), Styled(text, cell.style)]
            pending = slack - before + _GAP
        else:
            pending += width + _GAP
    return cells
