"""`diff`: did this release change a launch ABI?"""

import os

from kabi.api.inspect import StrPath
from kabi.api.releases import inspect_releases
from kabi.checks.changes.diff import compare
from kabi.checks.changes.files import libraries_by_name, paired_libraries
from kabi.model.findings import Diff, by_severity
from kabi.scan.question import Question


def diff(old: StrPath, new: StrPath, *, deep: bool = False) -> Diff:
    """Compares the kernels and targets of two files, wheels or directories."""
    old = os.fspath(old)
    new = os.fspath(new)
    question = Question(deep=deep, follows_loaders=True)
    before, after = inspect_releases(old, new, question)

    result = Diff(problems=before.problems + after.problems)
    old_libraries = libraries_by_name(old, before.files)
    new_libraries = libraries_by_name(new, after.files)
    for was, now in paired_libraries(old_libraries, new_libraries):
        compare(was, now, result)
    if not result.compared and not result.findings:
        result.caveats.append("neither side has a kernel")
    result.findings = by_severity(result.findings)
    result.caveats = list(dict.fromkeys(result.caveats))
    return result
