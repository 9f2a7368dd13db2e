"""What `check` shows: the verdict, then each finding."""

from collections import Counter
from itertools import zip_longest

from kabi.model.errors import Problem
from kabi.model.findings import Check, Finding, JudgedRuntime
from kabi.model.wording import counted, listed
from kabi.render.acceptance import folded, show_alike, show_launch_verdicts
from kabi.render.coverage import show_coverage
from kabi.render.page import Cell, Page, Styled, bad, bold, dim, good, warn
from kabi.render.settings import show_reasons, show_settings
from kabi.render.turns import in_turns

_FINDINGS_SHOWN = 5
# A long list of values keeps this many at its start, and as many at its end.
_VALUES_AT_EACH_END = 6
_PLURALS = {"launch": "launches", "kernel launch": "kernel launches", "library": "libraries"}
_STYLES = {"error": bad, "warning": warn, "note": dim}


def show_check(page: Page, result: Check, *, everything: bool) -> None:
    """Shows the verdict for each GPU, what was judged and against which runtime, and the findings."""
    show_coverage(page, result.coverage, everything=everything)
    show_launch_verdicts(page, result.launch_verdicts)
    page.line(*_verdict(result), dim(_scope(result)), ignored_problems(result.problems))
    show_settings(page, result)
    for library in result.followed or ():
        page.line(dim("library"), library.path, dim(f"needed by {library.needed_by}"), indent=2)
    # Binaries that use one runtime in one way share a line.
    runtimes = {(each.release, each.library, each.soname, each.needed): each for each in result.runtimes}
    for runtime in runtimes.values():
        _show_runtime(page, runtime)
    groups = [[each] for each in result.findings] if everything else _most_varied(folded(result.findings))
    for group in groups:
        finding = group[0]
        page.gap()
        page.line(severity_label(finding), bold(finding.code), finding.arch or "", finding.path)
        page.paragraph(finding.message, indent=2)
        show_reasons(page, group)
        _show_sides(page, finding, everything=everything)
        if len(group) > 1:
            show_alike(page, group)
    shown = Counter(finding.code for group in groups for finding in group)
    if rest := Counter(finding.code for finding in result.findings) - shown:
        page.gap()
        page.paragraph(dim(f"and {rest.total():,} more: {tally(rest)} (--all shows every finding)"))


def _most_varied(groups: list[list[Finding]]) -> list[list[Finding]]:
    """Picks the groups that fit a screen: the gravest, and among those the least alike."""
    firsts = [group[0] for group in groups]
    order = in_turns(((first.severity, first.code), first.path) for first in firsts)
    order.sort(key=lambda index: list(_STYLES).index(firsts[index].severity))
    return [groups[index] for index in sorted(order[:_FINDINGS_SHOWN])]


def tally(counts: Counter[str]) -> str:
    """Counts findings by their code: "2 no-image, 1 stub-kernel"."""
    return ", ".join(f"{count:,} {code}" for code, count in counts.items())


def verdict_words(result: Check) -> str:
    """The verdict and what was judged, as one plain phrase."""
    verdict = ", ".join(part.text for part in _verdict(result))
    return "; ".join(filter(None, (verdict, _scope(result))))


def severity_label(finding: Finding) -> Styled:
    """Returns the finding's severity, in its colour."""
    return _STYLES[finding.severity](finding.severity)


def ignored_problems(problems: list[Problem]) -> Styled:
    """Says how many problems `--ignore` accepted. It is empty if there are none."""
    count = sum(1 for problem in problems if problem.ignored)
    return dim(f"{counted(count, 'problem')} ignored" if count else "")


def _scope(result: Check) -> str:
    """Says what was judged."""
    phrases = {noun: counted(count, noun, _PLURALS.get(noun)) for noun, count in result.judged.items() if count}
    if "library" in phrases:
        phrases["library"] += f", {counted(result.counts.kernels, 'kernel')}"
    return f"judged {listed(phrases.values())}" if phrases else ""


def _verdict(result: Check) -> list[Styled]:
    if result.findings:
        counts = Counter(finding.severity for finding in result.findings)
        return [_STYLES[severity](counted(count, severity)) for severity, count in counts.items()]
    if not any(result.judged.values()):
        return [warn("nothing was judged")]
    if not result.is_complete:
        return [warn("no fault found, but part of the input was not judged")]
    return [good("no fault found")]


def _show_runtime(page: Page, runtime: JudgedRuntime) -> None:
    """Shows a runtime's file, and also its soname and the name that was asked for where those differ."""
    library = runtime.library or ""
    file_name = library.rpartition("/")[2]
    parts: list[Cell] = [dim("runtime"), f"libomptarget {runtime.release}", library]
    has_other_soname = bool(library) and runtime.soname not in (None, file_name)
    if has_other_soname:
        parts.append(f"soname {runtime.soname}")
    if runtime.needed and (has_other_soname or runtime.needed != file_name):
        parts.append(dim(f"asked for as {runtime.needed}"))
    page.line(*parts, indent=2)


def _show_sides(page: Page, finding: Finding, *, everything: bool) -> None:
    """Shows the values that are sent beside those that are expected, if the finding has them."""
    pairs = zip_longest(finding.sent or (), finding.expected or (), fillvalue="nothing")
    rows: list[list[Cell]] = []
    for place, (sent, expected) in enumerate(pairs):
        rows.append([str(place), sent if sent == expected else bad(sent), expected])
    if len(rows) > 2 * _VALUES_AT_EACH_END and not everything:
        ellipsis: list[Cell] = ["", dim("..."), ""]
        rows = [*rows[:_VALUES_AT_EACH_END], ellipsis, *rows[-_VALUES_AT_EACH_END:]]
    if rows:
        page.table(("place", "sent", "expected"), rows, right=[0], indent=4)
