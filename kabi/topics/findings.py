"""What each code of `check` and `diff` means. The module that reports a code also describes it."""

from kabi.checks.codes import CODES
from kabi.model.results import Topic
from kabi.topics import topic

__all__ = ["CODES", "finding"]


def finding(code: str) -> Topic:
    """Explains a code: the fault in one line, then what it means and what to do."""
    fault, *paragraphs = CODES[code]
    return topic(code, f"{code}: {fault}", *paragraphs)
