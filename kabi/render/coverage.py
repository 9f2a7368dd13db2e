"""What `check --gpu` shows: a verdict for each GPU, and for each library on it."""

from kabi.model.findings import Coverage
from kabi.model.wording import counted
from kabi.render.page import Page, Styled, bold, good
from kabi.render.verdict_table import coloured, show_verdict_table, verdicts_by_path

_FAILING = ("partial", "none")


def show_coverage(page: Page, coverage: list[Coverage], *, everything: bool) -> None:
    """Shows a line for each GPU. Several GPUs and several libraries get a table before that."""
    if len(coverage) == 1:
        (sole,) = coverage
        page.line(bold(_title(sole)), coloured(sole.verdict), _reason(sole), _acceptance(sole))
    elif coverage:
        if len(verdicts_by_path(coverage)) > 1:
            show_verdict_table(page, coverage, everything=everything)
            page.gap()
        rows = [(bold(_title(each)), coloured(each.verdict), _reason(each), _acceptance(each)) for each in coverage]
        page.table((), rows, indent=0)


def _title(coverage: Coverage) -> str:
    return coverage.arch if coverage.gpu == coverage.arch else f"{coverage.gpu} ({coverage.arch})"


def _acceptance(coverage: Coverage) -> Styled:
    return good("accepted" if coverage.accepted else "")


def _reason(coverage: Coverage) -> str:
    if coverage.verdict == "selective":
        return "what does not load looks unused there"
    files = coverage.files
    failing = [file.verdict for file in files if file.verdict in _FAILING]
    if not failing:
        return ""
    how = " in full" if "partial" in failing else ""
    which = "the library" if len(files) == 1 else f"{len(failing):,} of {counted(len(files), 'library', 'libraries')}"
    return f"{which} cannot run{how}"
