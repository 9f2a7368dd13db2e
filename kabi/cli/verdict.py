"""How `check` and `diff` end: the result in the format that was asked for, and the exit status."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import click

from kabi.cli.output import Status, present, tell
from kabi.model.errors import Problem
from kabi.model.findings import Check, Diff
from kabi.render.page import Page


def chosen_format(form: str | None, as_json: bool) -> str:
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"give either --json or --format {form}", click.get_current_context())
    return "json" if as_json else form or "text"


def conclude(result: Check | Diff, form: str, show: Callable[[Page], None], *, strict: bool) -> Status:
    """Prints the result, with `show` if it is text, and returns the exit status, which no format changes."""
    status = _status(result, strict)
    if form == "sarif":
        _print_sarif(result, status)
    elif form == "github":
        _print_annotations(result)
        _append_job_summary(result)
    else:
        present(result, form == "json", show)
    tell(result.problems)
    tell(result.caveats, "caveat: ")
    return status


def print_failure(problem: Problem, form: str) -> None:
    """A command that could not be done still leaves a log to upload, or an annotation."""
    result = Check(problems=[problem])
    if form == "sarif":
        _print_sarif(result, Status.UNUSABLE)
    else:
        _print_annotations(result)


def _status(result: Check | Diff, strict: bool) -> Status:
    if result.fails(strict):
        return Status.FAULT
    if isinstance(result, Check) and result.error:
        return Status.UNUSABLE
    return Status.DONE if result.is_complete else Status.INCOMPLETE


def _print_sarif(result: Check | Diff, status: Status) -> None:
    from kabi.render.ci.sarif import log_of

    print(json.dumps(log_of(result, status), indent=2 if sys.stdout.isatty() else None))


def _print_annotations(result: Check | Diff) -> None:
    from kabi.render.ci.annotations import annotations

    for line in annotations(result):
        print(line)


def _append_job_summary(result: Check | Diff) -> None:
    from kabi.render.ci.job_summary import MOST_BYTES, job_summary

    path = os.environ.get("GITHUB_STEP_SUMMARY")
    if not path:
        return
    try:
        with Path(path).open("ab") as file:
            summary = job_summary(result, MOST_BYTES - os.fstat(file.fileno()).st_size)
            file.write(summary or b"")
        cause = None if summary else "it is at GitHub's limit of 1 MiB"
    except OSError as error:
        cause = error.strerror
    if cause:
        tell([f"{path}: cannot write the job summary ($GITHUB_STEP_SUMMARY): {cause}"])
