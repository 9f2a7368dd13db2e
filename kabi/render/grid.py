"""What `grid` shows."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from math import prod

from kabi.abi.device.hsa import COUNTERS
from kabi.model.grid import Grid, LoopPlan, ThreadWork
from kabi.model.wording import counted
from kabi.render.page import COLUMN_GAP, Page, bad, bold, dim, good, warn

_AXES = "xyz"
_AXIS_COLUMNS = (1, 2, 3)
_THREADS_SHOWN = 16
_RUNS_SHOWN = 8
_NUMBERS_SHOWN = 10
_DRAWN_UP_TO = 48
_RULER_STEP = 10
_BEFORE_DRAWING = len("  block  thread  ")


def show_grid(page: Page, grid: Grid) -> None:
    """Shows the groups, the loop if there is one, and the hidden arguments."""
    dimensions = grid.hidden["hidden_grid_dims"]
    local = [grid.hidden[f"hidden_group_size_{axis}"] for axis in _AXES]
    is_whole = list(grid.last_group) == local
    groups = counted(prod(grid.groups), "group")
    if dimensions > 1:
        groups += f" ({_shape(grid.groups, dimensions)})"
    last = "all whole" if is_whole else warn(f"the last is partial, with {_shape(grid.last_group, dimensions)}")
    noun = "work-item" if prod(local) == 1 else "work-items"
    page.line(bold(f"{groups} of {_shape(local, dimensions)} {noun}"), last)
    if grid.loop:
        _show_loop(page, grid.loop)
    _show_hidden(page, grid.hidden)
    # The device libraries differ only in whether they count a partial group.
    if not is_whole:
        _show_group_counts(page, grid, dimensions)


def _shape(sizes: Sequence[int], dimensions: int) -> str:
    return " x ".join(f"{size:,}" for size in sizes[:dimensions])


def _show_hidden(page: Page, hidden: dict[str, int]) -> None:
    stems = [kind.removesuffix("_x") for kind in hidden if kind.endswith("_x")]
    rows = []
    for stem in stems:
        values = [str(hidden[f"{stem}_{axis}"]) for axis in _AXES]
        rows.append([stem, *values])
    rows.append(["hidden_grid_dims", str(hidden["hidden_grid_dims"]), "", ""])
    page.gap()
    page.table(("hidden argument", *_AXES), rows, right=_AXIS_COLUMNS)


def _show_group_counts(page: Page, grid: Grid, dimensions: int) -> None:
    rows = []
    for counter, counts in grid.num_groups.items():
        rows.append([COUNTERS[counter].library, *map(str, counts[:dimensions])])
    page.gap()
    page.table(("groups as counted by", *_AXES[:dimensions]), rows, right=_AXIS_COLUMNS)


def _show_loop(page: Page, loop: LoopPlan) -> None:
    page.gap()
    page.line(bold(counted(loop.iterations, "iteration")), f"{loop.entry_point}, generation {loop.generation}")
    faults = {"lost": loop.lost, "repeated": loop.repeated, "out of range": loop.beyond}
    for label, numbers in faults.items():
        if numbers:
            page.line(bad(f"{len(numbers):,} {label}: {_as_runs(numbers)}"), indent=2)
    if loop.is_sound:
        page.line(good("each iteration runs exactly once"), indent=2)
    page.gap()
    _show_threads(page, loop)


def _show_threads(page: Page, loop: LoopPlan) -> None:
    """Lists each thread's iterations, and draws them if the loop is short."""
    span = max(loop.iterations, max(loop.beyond, default=-1) + 1)
    shown = loop.threads[:_THREADS_SHOWN]
    columns = {
        "block": [str(work.block) for work in shown],
        "thread": [str(work.thread) for work in shown],
    }
    lists = [_first_numbers(work.iterations) for work in shown]
    room = page.width - _BEFORE_DRAWING
    is_drawn = 0 < span <= min(_DRAWN_UP_TO, room)
    if is_drawn:
        columns[_ruler(span)] = ["".join(_mark(loop, work, number) for number in range(span)) for work in shown]
    # A drawing cannot be wrapped, and says all that the lists do.
    if not is_drawn or span + COLUMN_GAP + max(map(len, ["iterations", *lists])) <= room:
        columns["iterations"] = lists
    page.table(list(columns), zip(*columns.values(), strict=True), right=(0, 1))
    if rest := len(loop.threads) - len(shown):
        page.line(dim(f"and {counted(rest, 'more thread')} (--json lists them)"), indent=2)


def _ruler(span: int) -> str:
    return "".join(str(start).ljust(_RULER_STEP) for start in range(0, span, _RULER_STEP)).rstrip()


def _mark(loop: LoopPlan, work: ThreadWork, iteration: int) -> str:
    """Returns "#" if the thread runs the iteration, "!" if that is a fault, and "." if it does not."""
    if iteration not in work.iterations:
        return "."
    if iteration in loop.repeated or iteration >= loop.iterations:
        return "!"
    return "#"


def _first_numbers(numbers: Sequence[int]) -> str:
    words = " ".join(map(str, islice(numbers, _NUMBERS_SHOWN)))
    if len(numbers) > _NUMBERS_SHOWN:
        words += f" ... ({len(numbers):,} in all)"
    return words or "none"


def _as_runs(numbers: Sequence[int]) -> str:
    """Writes sorted numbers as in "1-3, 7, ..."."""
    runs = list(islice(_runs(numbers), _RUNS_SHOWN + 1))
    words = [str(first) if first == last else f"{first}-{last}" for first, last in runs[:_RUNS_SHOWN]]
    if len(runs) > _RUNS_SHOWN:
        words.append("...")
    return ", ".join(words)


def _runs(numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yields the first and the last of each stretch of consecutive numbers. There must be at least one."""
    first = numbers[0]
    for previous, number in pairwise(numbers):
        if number != previous + 1:
            yield first, previous
            first = number
    yield first, numbers[-1]
