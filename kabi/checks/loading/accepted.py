"""Marks the verdicts whose causes the user has accepted. A verdict itself stays what is true of the file."""

from dataclasses import replace

from kabi.model.findings import Check, Coverage, FileVerdict

_CAUSES = ("no-image", "driver-too-old", "unresolved-symbol")
_SEVERITIES = {"selective": "warning", "partial": "error", "none": "error"}


def with_accepted_verdicts(result: Check) -> list[Coverage]:
    """The result's coverage, once `ignore` and the baseline have had their say on its findings and problems."""
    return [_marked(coverage, result) for coverage in result.coverage]


def _marked(coverage: Coverage, result: Check) -> Coverage:
    files = [replace(file, accepted=_is_accepted(file, coverage.arch, result) or None) for file in coverage.files]
    severity = _SEVERITIES.get(coverage.verdict)
    causes = [file for file in files if file.verdict == "unknown" or _SEVERITIES.get(file.verdict, "") == severity]
    return replace(coverage, files=files, accepted=(bool(causes) and all(file.accepted for file in causes)) or None)


def _is_accepted(file: FileVerdict, arch: str, result: Check) -> bool:
    if file.verdict == "unknown":
        own = [each for each in result.problems if f"{each.path}!".startswith(f"{file.path}!")]
        problems = [each for each in own if each.arch in (None, arch)]
        return bool(problems) and all(problem.ignored for problem in problems)
    severity = _SEVERITIES.get(file.verdict)
    if severity is None:
        return False
    findings = [
        each for each in result.findings if (each.path, each.arch) == (file.path, arch) and each.code in _CAUSES
    ]
    return any(each.was == severity for each in findings) and all(each.severity != severity for each in findings)
