"""What `check` shows: the verdict, then each finding."""

from collections import Counter

from kabi.model.findings import Check
from kabi.model.wording import counted, listed
from kabi.render.page import Page, bad, bold, dim, good, warn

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
    for finding in result.findings if everything else result.findings[:_SHOWN]:
        page.gap()
        page.line(_STYLES[finding.severity](finding.severity), bold(finding.code), finding.path, finding.arch or "")
        page.paragraph(finding.message, indent=2)
    if len(result.findings) > _SHOWN and not everything:
        page.gap()
        page.line(dim(f"and {len(result.findings) - _SHOWN:,} more (--all shows them)"))
