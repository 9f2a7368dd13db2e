"""What `check --gpu` shows: a verdict for each GPU, and for each library on it."""

from collections.abc import Callable, Sequence

from kabi.model.findings import VERDICTS, Coverage, FileVerdict, Verdict
from kabi.model.wording import counted
from kabi.render.names import shared_folder
from kabi.render.page import Cell, Page, Styled, bad, bold, dim, good, warn

_LIBRARIES_SHOWN = 12
_LEFT_OUT = "-"
_FAILING = ("partial", "none")
_STYLES: dict[Verdict, Callable[[str], Styled]] = {
    "native": good,
    "jit": good,
    "selective": warn,
    "unknown": warn,
    "partial": bad,
    "none": bad,
}


def show_coverage(page: Page, coverage: list[Coverage], *, everything: bool) -> None:
    """Shows a line for each GPU and, if there are several, a table of the libraries."""
    for each in coverage:
        gpu = each.arch if each.gpu == each.arch else f"{each.gpu} ({each.arch})"
        page.line(bold(gpu), _coloured(each.verdict), _failure_words(each.files))
    if len(coverage) > 1 and coverage[0].files:
        page.gap()
        _show_libraries(page, coverage, everything=everything)
        page.gap()


def _coloured(verdict: Verdict) -> Styled:
    return _STYLES[verdict](verdict)


def _failure_words(files: list[FileVerdict]) -> str:
    failing = [file.verdict for file in files if file.verdict in _FAILING]
    if not failing:
        return ""
    how = " in full" if "partial" in failing else ""
    return f"{len(failing)} of {counted(len(files), 'library', 'libraries')} cannot run{how}"


def _show_libraries(page: Page, coverage: list[Coverage], *, everything: bool) -> None:
    """Shows a row for each library, the worst first, and a column for each GPU."""
    libraries = _verdicts_by_path(coverage)
    folder = shared_folder(list(libraries))
    paths = sorted(libraries, key=lambda path: _worst_rank(libraries[path]), reverse=True)
    shown = paths if everything else paths[:_LIBRARIES_SHOWN]
    rows: list[list[Cell]] = []
    for path in shown:
        cells = [_coloured(verdict) if verdict else dim(_LEFT_OUT) for verdict in libraries[path]]
        rows.append([path.removeprefix(folder), *cells])
    page.table(["library", *(each.arch for each in coverage)], rows)
    if len(shown) < len(libraries):
        page.line(dim(f"and {len(libraries) - len(shown):,} more, none of them worse (--all shows them)"), indent=2)


def _verdicts_by_path(coverage: list[Coverage]) -> dict[str, list[Verdict | None]]:
    """Each library's verdict on each GPU. It has none where it is there for another vendor."""
    libraries: dict[str, list[Verdict | None]] = {}
    for column, each in enumerate(coverage):
        for file in each.files:
            libraries.setdefault(file.path, [None] * len(coverage))[column] = file.verdict
    return libraries


def _worst_rank(on_each_gpu: Sequence[Verdict | None]) -> int:
    return max(VERDICTS.index(verdict) for verdict in on_each_gpu if verdict)
