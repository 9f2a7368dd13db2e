"""`diff`: did this release change a launch ABI?"""

import os
from collections.abc import Iterable

from kabi.api.inspect import StrPath
from kabi.api.releases import inspect_releases
from kabi.checks.changes.diff import compare
from kabi.checks.changes.files import libraries_by_name, paired_libraries
from kabi.checks.ignoring import with_accepted, with_ignored
from kabi.model.errors import Problem
from kabi.model.findings import Diff, by_severity
from kabi.scan.question import Question


def diff(old: StrPath, new: StrPath, *, ignore: Iterable[str] = (), deep: bool = False) -> Diff:
    """Compares the kernels and targets of two files, packages or directories.

    A finding whose code, path or kernel matches a glob in `ignore` becomes a note, and a problem whose path
    matches is marked `ignored`. Having nothing to compare is a problem.
    """
    old = os.fspath(old)
    new = os.fspath(new)
    question = Question(deep=deep, follows_loaders=True, generic_ir=True)
    before, after = inspect_releases(old, new, question)

    result = Diff(problems=before.problems + after.problems)
    old_libraries = libraries_by_name(old, before.files)
    new_libraries = libraries_by_name(new, after.files)
    for was, now in paired_libraries(old_libraries, new_libraries):
        compare(was, now, result)

    patterns = [ignore] if isinstance(ignore, str) else list(ignore)
    result.problems = with_accepted(result.problems, patterns)
    if not result.compared and not result.findings and result.is_complete:
        nothing = Problem(new, None, f"neither it nor {old} has a kernel that can be compared", "nothing")
        result.problems += with_accepted([nothing], patterns)
    result.findings = by_severity(with_ignored(finding, patterns) for finding in result.findings)
    result.caveats = list(dict.fromkeys(result.caveats))
    return result
