"""Findings as a SARIF 2.1.0 log, in the part of it that GitHub's code scanning reads."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from kabi import __version__
from kabi.images.names import readable_name
from kabi.model.codec import plain
from kabi.model.errors import Problem
from kabi.model.findings import Check, Diff, Finding
from kabi.model.wording import counted, printable
from kabi.render.ci.fingerprints import fingerprints
from kabi.render.ci.places import file_and_members, in_repository, source_line
from kabi.render.ci.sarif_text import message, rules
from kabi.render.ci.wording import acceptance, problem_words, sentence

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub refuses a whole log that has more.
_MOST_RESULTS = 25_000


def log_of(result: Check | Diff, status: int) -> Json:
    """The log of a command that ends with this exit status."""
    files = _Artifacts()
    notifications = [_problem(problem, files) for problem in result.problems]
    notifications += [_notification("note", "caveat", caveat) for caveat in result.caveats]
    findings = result.findings[:_MOST_RESULTS]
    if left_out := len(result.findings) - len(findings):
        words = f"this log lacks the mildest {counted(left_out, 'finding')}, to stay within GitHub's limit"
        notifications.append(_notification("warning", "limit", f"{words}; --json lists all"))
    results = [_result(*pair, files) for pair in zip(findings, fingerprints(findings), strict=True)]
    invocation = {
        "executionSuccessful": result.is_complete,
        "exitCode": status,
        "toolExecutionNotifications": notifications,
    }
    run: Json = {
        "tool": {"driver": {"name": "kabi", "version": __version__, "rules": rules()}},
        "invocations": [invocation],
        "artifacts": files.entries,
        "results": results,
    }
    if isinstance(result, Check):
        run["properties"] = {"coverage": plain(result.coverage), "judged": plain(result.counts)}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


@dataclass(slots=True)
class _Artifacts:
    """The files that a log names, each with its place in `entries`.

    A member is named by its path inside its package. GitHub opens a new alert whenever a location changes, and the
    package's own name does with each version.
    """

    entries: list[Json] = field(default_factory=list)
    _indices: dict[tuple[str, int | None], int] = field(default_factory=dict)

    def location(self, file: str, members: Sequence[str] = ()) -> Json:
        index = self._index(_file_uri(file), None)
        for member in members:
            index = self._index(_member_uri(member), index)
        return {"physicalLocation": {"artifactLocation": {**self.entries[index]["location"], "index": index}}}

    def binary(self, path: str) -> Json:
        file, *members = file_and_members(path)
        return self.location(file, members)

    def _index(self, uri: str, parent: int | None) -> int:
        if (uri, parent) not in self._indices:
            self._indices[uri, parent] = len(self.entries)
            nesting = {} if parent is None else {"parentIndex": parent}
            self.entries.append({"location": {"uri": uri}, **nesting})
        return self._indices[uri, parent]


def _file_uri(file: str) -> str:
    path = in_repository(file)
    uri = _quoted(path.as_posix())
    return f"file:///{uri.lstrip('/')}" if path.is_absolute() else uri


def _member_uri(name: str) -> str:
    """A relative path whatever the name, which could otherwise be read as a host or lead out of the repository."""
    inside = posixpath.normpath(f"/{name}").lstrip("/")
    return _quoted(inside or ".")


def _quoted(path: str) -> str:
    """A URI stands for UTF-8, which not every name is."""
    return quote(path, errors="backslashreplace")


def _result(finding: Finding, fingerprint: str, files: _Artifacts) -> Json:
    location = files.binary(finding.path)
    related = []
    if source := source_line(finding):
        related.append(location)
        location = files.location(source.file)
        location["physicalLocation"]["region"] = {"startLine": source.line}
    if finding.kernel:
        name = printable(readable_name(finding.kernel))
        location["logicalLocations"] = [{"name": name, "decoratedName": printable(finding.kernel), "kind": "function"}]
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": message(sentence(finding)),
        "locations": [location],
        "relatedLocations": related,
        # GitHub reads no other key, and would otherwise hash the first line of a binary.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "suppressions": _suppressions(finding),
        "properties": {"arch": finding.arch} if finding.arch else {},
    }


def _suppressions(finding: Finding) -> list[Json]:
    if not finding.accepted_by:
        return []
    return [{"kind": "external", "status": "accepted", "justification": acceptance(finding)}]


def _problem(problem: Problem, files: _Artifacts) -> Json:
    level = "note" if problem.ignored else "error"
    notification = _notification(level, problem.kind or "usage", problem_words(problem))
    if problem.path:
        notification["locations"] = [files.binary(problem.path)]
    return notification


def _notification(level: str, kind: str, text: str) -> Json:
    return {"level": level, "descriptor": {"id": kind}, "message": message(text)}
