"""The code of every finding, of `check` and of `diff`."""

from kabi.checks.changes import diff
from kabi.checks.registry import CHECKS

CODES = {code: text for check in CHECKS for code, text in check.CODES.items()} | diff.CODES
