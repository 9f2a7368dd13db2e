"""What `ignore` accepts: a finding becomes a note, and a problem is marked."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import Target
from kabi.images.names import bare_names, readable_name
from kabi.model.binary import Binary
from kabi.model.errors import Problem
from kabi.model.findings import Finding
from kabi.model.paths import with_slashes
from kabi.model.settings import Ignore
from kabi.model.wording import listed
from kabi.scan.selection import glob

_ANY_FOLDER = re.compile(r"^(?:\.|\*+)/")


class Ignoring:
    """The entries of one run, which remembers those that matched."""

    def __init__(self, entries: Iterable[Ignore], gpus: Iterable[Target] = ()) -> None:
        self._gpus_of = {entry: [registry.gpu_named(name) for name in entry.gpus] for entry in entries}
        self._arches = [str(gpu) for gpu in gpus]
        self._used: set[Ignore] = set()
        self._findings: list[Finding] = []

    def applied(self, finding: Finding) -> Finding:
        """The finding as a note if it is accepted; otherwise as it is."""
        candidates = [entry for entry in self._gpus_of if _allows(entry, finding.code)]
        if not candidates:
            return finding
        self._findings.append(finding)
        whole = [each for each in candidates if _matches_file(each, finding.path) or _matches_code(each, finding.code)]
        entries = self._accepting([whole], finding.arch)
        if not entries:
            entries = self._accepting(_for_each_kernel(finding, whole, candidates), finding.arch)
        return finding.accepted("ignore", _reason(entries)) if entries else finding

    def marked(self, problems: Iterable[Problem]) -> list[Problem]:
        """The distinct problems, each marked if it is accepted."""
        return list(dict.fromkeys(map(self._marked, problems)))

    def accepts(self, problem: Problem) -> bool:
        return bool(self._marked(problem).ignored)

    def without_accepted(self, files: list[Binary]) -> list[Binary]:
        """Leaves out the unread files that the user accepts, so that what lies around them still gets a verdict."""
        return [file for file in files if not self._is_set_aside(file)]

    def unused(self, own_codes: Collection[str], *, judges_the_files_gpus: bool = False) -> list[str]:
        """A sentence for each entry that matched nothing, but for those that are there for another run."""
        idle = [entry for entry in self._gpus_of if entry not in self._used and not _is_for_another(entry, own_codes)]
        if not judges_the_files_gpus:
            idle = [entry for entry in idle if any(self._holds_on(entry, arch) for arch in self._arches_of(None))]
        return [f"{_described(entry)} matches nothing" for entry in idle if not self._names_a_kernel(entry)]

    def _names_a_kernel(self, entry: Ignore) -> bool:
        """Whether the entry matches any kernel of a finding. `applied` stops at the first that nothing matches."""
        findings = [each for each in self._findings if _allows(entry, each.code)]
        held = [each for each in findings if any(self._holds_on(entry, arch) for arch in self._arches_of(each.arch))]
        return any(_naming(symbol, [entry]) for symbol in {symbol for each in held for symbol in _symbols(each)})

    def _marked(self, problem: Problem) -> Problem:
        entries = [each for each in self._gpus_of if _allows(each, problem.kind or "")]
        accepting = self._accepting([[each for each in entries if _matches_file(each, problem.path)]], problem.arch)
        return replace(problem, ignored=True, reason=_reason(accepting)) if accepting else problem

    def _is_set_aside(self, file: Binary) -> bool:
        if not file.problems or not all(map(self.accepts, file.problems)):
            return False
        # One damaged member would leave its whole static library unjudged.
        return not file.images or file.archive is not None

    def _accepting(self, parts: list[list[Ignore]], arch: str | None) -> list[Ignore]:
        """The entries that hold, if each part has one on each GPU."""
        arches = self._arches_of(arch)
        distinct = dict.fromkeys(map(tuple, parts))
        holding = [[entry for entry in part if self._holds_on(entry, each)] for part in distinct for each in arches]
        entries = list(dict.fromkeys(entry for part in holding for entry in part))
        self._used.update(entries)
        return entries if all(holding) else []

    def _arches_of(self, arch: str | None) -> Sequence[str | None]:
        """What is about no GPU in particular is about all of the run's."""
        return [arch] if arch or not self._arches else self._arches

    def _holds_on(self, entry: Ignore, arch: str | None) -> bool:
        if not entry.gpus:
            return True
        target = registry.parse(arch) if arch else None
        if target is None:
            return False
        return any(
            gpu.processor == target.processor and gpu.features <= target.features for gpu in self._gpus_of[entry]
        )


def _reason(entries: list[Ignore]) -> str | None:
    return "; ".join(dict.fromkeys(entry.reason for entry in entries if entry.reason)) or None


def _allows(entry: Ignore, code: str) -> bool:
    return entry.code is None or _matches(entry.code, [code])


def _symbols(finding: Finding) -> Sequence[str]:
    return finding.kernels or ([finding.kernel] if finding.kernel else [])


def _for_each_kernel(finding: Finding, whole: list[Ignore], candidates: list[Ignore]) -> list[list[Ignore]]:
    """The entries that match each kernel, up to the first with none. A finding is accepted once all of them are."""
    parts = []
    for symbol in _symbols(finding):
        naming = _naming(symbol, candidates)
        parts.append(whole + naming)
        if not naming:
            break
    return parts


def _matches_code(entry: Ignore, code: str) -> bool:
    return entry.pattern is not None and _matches(entry.pattern, [code])


def _matches_file(entry: Ignore, path: str | None) -> bool:
    """Whether the glob matches the path or the file's name or, if it has a slash, the path from any folder on."""
    if entry.pattern is None:
        return True
    if path is None:
        return False
    # A pattern that was written on Windows serves on every system.
    pattern, path = (text.replace("\\", "/") for text in (entry.pattern, path))
    if "/" not in pattern:
        name_start = max(path.rfind("/"), path.rfind("!")) + 1
        return _matches(pattern, [path, path[name_start:]])
    # */_c.so also means one that lies in no folder.
    from_any_folder = "*[/!]" + _ANY_FOLDER.sub("", pattern)
    return _matches(from_any_folder, [f"/{path}"]) or _matches(pattern, _from_the_file(entry, path))


def _from_the_file(entry: Ignore, path: str) -> list[str]:
    """The ways to write a path from the folder of the entry's configuration."""
    if entry.file:
        # On Windows, no path leads to another drive.
        with suppress(ValueError):
            relative = with_slashes(os.path.relpath(path, os.path.dirname(entry.file) or "."))  # noqa: PTH120
            return [relative, f"./{relative}"]
    return []


def _naming(symbol: str, entries: list[Ignore]) -> list[Ignore]:
    """The entries that match any name by which a person may call a kernel."""
    name = readable_name(symbol)
    names = [symbol, name, *bare_names(name)]
    return [entry for entry in entries if entry.pattern and _matches(entry.pattern, names)]


def _matches(pattern: str, names: Iterable[str]) -> bool:
    return any(map(glob(pattern).match, names))


def _is_for_another(entry: Ignore, own_codes: Collection[str]) -> bool:
    """Whether an entry of the file, which `check` and `diff` share, names only codes that this command never gives."""
    if entry.file is None:
        return False
    from kabi.checks.codes import CODES

    named = [code for code in CODES if _matches(entry.code or entry.pattern or "", [code])]
    return bool(named) and not any(code in own_codes for code in named)


def _described(entry: Ignore) -> str:
    if entry.file is None:
        return f"--ignore {shlex.quote(entry.pattern or '')}"
    what = " in ".join(filter(None, [entry.code, entry.pattern and f"'{entry.pattern}'"]))
    where = f" on {listed(entry.gpus)}" if entry.gpus else ""
    return f"{entry.file}: the ignore of {what}{where}"
