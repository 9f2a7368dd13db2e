"""Lines and tables on a terminal or a pipe. All text passes through here, so none of it can act as markup."""

import os
import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from kabi.model.wording import printable

if TYPE_CHECKING:
    from kabi.render.terminal import Terminal

COLUMN_GAP = 2
_PART_GAP = 3
_HANGING_INDENT = 2
_NARROWEST_COLUMN = 14
_PROSE_WIDTH = 96
_UNLIMITED = 1 << 20
_SEGMENTS_AT_ONCE = 4096


class Styled(NamedTuple):
    """A text, and its style as rich names it."""

    text: str
    style: str = ""


Cell = str | Styled
_NEWLINE = Styled("\n")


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


class Page:
    """Writes lines, paragraphs and tables that fit the screen.

    rich's own tables take seconds for a library's worth of rows, so columns are laid out here.
    """

    def __init__(self, stderr: bool = False) -> None:
        self._stream = sys.stderr if stderr else sys.stdout
        self._terminal: Terminal | None = None
        if self._stream.isatty() or os.environ.get("FORCE_COLOR"):
            from kabi.render import terminal

            self._terminal = terminal.Terminal(stderr=stderr)
        self.width = self._terminal.width if self._terminal else _pipe_width()
        self._segments: list[Styled] = []
        self._needs_gap = False

    def __enter__(self) -> "Page":
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()

    def gap(self) -> None:
        """Writes an empty line, except at the top or after another."""
        if self._needs_gap:
            self._emit(())
            self._needs_gap = False

    def line(self, *parts: Cell, indent: int = 0) -> None:
        """Writes the parts side by side. One that does not fit starts a new line, further in."""
        room = max(self.width - indent - _HANGING_INDENT, _NARROWEST_COLUMN)
        row: list[Styled] = []
        margin = indent
        used = indent
        for text, style in map(_styled, parts):
            if not text:
                continue
            for piece in _wrapped(text, room):
                length = cell_len(piece)
                fits = used + _PART_GAP + length <= self.width
                starts_part = text.startswith(piece)
                if row and not (fits and starts_part):
                    self._emit([_spaces(margin), *row])
                    row = []
                    margin = indent + _HANGING_INDENT
                    used = margin
                if row:
                    row.append(_spaces(_PART_GAP))
                    used += _PART_GAP
                row.append(Styled(piece, style))
                used += length
        self._emit([_spaces(margin), *row])

    def paragraph(self, cell: Cell, indent: int = 0) -> None:
        """Writes prose, wrapped to a width that is easy to read."""
        text, style = _styled(cell)
        room = max(min(self.width, _PROSE_WIDTH) - indent, _NARROWEST_COLUMN)
        for piece in _wrapped(text, room):
            self._emit([_spaces(indent), Styled(piece, style)])

    def table(
        self, header: Sequence[str], rows: Iterable[Sequence[Cell]], right: Collection[int] = (), indent: int = 2
    ) -> None:
        """Writes aligned columns, and wraps those that are too wide. `right` names the columns of numbers.

        A last column with no title and no text takes no room.
        """
        body = [[_styled(cell) for cell in row] for row in rows]
        if header:
            body.insert(0, [_styled(dim(title)) for title in header])
        if body and not any(row[-1].text for row in body):
            body = [row[:-1] for row in body]
        widths = _column_widths(body, self.width - indent)
        for row in body:
            pieces = [_wrapped(cell.text, width) for cell, width in zip(row, widths, strict=True)]
            for texts in zip_longest(*pieces, fillvalue=""):
                self._emit(_aligned(texts, row, widths, right, indent))

    def _emit(self, line: Iterable[Styled]) -> None:
        self._segments += line
        self._segments.append(_NEWLINE)
        self._needs_gap = True
        if len(self._segments) > _SEGMENTS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        segments = self._segments
        self._segments = []
        if self._terminal:
            self._terminal.write(segments)
        else:
            self._stream.write("".join([segment.text for segment in segments]))


def cell_len(text: str) -> int:
    """Returns how many columns of a terminal the text fills."""
    if text.isascii():
        return len(text)
    from rich import cells

    return cells.cell_len(text)


def _pipe_width() -> int:
    """Returns the width that COLUMNS asks for. Without it a pipe gets whole lines, for grep."""
    columns = os.environ.get("COLUMNS", "")
    return int(columns) if columns.isdecimal() else _UNLIMITED


def _spaces(count: int) -> Styled:
    return Styled(" " * count)


def _styled(cell: Cell) -> Styled:
    """Returns the cell with its control characters made visible."""
    if isinstance(cell, str):
        return Styled(printable(cell))
    return Styled(printable(cell.text), cell.style)


def _wrapped(text: str, width: int) -> list[str]:
    """Splits a text into lines of at most `width` characters."""
    if len(text) <= width:
        return [text]
    lines: list[str] = []
    for line in textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False):
        lines += _broken_word(line, width)
    return lines


def _broken_word(word: str, width: int) -> Iterator[str]:
    """Splits a word that is longer than a line. It is usually a path, so it breaks after a separator if it can."""
    start = 0
    while len(word) - start > width:
        limit = start + width
        separator = word.rfind("!", start, limit)
        if separator < 0:
            separator = word.rfind("/", start, limit)
        end = limit if separator < 0 else separator + 1
        yield word[start:end]
        start = end
    yield word[start:]


def _column_widths(body: Sequence[Sequence[Styled]], table_width: int) -> list[int]:
    """Returns the width of each column, with the widest narrowed until the table fits."""
    widths = [max(cell_len(cell.text) for cell in column) for column in zip(*body, strict=True)]
    room = table_width - COLUMN_GAP * (len(widths) - 1)
    while sum(widths) > room and max(widths) > _NARROWEST_COLUMN:
        widest = widths.index(max(widths))
        widths[widest] -= 1
    return widths


def _aligned(
    texts: Sequence[str], row: Sequence[Styled], widths: Sequence[int], right: Collection[int], indent: int
) -> list[Styled]:
    """Lays out one line of a row. Spaces are owed until a text follows them, so no line ends in one."""
    segments = []
    owed = indent
    for column, (text, cell, width) in enumerate(zip(texts, row, widths, strict=True)):
        if not text:
            owed += width + COLUMN_GAP
            continue
        slack = width - cell_len(text)
        before = slack if column in right else 0
        segments += [_spaces(owed + before), Styled(text, cell.style)]
        owed = slack - before + COLUMN_GAP
    return segments
