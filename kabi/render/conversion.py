"""What `upgrade` shows: what an old and a rebuilt kernel would each receive."""

from collections import Counter
from typing import NamedTuple

from kabi.abi.openmp import delivery
from kabi.abi.openmp.delivery import value_name
from kabi.abi.openmp.versions import VERSIONS, Version
from kabi.images.names import launch_title
from kabi.model.launch import Launch, form_of
from kabi.model.results import Upgrade
from kabi.model.wording import counted, known
from kabi.render.cases import show_failures, tally
from kabi.render.names import shortened
from kabi.render.page import Cell, Page, bad, bold, dim, good

_IN_FULL = 3
# A longer table is folded, and keeps its first and its last rows.
_MOST_ROWS = 12
_FIRST_ROWS = 9
_LAST_ROWS = 2
_OLD_KERNELS_OF_2 = {"none": "clang 16 kernel receives", "first": "clang 18 kernel receives"}

# For each value that a kernel expects, the one that it gets.
Received = dict[delivery.Source, delivery.Source | None]


class _Change(NamedTuple):
    title: str
    before: Launch
    after: Launch

    @property
    def old(self) -> Version:
        return VERSIONS[self.before.version or 0]

    @property
    def new(self) -> Version:
        return VERSIONS[self.after.version or 0]


def show_upgrade(page: Page, result: Upgrade) -> None:
    # A conversion that failed its verification is not worth describing.
    if not any(case.status == "failed" for case in result.cases or ()):
        _show_routes(page, result)
        _show_changes(page, _changes(result))
        if result.cases is not None:
            page.gap()
    if result.cases is not None:
        page.line("Run before and after through JIT-compiled kernels:", tally(result.cases))
        show_failures(page, result.cases)


def _show_routes(page: Page, result: Upgrade) -> None:
    pairs = zip(result.originals, result.launches, strict=True)
    routes = Counter((before.version, after.version) for before, after in pairs)
    for (source, target), count in routes.items():
        how = f"left at version {known(source)}" if source == target else f"converted from version {source} to {target}"
        page.line(bold(f"{counted(count, 'launch', 'launches')} {how}"))


def _changes(result: Upgrade) -> list[_Change]:
    changes = []
    for index, (before, after) in enumerate(zip(result.originals, result.launches, strict=True)):
        if before != after:
            changes.append(_Change(launch_title(before, index), before, after))
    return changes


def _show_changes(page: Page, changes: list[_Change]) -> None:
    shown = _first_of_their_form(changes)
    titles = shortened(change.title for change in shown)
    for change in shown:
        _show_change(page, titles[change.title], change)
    if len(changes) > len(shown):
        page.gap()
        page.line(dim(f"and {len(changes) - len(shown):,} more, converted in the same way"))
    if any(change.old.dyn_ptr != change.new.dyn_ptr for change in changes):
        page.gap()
        page.paragraph("A conversion cannot move a kernel's own dyn_ptr: rebuild the kernel as well.")


def _first_of_their_form(changes: list[_Change]) -> list[_Change]:
    """The changes to show in full. A trace repeats its launches, and a repeat would show the same table."""
    firsts: dict[object, _Change] = {}
    for change in changes:
        firsts.setdefault((change.title, form_of(change.before)), change)
        if len(firsts) == _IN_FULL:
            break
    return list(firsts.values())


def _show_change(page: Page, title: str, change: _Change) -> None:
    page.gap()
    if change.before.num_args == change.after.num_args:
        page.line(title, dim("only the label changes"))
    else:
        entries = counted(change.before.num_args or 0, "entry", "entries")
        page.line(title, dim(f"{entries}, now {change.after.num_args}"))
    values = delivery.delivered(change.after, change.new.dyn_ptr[0])
    if values is None:
        page.line(dim("a map type is unknown, so it is not known which entries are parameters"), indent=2)
        return
    columns = _columns(change, values)
    page.table(["parameter", *columns], _rows(change.after, list(columns.values())))
    if change.old.host_form != change.new.host_form and change.old.dyn_ptr == change.new.dyn_ptr:
        page.line(dim("a host kernel must still be rebuilt: it takes its values in another form"), indent=2)


def _columns(change: _Change, values: list[delivery.Source]) -> dict[str, Received]:
    """What each kernel receives, by the heading of its column."""
    columns = {}
    for place in change.old.dyn_ptr:
        heading = _OLD_KERNELS_OF_2[place] if len(change.old.dyn_ptr) > 1 else "old kernel receives"
        columns[heading] = delivery.received(values, place)
    columns["rebuilt kernel receives"] = delivery.received(values, change.new.dyn_ptr[0])
    return columns


def _rows(launch: Launch, columns: list[Received]) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for role in dict.fromkeys(role for column in columns for role in column):
        cells = (_cell(launch, role, column) for column in columns)
        rows.append([value_name(launch, role), *cells])
    if len(rows) <= _MOST_ROWS:
        return rows
    hidden = len(rows) - _FIRST_ROWS - _LAST_ROWS
    fold: list[Cell] = [dim(f"({hidden} more)"), *("" for _ in columns)]
    return [*rows[:_FIRST_ROWS], fold, *rows[-_LAST_ROWS:]]


def _cell(launch: Launch, role: delivery.Source, received: Received) -> Cell:
    if role not in received:
        return dim("-")
    name = value_name(launch, received[role])
    return good(name) if received[role] == role else bad(f"{name} (wrong)")
