"""The table of libraries against GPUs, made to fit the screen."""

import re
from collections.abc import Callable, Iterator, Sequence

from kabi.model.findings import VERDICTS, Coverage, Verdict
from kabi.render.names import clipped, shared_folder
from kabi.render.page import COLUMN_GAP, Cell, Page, Styled, bad, cell_len, dim, good, warn

# A library's verdict on each GPU. It has none where it is there for another vendor.
Verdicts = list[Verdict | None]

_LIBRARIES_SHOWN = 12
_INDENT = 2
_NARROWEST_NAMES = 18
_LONGEST_HEADING = 11
_LEFT_OUT = "-"
_ABBREVIATIONS: dict[Verdict, str] = {"native": "ok", "selective": "sel", "partial": "part", "unknown": "?"}
_STYLES: dict[Verdict, Callable[[str], Styled]] = {
    "native": good,
    "jit": good,
    "selective": warn,
    "unknown": warn,
    "partial": bad,
    "none": bad,
}
_FOLDERS = re.compile(r".*[/!]")
_SUFFIXES = re.compile(r"(?<=.)\..*")


def coloured(verdict: Verdict) -> Styled:
    """Returns the verdict in its colour."""
    return _STYLES[verdict](verdict)


def verdicts_by_path(coverage: list[Coverage]) -> dict[str, Verdicts]:
    """Returns the verdicts of each library, the worst library first."""
    libraries: dict[str, Verdicts] = {}
    for column, each in enumerate(coverage):
        for file in each.files:
            libraries.setdefault(file.path, [None] * len(coverage))[column] = file.verdict
    return dict(sorted(libraries.items(), key=lambda pair: _worst_rank(pair[1]), reverse=True))


def _worst_rank(verdicts: Verdicts) -> int:
    return max(VERDICTS.index(verdict) for verdict in verdicts if verdict)


def show_verdict_table(page: Page, coverage: list[Coverage], *, everything: bool) -> None:
    """Shows a row for each library and a column for each GPU.

    To fit, the names are shortened first, then the verdicts. Only then do the GPUs go on in another table.
    """
    libraries = verdicts_by_path(coverage)
    paths = list(libraries) if everything else list(libraries)[:_LIBRARIES_SHOWN]
    headings = [each.gpu if len(each.gpu) <= _LONGEST_HEADING else each.arch for each in coverage]
    room = page.width - _INDENT
    rows = [_cells(libraries[path], {}) for path in paths]
    names = _names(list(libraries), len(paths), room - sum(_widths(headings, rows)))
    is_abbreviated = _widest(names) + sum(_widths(headings, rows)) > room
    if is_abbreviated:
        rows = [_cells(libraries[path], _ABBREVIATIONS) for path in paths]
        room_for_names = max(room - sum(_widths(headings, rows)), _NARROWEST_NAMES)
        names = clipped(_names(list(libraries), len(paths), room_for_names), room_for_names)
    for columns in _parts(_widths(headings, rows), room - _widest(names)):
        page.gap()
        body: list[list[Cell]] = [[name, *row[columns]] for name, row in zip(names, rows, strict=True)]
        page.table(["library", *headings[columns]], body, indent=_INDENT)
    if len(paths) < len(libraries):
        page.line(dim(f"and {len(libraries) - len(paths):,} more, no worse than these (--all shows them)"), indent=2)
    shown = {verdict for path in paths for verdict in libraries[path]}
    if key := _key(shown, is_abbreviated=is_abbreviated):
        page.line(*key, indent=_INDENT)


def _cells(verdicts: Verdicts, words: dict[Verdict, str]) -> list[Styled]:
    return [_STYLES[verdict](words.get(verdict, verdict)) if verdict else dim(_LEFT_OUT) for verdict in verdicts]


def _widths(headings: list[str], rows: list[list[Styled]]) -> list[int]:
    """Returns the room that each GPU's column takes, with the gap before it."""
    columns = zip(headings, *([cell.text for cell in row] for row in rows), strict=True)
    return [COLUMN_GAP + _widest(column) for column in columns]


def _widest(texts: Sequence[str]) -> int:
    return max(map(cell_len, texts))


def _names(paths: list[str], count: int, width: int) -> list[str]:
    """Names the first `count` libraries in the fullest way that fits, or else the shortest that tells all apart."""
    folder = shared_folder(paths)
    names = [path.removeprefix(folder) for path in paths]
    for needless in (_FOLDERS, _SUFFIXES):
        if _widest(names[:count]) <= width:
            break
        shorter = [needless.sub("", name) for name in names]
        if len(set(shorter)) == len(paths):
            names = shorter
    return names[:count]


def _parts(widths: list[int], room: int) -> Iterator[slice]:
    """Splits the columns into runs that fit the room."""
    start = 0
    for end in range(1, len(widths)):
        if sum(widths[start : end + 1]) > room:
            yield slice(start, end)
            start = end
    yield slice(start, None)


def _key(shown: set[Verdict | None], *, is_abbreviated: bool) -> list[Styled]:
    """Explains the cells that are no verdict's own word."""
    key = []
    if is_abbreviated:
        key += [dim(f"{short} = {verdict}") for verdict, short in _ABBREVIATIONS.items() if verdict in shown]
    if None in shown:
        key.append(dim(f"{_LEFT_OUT} = for another vendor"))
    return key
