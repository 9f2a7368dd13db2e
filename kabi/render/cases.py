"""What `selftest` shows."""

from collections import Counter
from collections.abc import Sequence

from kabi.model.results import Case, Selftest
from kabi.render.page import Cell, Page, Styled, bad, bold, dim, good

_FAILURES_SHOWN, _DIFFERENCES_SHOWN = 4, 4


def tally(cases: Sequence[Case]) -> Styled:
    counts = Counter(case.status for case in cases)
    words = ", ".join(f"{counts[status]:,} {status}" for status in ("passed", "failed", "skipped") if counts[status])
    return bad(words) if counts["failed"] else good(words) if counts["passed"] else dim(words)


def show_selftest(page: Page, result: Selftest, everything: bool) -> None:
    page.line(bold("selftest"), tally(result.cases))
    suites: dict[tuple[str, str], dict[str, list[Case]]] = {}
    for case in result.cases:
        group = case.name if everything else case.name.partition(": ")[0]
        suites.setdefault((case.suite, case.judge), {}).setdefault(group, []).append(case)
    for (suite, judge), groups in suites.items():
        page.gap()
        page.line(bold(suite), dim(f"judged by {'the model' if judge == 'model' else judge}"))
        page.table((), (_row(name, cases, everything) for name, cases in groups.items()), right=[0])
    show_failures(page, result.cases)


def _row(name: str, cases: list[Case], everything: bool) -> list[Cell]:
    return [tally(cases), name, *([dim(_spelled(cases[0].received))] if everything else [])]


def _spelled(value: object) -> str:
    return " ".join(f"{key}={item}" for key, item in value.items()) if isinstance(value, dict) else str(value)


def show_failures(page: Page, cases: Sequence[Case]) -> None:
    failed = [case for case in cases if case.status == "failed"]
    for case in failed[:_FAILURES_SHOWN]:
        page.gap()
        page.line(bad("failed"), case.name, dim("" if case.judge == "model" else case.judge))
        expected, received = case.expected, case.received
        if isinstance(expected, dict) and isinstance(received, dict):
            keys = [key for key in expected | received if expected.get(key) != received.get(key)]
            rows = ((key, str(expected.get(key)), bad(str(received.get(key)))) for key in keys[:_DIFFERENCES_SHOWN])
            page.table(("", "expected", "received"), rows)
        else:
            page.table((), [(dim("expected"), _spelled(expected)), (dim("received"), bad(_spelled(received)))])
    if len(failed) > _FAILURES_SHOWN:
        page.gap()
        page.line(dim(f"and {len(failed) - _FAILURES_SHOWN} more failures (--json lists them)"))
    skipped = (
        (case.name if case.judge == "model" else case.judge, case.received)
        for case in cases
        if case.status == "skipped"
    )
    for subject, reason in dict.fromkeys(skipped):
        page.gap()
        page.line(dim("skipped"), f"{subject}: {reason}")
