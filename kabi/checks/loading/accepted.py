"""Marks the verdicts whose causes the user has accepted. A verdict itself stays what is true of the file."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace

from kabi.model.errors import Problem
from kabi.model.findings import Check, Coverage, FileVerdict, Finding

_CAUSES = ("no-image", "driver-too-old", "unresolved-symbol")
_SEVERITIES = {"selective": "warning", "partial": "error", "none": "error"}


class _Causes:
    """A result's findings and problems by file, since a package can have thousands of files."""

    def __init__(self, result: Check) -> None:
        self.findings: dict[tuple[str, str | None], list[Finding]] = defaultdict(list)
        for finding in result.findings:
            if finding.code in _CAUSES:
                self.findings[finding.path, finding.arch].append(finding)
        self._problems = sorted(result.problems, key=_as_container)

    def problems_in(self, path: str) -> list[Problem]:
        """The problems of a file and of its members."""
        start = bisect_left(self._problems, f"{path}!", key=_as_container)
        end = bisect_left(self._problems, path + chr(ord("!") + 1), key=_as_container)
        return self._problems[start:end]


def _as_container(problem: Problem) -> str:
    return f"{problem.path}!"


def with_accepted_verdicts(result: Check) -> list[Coverage]:
    """The result's coverage, once `ignore` and the baseline have had their say on its findings and problems."""
    found = _Causes(result)
    return [_marked(coverage, found) for coverage in result.coverage]


def _marked(coverage: Coverage, found: _Causes) -> Coverage:
    files = [replace(file, accepted=_is_accepted(file, coverage.arch, found) or None) for file in coverage.files]
    severity = _SEVERITIES.get(coverage.verdict)
    causes = [file for file in files if file.verdict == "unknown" or _SEVERITIES.get(file.verdict, "") == severity]
    return replace(coverage, files=files, accepted=(bool(causes) and all(file.accepted for file in causes)) or None)


def _is_accepted(file: FileVerdict, arch: str, found: _Causes) -> bool:
    if file.verdict == "unknown":
        problems = [each for each in found.problems_in(file.path) if each.arch in (None, arch)]
        return bool(problems) and all(problem.ignored for problem in problems)
    severity = _SEVERITIES.get(file.verdict)
    if severity is None:
        return False
    findings = found.findings[file.path, arch]
    return any(each.was == severity for each in findings) and all(each.severity != severity for each in findings)
