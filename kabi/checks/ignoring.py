"""What `--ignore` accepts: a finding becomes a note, and a problem is marked."""

import re
from dataclasses import replace

from kabi.images.names import bare_names, readable_name
from kabi.model.binary import Binary
from kabi.model.errors import Problem
from kabi.model.findings import Finding
from kabi.scan.selection import glob


def with_ignored(finding: Finding, patterns: list[str]) -> Finding:
    """The finding as a note if a glob matches its code, its path or its kernel; otherwise as it is."""
    if patterns and _is_ignored(finding, patterns):
        return replace(finding, severity="note")
    return finding


def with_accepted(problems: list[Problem], patterns: list[str]) -> list[Problem]:
    """The distinct problems, each marked if a glob matches its path."""
    marked = (replace(each, ignored=True) if is_accepted(each, patterns) else each for each in problems)
    return list(dict.fromkeys(marked))


def is_accepted(problem: Problem, patterns: list[str]) -> bool:
    return problem.path is not None and _matches_path(problem.path, patterns)


def without_accepted(files: list[Binary], patterns: list[str]) -> list[Binary]:
    """Leaves out the unread files that the user accepts, so that what lies around them still gets a verdict."""
    return [file for file in files if not _is_set_aside(file, patterns)]


def _is_set_aside(file: Binary, patterns: list[str]) -> bool:
    if not file.problems or not all(is_accepted(problem, patterns) for problem in file.problems):
        return False
    # One damaged member would leave its whole static library unjudged.
    return not file.images or file.archive is not None


def _matches_path(path: str, patterns: list[str]) -> bool:
    """Whether a glob matches the path or the file's name or, if it has a slash, the path from any folder on."""
    tails = [path[separator.end() :] for separator in re.finditer("[!/]", path)]
    with_slash = [pattern for pattern in patterns if "/" in pattern]
    return _matches([path, *tails[-1:]], patterns) or _matches(tails, with_slash)


def _is_ignored(finding: Finding, globs: list[str]) -> bool:
    if _matches([finding.code], globs) or _matches_path(finding.path, globs):
        return True
    if finding.kernels:
        # A finding about several kernels is ignored once all of them are.
        return all(_matches(_kernel_names(symbol), globs) for symbol in finding.kernels)
    if finding.kernel:
        return _matches(_kernel_names(finding.kernel), globs)
    return False


def _kernel_names(symbol: str) -> list[str]:
    """Every name by which a person may call a kernel."""
    name = readable_name(symbol)
    return [symbol, name, *bare_names(name)]


def _matches(names: list[str], globs: list[str]) -> bool:
    return any(pattern.match(name) for pattern in map(glob, globs) for name in names)
