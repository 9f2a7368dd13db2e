"""What `selftest` shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from kabi.model.results import Case, Selftest
from kabi.model.wording import counted
from kabi.render.page import Cell, Page, Styled, bad, bold, dim, good

_FAILURES_SHOWN = 4
_DIFFERENCES_SHOWN = 4
_MODEL = "model"
_ABSENT = "(absent)"


def tally(cases: Sequence[Case]) -> Styled:
    """How many cases passed, failed and were skipped, in the colour of the worst."""
    counts = Counter(case.status for case in cases)
    words = ", ".join(f"{counts[status]:,} {status}" for status in ("passed", "failed", "skipped") if counts[status])
    if counts["failed"]:
        return bad(words)
    return good(words) if counts["passed"] else dim(words)


def show_selftest(page: Page, result: Selftest, *, everything: bool) -> None:
    page.line(bold("selftest"), tally(result.cases))
    suites: dict[tuple[str, str], list[Case]] = {}
    for case in result.cases:
        suites.setdefault((case.suite, case.judge), []).append(case)
    for (suite, judge), cases in suites.items():
        page.gap()
        page.line(bold(suite), dim(f"judged by {'the model' if judge == _MODEL else judge}"))
        page.table((), _single_rows(cases) if everything else _grouped_rows(cases), right=[0])
    show_failures(page, result.cases)


def _single_rows(cases: Sequence[Case]) -> list[list[Cell]]:
    return [[tally([case]), case.name, dim(_spelled(case.received))] for case in cases]


def _grouped_rows(cases: Sequence[Case]) -> list[list[Cell]]:
    """One row for the cases whose names are alike up to the colon."""
    groups: dict[str, list[Case]] = {}
    for case in cases:
        groups.setdefault(case.name.partition(": ")[0], []).append(case)
    return [[tally(members), name] for name, members in groups.items()]


def _spelled(value: object) -> str:
    if not isinstance(value, dict):
        return str(value)
    pairs = []
    for key, item in value.items():
        pairs.append(f"{key}=({_spelled(item)})" if isinstance(item, dict) else f"{key}={item}")
    return " ".join(pairs)


def show_failures(page: Page, cases: Sequence[Case]) -> None:
    """Shows what differs in the first failed cases, and why any were skipped."""
    failed = [case for case in cases if case.status == "failed"]
    for case in failed[:_FAILURES_SHOWN]:
        _show_failure(page, case)
    if len(failed) > _FAILURES_SHOWN:
        page.gap()
        page.line(dim(f"and {counted(len(failed) - _FAILURES_SHOWN, 'more failure')} (--json lists them)"))
    reasons = [_reason_for_skipping(case) for case in cases if case.status == "skipped"]
    for reason in dict.fromkeys(reasons):
        page.gap()
        page.line(dim("skipped"), reason)


def _reason_for_skipping(case: Case) -> str:
    subject = case.name if case.judge == _MODEL else case.judge
    return f"{subject}: {case.received}"


def _show_failure(page: Page, case: Case) -> None:
    page.gap()
    page.line(bad("failed"), case.name, dim("" if case.judge == _MODEL else case.judge))
    if not (isinstance(case.expected, dict) and isinstance(case.received, dict)):
        page.table((), [(dim("expected"), _spelled(case.expected)), (dim("received"), bad(_spelled(case.received)))])
        return
    rows = list(_differences(case.expected, case.received))
    page.table(("", "expected", "received"), rows[:_DIFFERENCES_SHOWN])
    if len(rows) > _DIFFERENCES_SHOWN:
        page.line(dim(f"and {counted(len(rows) - _DIFFERENCES_SHOWN, 'more difference')}"), indent=2)


def _differences(expected: dict[str, Any], received: dict[str, Any], within: str = "") -> Iterator[list[Cell]]:
    """A row for each value that differs, named by the keys that lead to it: `entry 3, size`."""
    for key in expected | received:
        wanted = expected.get(key, _ABSENT)
        found = received.get(key, _ABSENT)
        if isinstance(wanted, dict) and isinstance(found, dict):
            yield from _differences(wanted, found, f"{within}{key}, ")
        elif wanted != found:
            yield [f"{within}{key}", _spelled(wanted), bad(_spelled(found))]
