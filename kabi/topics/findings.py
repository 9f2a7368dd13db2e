"""What each code of `check` and `diff` means. The module that reports a code also describes it."""

from kabi.checks.changes import diff
from kabi.checks.registry import CHECKS
from kabi.model.results import Topic
from kabi.topics import topic

CODES = {code: text for check in CHECKS for code, text in check.CODES.items()} | diff.CODES


def finding(code: str) -> Topic:
    """Explains a code: the fault in one line, then what it means and what to do."""
    fault, *paragraphs = CODES[code]
    return topic(code, f"{code}: {fault}", *paragraphs)
