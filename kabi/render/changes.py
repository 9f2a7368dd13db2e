"""What `diff` shows. Kernels that changed alike share one entry."""

from collections import Counter
from typing import get_args

from kabi.images.names import readable_name
from kabi.model.findings import Diff, Finding
from kabi.model.terms import Severity
from kabi.model.wording import counted
from kabi.render.findings import ignored_problems, severity_label, tally
from kabi.render.names import clipped, shortened
from kabi.render.page import Page, Styled, bad, bold, dim, good, warn
from kabi.render.settings import show_reasons, show_settings

_GROUPS_SHOWN = 10
_KERNELS_SHOWN = 3
# What the indents of a kernel's line take from its width.
_MARGIN = 4
# What a release is least likely to mean comes first. Kernels come and go by the thousand in a library of templates.
_CODES_IN_ORDER = (
    "target-dropped",
    "layout-changed",
    "bounds-changed",
    "needs-feature",
    "kernel-removed",
    "target-added",
    "kernel-added",
    "resources-changed",
)
# A new compiler changes the resources of most kernels, each in its own way. These fold whatever they say.
_FOLDED_CODE = "resources-changed"


def show_diff(page: Page, result: Diff, *, everything: bool) -> None:
    """Shows the verdict, then each change with the kernels that it touches."""
    findings = sorted(result.findings, key=_rank)
    changes = tally(Counter(finding.code for finding in findings))
    compared = f"{counted(result.compared, 'kernel')} compared" if result.compared else ""
    page.line(_verdict(result), changes, dim(compared), ignored_problems(result.problems))
    show_settings(page, result)
    paths = _short_paths({finding.path for finding in findings})
    groups = _grouped(findings)
    shown = groups if everything else groups[:_GROUPS_SHOWN]
    for alike in shown:
        first = alike[0]
        page.gap()
        page.line(severity_label(first), bold(first.code), paths[first.path])
        _show_change(page, alike, everything=everything)
        show_reasons(page, alike)
    if len(shown) < len(groups):
        page.gap()
        rest = Counter(finding.code for alike in groups[len(shown) :] for finding in alike)
        page.paragraph(dim(f"and {tally(rest)} (--all shows them)"))


def verdict_words(result: Diff) -> str:
    """The verdict and the count of each code, as one plain phrase."""
    changes = tally(Counter(finding.code for finding in sorted(result.findings, key=_rank)))
    return "; ".join(filter(None, (_verdict(result).text, changes)))


def alike_changes(result: Diff) -> list[list[Finding]]:
    """The findings in the screen's groups and order."""
    return _grouped(sorted(result.findings, key=_rank))


def _short_paths(paths: set[str]) -> dict[str, str]:
    """Each path without the package that all of them are in. A sole file outside a package needs no name."""
    packages = {path.partition("!")[0] for path in paths}
    return {path: path.partition("!")[2] if len(packages) == 1 else path for path in paths}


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
    """Groups the findings that say the same of one file."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        likeness = "" if finding.code == _FOLDED_CODE else finding.message
        groups.setdefault((finding.code, finding.severity, finding.path, likeness), []).append(finding)
    return list(groups.values())


def _rank(finding: Finding) -> tuple[int, int]:
    """Notes come last, so that they hide no fault."""
    return get_args(Severity).index(finding.severity), _CODES_IN_ORDER.index(finding.code)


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
