"""What `check` shows: the verdict, then each finding."""

from collections import Counter
from itertools import zip_longest

from kabi.model.findings import VERDICTS, Check, Coverage, Finding
from kabi.model.wording import counted, listed
from kabi.render.names import shared_folder
from kabi.render.page import Cell, Page, Styled, bad, bold, dim, good, warn

_SHOWN, _FINDINGS_SHOWN = 12, 5
_PLURALS = {"launch": "launches", "library": "libraries"}
STYLES = {"error": bad, "warning": warn, "note": dim}


def show_check(page: Page, result: Check, everything: bool) -> None:
    _show_coverage(page, result.coverage, everything)
    counts = Counter(finding.severity for finding in result.findings)
    judged = [counted(count, noun, _PLURALS.get(noun)) for noun, count in result.judged.items() if count]
    scope = f"judged {listed(judged)}" if judged else ""
    if counts:
        page.line(*(STYLES[severity](counted(count, severity)) for severity, count in counts.items()), dim(scope))
    elif result.problems or not judged:
        page.line(
            warn("no fault found, but part of the input was not judged" if judged else "nothing was judged"), dim(scope)
        )
    else:
        page.line(good("no fault found"), dim(scope))
    for runtime in dict.fromkeys((each.release, each.library, each.soname, each.needed) for each in result.runtimes):
        release, library, soname, needed = runtime
        # The three names are usually one, and worth showing where they are not.
        file_name = (library or "").rpartition("/")[2]
        own = f"soname {soname}" if library and soname not in (None, file_name) else ""
        asked = f"asked for as {needed}" if needed and (own or needed != file_name) else ""
        page.line(dim("runtime"), f"libomptarget {release}", library or "", own, dim(asked), indent=2)
    for finding in result.findings if everything else result.findings[:_FINDINGS_SHOWN]:
        page.gap()
        page.line(STYLES[finding.severity](finding.severity), bold(finding.code), finding.path, finding.arch or "")
        page.paragraph(finding.message, indent=2)
        _show_sides(page, finding, everything)
    if len(result.findings) > _FINDINGS_SHOWN and not everything:
        page.gap()
        page.line(dim(f"and {len(result.findings) - _FINDINGS_SHOWN:,} more (--all shows them)"))


def _show_sides(page: Page, finding: Finding, everything: bool) -> None:
    pairs = enumerate(zip_longest(finding.sent or (), finding.expected or (), fillvalue="nothing"))
    rows: list[list[Cell]] = [[str(at), sent if sent == wanted else bad(sent), wanted] for at, (sent, wanted) in pairs]
    if len(rows) > _SHOWN and not everything:
        rows[_SHOWN // 2 : -_SHOWN // 2] = [["", dim("..."), ""]]
    if rows:
        page.table(("place", "sent", "expected"), rows, right=[0], indent=4)


def _verdict(verdict: str) -> Styled:
    return (good if verdict in ("native", "jit") else bad if verdict in ("partial", "none") else warn)(verdict)


def _show_coverage(page: Page, coverage: list[Coverage], everything: bool) -> None:
    for each in coverage:
        failing = sum(file.verdict in ("partial", "none") for file in each.files)
        how = " in full" * any(file.verdict == "partial" for file in each.files)
        count = f"{failing} of {counted(len(each.files), 'library', 'libraries')} cannot run{how}" if failing else ""
        page.line(
            bold(each.arch if each.gpu == each.arch else f"{each.gpu} ({each.arch})"), _verdict(each.verdict), count
        )
    if len(coverage) > 1 and coverage[0].files:
        paths = [file.path for file in coverage[0].files]
        start = len(shared_folder(paths))
        table = zip(paths, *([file.verdict for file in each.files] for each in coverage), strict=True)
        worst_first = sorted(table, key=lambda row: -max(map(VERDICTS.index, row[1:])))
        rows = [
            [path[start:], *map(_verdict, verdicts)]
            for path, *verdicts in worst_first[: None if everything else _SHOWN]
        ]
        page.gap()
        page.table(("library", *(each.arch for each in coverage)), rows)
        if len(rows) < len(paths):
            page.line(dim(f"and {len(paths) - len(rows):,} more, none of them worse (--all shows them)"), indent=2)
        page.gap()
