"""The screen of `size`: the totals, a table with bars, and what a shorter list of targets would save."""

import sys
from collections.abc import Callable, Sequence

from kabi.images.names import unqualified
from kabi.model.sizes import Grouping, Size, SizeRow
from kabi.model.wording import counted, listed, printable
from kabi.render.names import clipped, shared_folder, shortened
from kabi.render.page import COLUMN_GAP, Cell, Page, Styled, bold, cell_len, dim, good

_ROWS_SHOWN = 15
# A list of targets is seldom much longer, and is of little use in part.
_TARGETS_SHOWN = 30
_UNITS = ("kB", "MB", "GB", "TB")
_EIGHTHS = " ▏▎▍▌▋▊▉█"
_NARROWEST_BAR = 8
_WIDEST_BAR = 24
_NARROWEST_NAME = 38
_WIDEST_NAME = 100
_INDENT = 2
_APPORTIONED = "~"
_DOTS = "..."
_SHARED = "_"
_SHORTEST_ARGUMENTS = 18


def in_units(count: int | None) -> str:
    """Bytes to three digits, in decimal units."""
    if count is None:
        return "?"
    if count < 1000:
        return f"{count} B"
    value = float(count)
    for unit in _UNITS:
        value /= 1000
        if round(value) < 1000 or unit == _UNITS[-1]:
            break
    decimals = 0 if round(value, 1) >= 100 else 1 if round(value, 2) >= 10 else 2
    return f"{value:.{decimals}f} {unit}"


def show_size(page: Page, result: Size, paths: Sequence[str], *, everything: bool) -> None:
    title = paths[0] if len(paths) == 1 else counted(len(paths), "input")
    page.line(bold(title), *_totals(result))
    if not result.rows:
        return
    if result.saved is not None:
        _show_saving(page, result, result.saved)
    page.gap()
    most = _TARGETS_SHOWN if result.by == "target" else _ROWS_SHOWN
    rows = result.rows if everything else _folded(result.rows, most, result.by)
    _show_table(page, result, rows, everything=everything)
    notes = []
    if any(row.apportioned for row in rows):
        notes.append(f"{_APPORTIONED} is a share of a compressed stream, by unpacked size.")
    if len(rows) < len(result.rows):
        notes.append("--all lists every row, with its whole name.")
    if notes:
        page.gap()
        page.paragraph(dim(" ".join(notes)))


def _totals(result: Size) -> list[Cell]:
    total = in_units(result.total)
    if result.packed is not None:
        total = f"{in_units(result.packed)} packed, {total} of files"
    if not result.rows:
        return [total, "no device code was read" if result.problems else "no device code"]
    return [total, f"{in_units(result.stored)} of device code ({_percent(result.stored, result.total)})"]


def _show_saving(page: Page, result: Size, saved: int) -> None:
    page.gap()
    subject = f"Keeping only {listed(result.gpus)}"
    if saved:
        share = _percent(saved, result.total)
        page.paragraph(
            good(f"{subject} saves {in_units(saved)} ({share}), and leaves {in_units(result.total - saved)}.")
        )
    else:
        page.paragraph(f"{subject} saves nothing.")
    if result.build_with:
        page.line("Build with:")
        for options in result.build_with:
            for line in _shell_lines(options, page.width - 2 * _INDENT):
                page.line(line, indent=_INDENT)


def _shell_lines(options: str, width: int) -> list[str]:
    """The options as lines that a shell joins again. None is parted from its value."""
    if len(options) <= width:
        return [options]
    *most, last = options.replace(" -", "\n-").split("\n")
    return [*(f"{option} \\" for option in most), last]


def _folded(rows: list[SizeRow], most: int, noun: str) -> list[SizeRow]:
    named = [row for row in rows if not row.rest]
    if len(named) <= most + 1:
        return rows
    others = named[most:]
    unpacked = [row.unpacked for row in others if row.unpacked is not None]
    # Targets and files can have the same kernels, so their counts do not add up.
    kernels = sum(row.kernels or 0 for row in others) if noun in ("kernel", "template") else None
    folded = SizeRow(
        f"({len(others):,} more {noun}s)",
        sum(row.stored for row in others),
        sum(unpacked) if len(unpacked) == len(others) else None,
        kernels,
        apportioned=any(row.apportioned for row in others),
        rest=True,
        saved=sum(row.saved or 0 for row in others),
    )
    return [*named[:most], folded, *rows[len(named) :]]


def _show_table(page: Page, result: Size, rows: list[SizeRow], *, everything: bool) -> None:
    columns = {"stored": [(_APPORTIONED if row.apportioned else "") + in_units(row.stored) for row in rows]}
    if any(row.unpacked != row.stored for row in rows):
        columns["unpacked"] = [in_units(row.unpacked) for row in rows]
    if result.by != "kernel" and any(row.kernels for row in rows):
        columns["kernels"] = [_kernels(row) for row in rows]
    if result.saved:
        columns["saved"] = [in_units(row.saved) if row.saved else "" for row in rows]
    columns["share"] = [_percent(row.stored, result.stored) for row in rows]
    room = _room_beside(columns, page.width)
    # On a narrow screen the names matter more than these.
    wanted = _NARROWEST_BAR + min(max(map(cell_len, _names(result, rows, None))), _NARROWEST_NAME)
    for title in ("kernels", "unpacked"):
        if room < wanted and not everything:
            columns.pop(title, None)
            room = _room_beside(columns, page.width)
    name_width = min(max(room - _NARROWEST_BAR, _SHORTEST_ARGUMENTS), _WIDEST_NAME)
    names = _names(result, rows, None if everything else name_width)
    bar_width = min(max(room - max(map(cell_len, names)), _NARROWEST_BAR), _WIDEST_BAR)
    # The rows for the rest can dwarf every other, and are cut to the width.
    longest = max([row.stored for row in rows if not row.rest] or [result.stored])
    has_blocks = _can_show(_EIGHTHS)
    body = [
        [
            dim(name) if row.rest else name,
            *figures,
            Styled(bar(row.stored / (longest or 1), bar_width, has_blocks=has_blocks), "dim" if row.rest else "cyan"),
        ]
        for row, name, *figures in zip(rows, names, *columns.values(), strict=True)
    ]
    page.table([result.by, *columns, ""], body, right=range(1, len(columns) + 1), indent=_INDENT)


def _room_beside(columns: dict[str, list[str]], width: int) -> int:
    """What the figures leave for a name and its bar."""
    taken = sum(max(len(title), *map(len, cells)) + COLUMN_GAP for title, cells in columns.items())
    return width - _INDENT - taken - COLUMN_GAP


def _kernels(row: SizeRow) -> str:
    if row.rest and not row.kernels:
        return ""
    return "?" if row.kernels is None else f"{row.kernels:,}"


def _names(result: Size, rows: list[SizeRow], width: int | None) -> list[str]:
    """The rows' names, shortened to the width if there is one."""
    names = [printable(row.name) for row in rows if not row.rest]
    if result.by == "file":
        folder = shared_folder(names)
        names = [name.removeprefix(folder) for name in names]
    if width is not None:
        names = _FITTERS[result.by](names, width)
    return names + [row.name for row in rows if row.rest]


def _fitted_kernels(names: list[str], width: int) -> list[str]:
    """Keeps the function's name where it can, and of its template's arguments what tells the instances apart."""
    short = shortened(names)
    parts = [short[name].replace(">(...)", ">").partition("<") for name in names]
    fitted = []
    for function, bracket, arguments in parts:
        if not bracket or len(function) + len(arguments) < width:
            fitted.append(function + bracket + arguments)
            continue
        room = max(width - _SHORTEST_ARGUMENTS - 1, _SHORTEST_ARGUMENTS)
        (head,) = clipped([function], room)
        siblings = [others for name, _, others in parts if name == function]
        fitted.append(f"{head}<{_distinctive(arguments, siblings, width - len(head) - 1)}")
    return _cut(fitted, width)


def _distinctive(arguments: str, siblings: list[str], width: int) -> str:
    """A template's arguments, with one mark for each run of those that all of its instances share."""
    lists = [unqualified(each).split(", ") for each in siblings]
    own = unqualified(arguments).split(", ")
    shown: list[str] = []
    for index, argument in enumerate(own):
        if len(lists) == 1 or any(each[index : index + 1] != [argument] for each in lists):
            shown.append(argument)
        elif shown[-1:] != [_SHARED]:
            shown.append(_SHARED)
    text = ",".join(shown) + (">" if shown[-1] == _SHARED else "")
    return text if len(text) <= width else text[: max(width - len(_DOTS), 1)] + _DOTS


def _fitted_templates(names: list[str], width: int) -> list[str]:
    """Leaves out namespaces, from the outermost, before it cuts a name."""
    fitted = []
    for name in names:
        short = name
        while len(short) > width and "::" in short:
            inner = short.partition("::")[2]
            if any(other != name and other.endswith(f"::{inner}") for other in names):
                break
            short = inner
        fitted.append(short)
    return _cut(fitted, width)


def _cut(names: list[str], width: int) -> list[str]:
    """Each name on one line. Where a cut in the middle would make two alike, their ends are shown."""
    cut = [name if len(name) <= width else short for name, short in zip(names, clipped(names, width), strict=True)]
    if all(len(each) <= width for each in cut):
        return cut
    return [name if len(name) <= width else _DOTS + name[len(_DOTS) - width :] for name in names]


_FITTERS: dict[Grouping, Callable[[list[str], int], list[str]]] = {
    "target": _cut,
    "file": _cut,
    "kernel": _fitted_kernels,
    "template": _fitted_templates,
}


def bar(share: float, width: int, *, has_blocks: bool) -> str:
    """A bar that fills the width at a share of 1. One that would be longer ends in an arrow."""
    full = _EIGHTHS[-1] if has_blocks else "#"
    if share > 1:
        return full * (width - 1) + ">"
    if not has_blocks:
        return full * round(share * width) or ("." if share else "")
    whole, eighths = divmod(max(round(share * width * 8), 1 if share else 0), 8)
    return full * whole + _EIGHTHS[eighths].strip()


def _can_show(text: str) -> bool:
    encoding = sys.stdout.encoding or "ascii"
    return text.encode(encoding, "replace").decode(encoding) == text


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "?"
