"""What `check --block` shows: whether each GPU accepts the launch, and the kernels that share a limit."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from kabi.images.names import readable_name, short_name
from kabi.model.findings import LAUNCH_OUTCOMES, Finding, LaunchOutcome, LaunchVerdict
from kabi.model.shape import Extents, spelled
from kabi.model.wording import counted
from kabi.render.page import Cell, Page, Styled, bad, bold, dim, good, warn

_LIMITS_SHOWN = 6
_PHRASES: dict[LaunchOutcome, tuple[Callable[[str], Styled], str]] = {
    "accepted": (good, "accepted"),
    "needs-opt-in": (warn, "needs an opt-in"),
    "unknown": (warn, "not judged"),
    "unsafe": (warn, "unsafe"),
    "refused": (bad, "refused"),
}


def show_launch_verdicts(page: Page, verdicts: Sequence[LaunchVerdict]) -> None:
    """Shows the launch as it was understood, and a line for each GPU."""
    if not verdicts:
        return
    page.line(bold("launch"), verdicts[0].launch)
    width = max(len(verdict.gpu) for verdict in verdicts)
    for verdict in verdicts:
        parts = []
        for outcome in reversed(LAUNCH_OUTCOMES):
            if count := verdict.kernels[outcome]:
                style, phrase = _PHRASES[outcome]
                parts.append(style(f"{phrase} for {counted(count, 'kernel')}"))
        page.line(verdict.gpu.ljust(width), *(parts or [warn("not judged")]), indent=2)


def folded(findings: Sequence[Finding]) -> list[list[Finding]]:
    """The findings in groups: together those of a library's kernels that pass one kind of limit, the rest alone."""
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        key: Hashable = finding
        if finding.limit:
            key = (finding.severity, finding.code, finding.path, finding.arch, finding.limit.what)
        groups.setdefault(key, []).append(finding)
    return list(groups.values())


def show_alike(page: Page, findings: Sequence[Finding]) -> None:
    """Sums up a group by what each kernel allows, the tightest first."""
    limited = [(finding.limit.allowed, finding.kernel or "") for finding in findings if finding.limit]
    counts = Counter(allowed for allowed, _ in limited)
    examples = dict(reversed(limited))
    tightest = sorted(counts, key=lambda allowed: (allowed,) if isinstance(allowed, int) else allowed)
    rows: list[list[Cell]] = [
        [_figure(allowed), f"{counts[allowed]:,}", short_name(readable_name(examples[allowed]))]
        for allowed in tightest[:_LIMITS_SHOWN]
    ]
    if rest := tightest[_LIMITS_SHOWN:]:
        rows.append([dim("more"), f"{sum(counts[allowed] for allowed in rest):,}", ""])
    page.line(dim(f"{len(findings):,} findings are of this kind (--all shows each):"), indent=2)
    page.table(("allowed", "kernels", "such as"), rows, right=[0, 1], indent=4)


def _figure(allowed: int | Extents) -> str:
    return f"{allowed:,}" if isinstance(allowed, int) else spelled(allowed)
