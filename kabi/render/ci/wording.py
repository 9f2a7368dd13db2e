"""Findings and problems in words that stand alone, away from the screen's headings."""

from kabi.images.names import readable_name
from kabi.model.errors import Problem
from kabi.model.findings import Finding
from kabi.render.names import clipped

# A template's name can fill pages, and GitHub cuts off what follows it.
_NAME_WIDTH = 300


def kernel_title(finding: Finding) -> str:
    """The name of the finding's kernel. It is empty if there is none."""
    return clipped([readable_name(finding.kernel)], _NAME_WIDTH)[0] if finding.kernel else ""


def sentence(finding: Finding) -> str:
    """The file, the kernel unless the message names it, and the message."""
    is_named = finding.kernels or (finding.kernel and readable_name(finding.kernel) in finding.message)
    parts = (finding.path, "" if is_named else kernel_title(finding), message_of(finding))
    return ": ".join(filter(None, parts))


def message_of(finding: Finding) -> str:
    """The message, and why the finding is only a note if it was accepted."""
    return f"{finding.message} ({acceptance(finding)})" if finding.accepted_by else finding.message


def acceptance(finding: Finding) -> str:
    """How an accepted finding was accepted."""
    return "in the baseline" if finding.accepted_by == "baseline" else _ignored(finding.reason)


def problem_words(problem: Problem) -> str:
    return f"{problem} ({_ignored(problem.reason)})" if problem.ignored else str(problem)


def _ignored(reason: str | None) -> str:
    return f"ignored: {reason}" if reason else "ignored"
