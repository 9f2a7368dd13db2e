"""What `upgrade` shows: what an old and a rebuilt kernel would each receive."""

from collections import Counter

from kabi.abi.openmp import delivery
from kabi.abi.openmp.delivery import value_name
from kabi.abi.openmp.versions import VERSIONS
from kabi.images.names import launch_title
from kabi.model.launch import Launch
from kabi.model.results import Upgrade
from kabi.model.wording import counted, known
from kabi.render.cases import show_failures, tally
from kabi.render.names import shortened
from kabi.render.page import Cell, Page, bad, bold, dim, good

_IN_FULL, _ROWS = 3, 12
_OLD_KERNELS_OF_2 = {"none": "clang 16 kernel receives", "first": "clang 18 kernel receives"}


def show_upgrade(page: Page, result: Upgrade) -> None:
    pairs = list(zip(result.originals, result.launches, strict=True))
    changed = [(launch_title(before, i), before, after) for i, (before, after) in enumerate(pairs) if before != after]
    routes = Counter((before.version, after.version) for before, after in pairs)
    for (source, target), count in routes.items():
        how = f"left at version {known(source)}" if source == target else f"converted from version {source} to {target}"
        page.line(bold(f"{counted(count, 'launch', 'launches')} {how}"))
    titles = shortened(title for title, _, _ in changed[:_IN_FULL])
    for title, before, after in changed[:_IN_FULL]:
        _show_conversion(page, titles[title], before, after)
    if len(changed) > _IN_FULL:
        page.gap()
        page.line(dim(f"and {len(changed) - _IN_FULL:,} more, converted in the same way"))
    if any(_old_kernel_breaks(before, after) for _, before, after in changed):
        page.gap()
        page.paragraph("A conversion cannot move a kernel's own dyn_ptr: rebuild the kernel as well.")
    if result.cases is not None:
        page.gap()
        page.line("Run before and after through JIT-compiled kernels:", tally(result.cases))
        show_failures(page, result.cases)


def _old_kernel_breaks(before: Launch, after: Launch) -> bool:
    return VERSIONS[before.version or 0].dyn_ptr != VERSIONS[after.version or 0].dyn_ptr


def _show_conversion(page: Page, title: str, before: Launch, after: Launch) -> None:
    old, new = VERSIONS[before.version or 0], VERSIONS[after.version or 0]
    page.gap()
    counts = f"{counted(before.num_args or 0, 'entry', 'entries')}, now {after.num_args}"
    page.line(title, dim(counts if before.num_args != after.num_args else "only the label changes"))
    values = delivery.delivered(after, new.dyn_ptr[0])
    if values is None:
        page.line(dim("a map type is unknown, so it is not known which entries are parameters"), indent=2)
        return
    columns = {
        _OLD_KERNELS_OF_2[place] if len(old.dyn_ptr) > 1 else "old kernel receives": delivery.received(values, place)
        for place in old.dyn_ptr
    }
    columns["rebuilt kernel receives"] = delivery.received(values, new.dyn_ptr[0])
    rows: list[list[Cell]] = []
    for role in dict.fromkeys(role for column in columns.values() for role in column):
        cells = (_cell(after, role, column) for column in columns.values())
        rows.append([value_name(after, role), *cells])
    if len(rows) > _ROWS:
        rows[_ROWS - 3 : -2] = [[dim(f"({len(rows) - _ROWS + 1} more)"), *[""] * len(columns)]]
    page.table(["parameter", *columns], rows)
    if old.host_form != new.host_form and old.dyn_ptr == new.dyn_ptr:
        page.line(dim("a host kernel must still be rebuilt: it takes its values in another form"), indent=2)


def _cell(launch: Launch, role: delivery.Source, received: dict[delivery.Source, delivery.Source | None]) -> Cell:
    if role not in received:
        return dim("-")
    name = value_name(launch, received[role])
    return good(name) if received[role] == role else bad(f"{name} (wrong)")
