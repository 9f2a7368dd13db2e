"""What `grid` shows."""

from collections.abc import Sequence
from itertools import islice
from math import prod

from kabi.abi.device.hsa import COUNTERS
from kabi.model.grid import Grid, LoopPlan
from kabi.model.wording import counted
from kabi.render.page import Cell, Page, bad, bold, dim, good, warn

_THREADS_SHOWN, _RUNS_SHOWN, _NUMBERS_SHOWN = 16, 8, 10
_DRAWN_UP_TO = 48


def _by(sizes: Sequence[int], dimensions: int) -> str:
    return " x ".join(f"{size:,}" for size in sizes[:dimensions])


def show_grid(page: Page, grid: Grid) -> None:
    dimensions = grid.hidden["hidden_grid_dims"]
    axes = "xyz"[:dimensions]
    local = [grid.hidden[f"hidden_group_size_{axis}"] for axis in "xyz"]
    groups = counted(prod(grid.groups), "group") + (f" ({_by(grid.groups, dimensions)})" if dimensions > 1 else "")
    is_whole = list(grid.last_group) == local
    last = "all whole" if is_whole else warn(f"the last is partial, with {_by(grid.last_group, dimensions)}")
    page.line(bold(f"{groups} of {_by(local, dimensions)} work-items"), last)
    if grid.loop:
        _show_loop(page, grid.loop)
    page.gap()
    kinds = dict.fromkeys(kind[:-2] for kind in grid.hidden if kind.endswith("_x"))
    rows = [[kind, *(str(grid.hidden[f"{kind}_{axis}"]) for axis in "xyz")] for kind in kinds]
    page.table(("hidden argument", *"xyz"), [*rows, ["hidden_grid_dims", str(dimensions), "", ""]], right=(1, 2, 3))
    if not is_whole:
        page.gap()
        counts = ([COUNTERS[key].library, *map(str, count[:dimensions])] for key, count in grid.num_groups.items())
        page.table(("groups as counted by", *axes), counts, right=(1, 2, 3))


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
    width = max([loop.iterations, *(number + 1 for number in loop.beyond)])
    is_drawn = 0 < width <= _DRAWN_UP_TO
    repeated = set(loop.repeated) if is_drawn else set()
    rows: list[list[Cell]] = []
    for work in loop.threads[:_THREADS_SHOWN]:
        spelled = " ".join(map(str, islice(work.iterations, _NUMBERS_SHOWN))) or "none"
        spelled += f" ... ({len(work.iterations):,} in all)" * (len(work.iterations) > _NUMBERS_SHOWN)
        marks = (
            "." if i not in work.iterations else "!" if i in repeated or i >= loop.iterations else "#"
            for i in range(width)
        )
        rows.append([str(work.block), str(work.thread), *(["".join(marks)] if is_drawn else []), spelled])
    ruler = "".join(f"{start:<10}" for start in range(0, width, 10)).rstrip() if is_drawn else ""
    page.table(("block", "thread", *[ruler] * is_drawn, "iterations"), rows, right=(0, 1))
    if len(loop.threads) > _THREADS_SHOWN:
        page.line(dim(f"and {len(loop.threads) - _THREADS_SHOWN:,} more threads (--json lists them)"), indent=2)


def _as_runs(numbers: Sequence[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        elif len(runs) == _RUNS_SHOWN:
            runs.append([])
            break
        else:
            runs.append([number, number])
    return ", ".join("..." if not run else str(run[0]) if run[0] == run[1] else f"{run[0]}-{run[1]}" for run in runs)
