"""What `diff` shows. Kernels that changed alike share one entry."""

from collections import Counter

from kabi.images.names import readable_name
from kabi.model.findings import Diff, Finding
from kabi.model.wording import counted
from kabi.render.findings import ignored_problems, severity_label
from kabi.render.names import clipped, shortened
from kabi.render.page import Page, Styled, bad, bold, dim, good, warn

_GROUPS_SHOWN = 10
_KERNELS_SHOWN = 3
# What the indents of a kernel's line take from its width.
_MARGIN = 4
# A new compiler changes the resources of most kernels, each in its own way. These fold whatever they say.
_FOLDED_CODE = "resources-changed"


def show_diff(page: Page, result: Diff, *, everything: bool) -> None:
    """Shows the verdict, then each change with the kernels that it touches."""
    counts = Counter(finding.code for finding in result.findings)
    tally = ", ".join(f"{count:,} {code}" for code, count in counts.items())
    compared = f"{counted(result.compared, 'kernel')} compared" if result.compared else ""
    page.line(_verdict(result), tally, dim(compared), ignored_problems(result.problems))
    has_one_file = len({finding.path for finding in result.findings}) == 1
    groups = _grouped(result.findings)
    shown = groups if everything else groups[:_GROUPS_SHOWN]
    for alike in shown:
        first = alike[0]
        page.gap()
        page.line(severity_label(first), bold(first.code), "" if has_one_file else first.path)
        _show_change(page, alike, everything=everything)
    if len(shown) < len(groups):
        page.gap()
        page.line(dim(f"and {counted(len(groups) - len(shown), 'other change')} (--all shows them)"))


def _verdict(result: Diff) -> Styled:
    if result.breaks:
        return bad("the ABI is broken")
    if result.fails(strict=True):
        return warn("the ABI may be broken")
    if not result.compared and not result.findings:
        return warn("nothing was compared")
    if not result.is_complete:
        return warn("no break found, but part of the input was not compared")
    return good("no break found")


def _grouped(findings: list[Finding]) -> list[list[Finding]]:
    """Groups the findings that say the same of one file. Notes come last, so that they hide no fault."""
    groups: dict[tuple[str, str, str], list[Finding]] = {}
    for finding in sorted(findings, key=_rank):
        likeness = finding.severity if finding.code == _FOLDED_CODE else finding.message
        groups.setdefault((finding.code, finding.path, likeness), []).append(finding)
    return list(groups.values())


def _rank(finding: Finding) -> tuple[bool, bool]:
    return finding.severity == "note", finding.code == _FOLDED_CODE


def _show_change(page: Page, alike: list[Finding], *, everything: bool) -> None:
    """Shows the kernels of a group, if it is about kernels, and what is said of them."""
    message = alike[0].message
    shown = alike if everything else alike[:_KERNELS_SHOWN]
    names = [readable_name(finding.kernel) for finding in shown if finding.kernel]
    if not names:
        page.paragraph(message, indent=2)
        return
    short = shortened(names)
    titles = [short[name] for name in names]
    if not everything:
        titles = clipped(titles, page.width - _MARGIN)
    has_one_message = all(finding.message == message for finding in alike)
    for title, finding in zip(titles, shown, strict=False):
        page.line(title, indent=2)
        if not has_one_message:
            page.paragraph(finding.message, indent=4)
    if len(names) < len(alike):
        page.line(dim(f"and {counted(len(alike) - len(names), 'other kernel')}"), indent=2)
    if has_one_message:
        page.paragraph(message, indent=4)
