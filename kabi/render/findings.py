"""What `check` shows: the verdict, then each finding."""

from collections import Counter
from itertools import zip_longest

from kabi.model.findings import Check, Finding
from kabi.model.wording import counted, listed
from kabi.render.page import Cell, Page, bad, bold, dim, good, warn

_SHOWN = 12
_STYLES = {"error": bad, "warning": warn, "note": dim}


def show_check(page: Page, result: Check, everything: bool) -> None:
    counts = Counter(finding.severity for finding in result.findings)
    judged = [
        counted(count, noun, f"{noun}es" if noun.endswith("ch") else None)
        for noun, count in result.judged.items()
        if count
    ]
    scope = f"judged {listed(judged)}" if judged else ""
    if counts:
        page.line(*(_STYLES[severity](counted(count, severity)) for severity, count in counts.items()), dim(scope))
    elif result.problems or not judged:
        page.line(
            warn("no fault found, but part of the input was not judged" if judged else "nothing was judged"), dim(scope)
        )
    else:
        page.line(good("no fault found"), dim(scope))
    for runtime in dict.fromkeys((each.release, each.library, each.soname, each.needed) for each in result.runtimes):
        release, library, soname, needed = runtime
        found = f"{library}{f', soname {soname}' if soname else ''}" if library else ""
        page.line(
            dim("runtime"), f"libomptarget {release}", found, dim(f"asked for as {needed}" if needed else ""), indent=2
        )
    for finding in result.findings if everything else result.findings[:_SHOWN]:
        page.gap()
        page.line(_STYLES[finding.severity](finding.severity), bold(finding.code), finding.path, finding.arch or "")
        page.paragraph(finding.message, indent=2)
        _show_sides(page, finding, everything)
    if len(result.findings) > _SHOWN and not everything:
        page.gap()
        page.line(dim(f"and {len(result.findings) - _SHOWN:,} more (--all shows them)"))


def _show_sides(page: Page, finding: Finding, everything: bool) -> None:
    pairs = enumerate(zip_longest(finding.sent or (), finding.expected or (), fillvalue="nothing"))
    rows: list[list[Cell]] = [[str(at), sent if sent == wanted else bad(sent), wanted] for at, (sent, wanted) in pairs]
    if len(rows) > _SHOWN and not everything:
        rows[_SHOWN // 2 : -_SHOWN // 2] = [["", dim("..."), ""]]
    if rows:
        page.table(("place", "sent", "expected"), rows, right=[0], indent=4)
