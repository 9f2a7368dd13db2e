"""What `diff` shows. Kernels that changed alike share one entry."""

from collections import Counter

from kabi.images.names import readable_name
from kabi.model.findings import Diff, Finding
from kabi.model.wording import counted
from kabi.render.findings import STYLES
from kabi.render.names import clipped, shortened
from kabi.render.page import Page, bad, bold, dim, good, warn

_GROUPS_SHOWN, _KERNELS_SHOWN = 10, 3


def show_diff(page: Page, result: Diff, everything: bool) -> None:
    counts = Counter(finding.code for finding in result.findings)
    verdict = (
        bad("the ABI is broken")
        if result.breaks
        else warn("no break found, but part was unreadable")
        if result.problems
        else good("no break found")
    )
    tally = ", ".join(f"{count:,} {code}" for code, count in counts.items())
    page.line(verdict, tally, dim(f"{counted(result.compared, 'kernel')} compared"))
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in result.findings:
        groups.setdefault((finding.code, finding.path, finding.message), []).append(finding)
    has_one_file = len({finding.path for finding in result.findings}) == 1
    for (code, path, message), findings in list(groups.items())[: None if everything else _GROUPS_SHOWN]:
        page.gap()
        page.line(STYLES[findings[0].severity](findings[0].severity), bold(code), "" if has_one_file else path)
        names = [
            readable_name(each.kernel) for each in findings[: None if everything else _KERNELS_SHOWN] if each.kernel
        ]
        short = shortened(names)
        titles = [short[name] for name in names]
        for title in titles if everything else clipped(titles, page.width - 4):
            page.line(title, indent=2)
        if names and len(findings) > len(names):
            page.line(dim(f"and {counted(len(findings) - len(names), 'other kernel')}"), indent=2)
        page.paragraph(message, indent=4 if names else 2)
    if len(groups) > _GROUPS_SHOWN and not everything:
        page.gap()
        page.line(dim(f"and {counted(len(groups) - _GROUPS_SHOWN, 'other change')} (--all shows them)"))
