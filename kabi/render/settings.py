"""Shows which files a run took its settings from, and why a finding was accepted."""

from collections.abc import Sequence

from kabi.model.findings import Check, Diff, Finding
from kabi.render.page import Page, dim


def show_settings(page: Page, result: Check | Diff) -> None:
    """A line for the configuration, with what the screen does not show otherwise, and one for a baseline."""
    if result.config:
        drivers = result.configured_drivers if isinstance(result, Check) else []
        settings = [f"driver {driver}" for driver in drivers]
        if result.strict:
            settings.append("strict")
        page.line(dim("config"), result.config, dim(", ".join(settings)), indent=2)
    if isinstance(result, Check) and result.baseline:
        known = sum(finding.accepted_by == "baseline" for finding in result.findings)
        new = sum(finding.severity != "note" for finding in result.findings)
        page.line(dim("baseline"), result.baseline, dim(f"{known:,} known, {new:,} new"), indent=2)


def show_reasons(page: Page, findings: Sequence[Finding]) -> None:
    """Shows why the findings of a group are only notes, where that was said."""
    for reason in dict.fromkeys(finding.reason for finding in findings if finding.reason):
        page.paragraph(f"Accepted: {reason}", indent=2)
