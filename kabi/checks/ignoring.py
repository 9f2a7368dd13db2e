"""What `ignore` accepts: a finding becomes a note, and a problem is marked."""

import os
import re
import shlex
from collections.abc import Collection, Iterable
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


class Ignoring:
    """The entries of one run, which remembers those that matched."""

    def __init__(self, entries: Iterable[Ignore], gpus: Iterable[Target] = ()) -> None:
        self._gpus_of = {entry: [registry.gpu_named(name) for name in entry.gpus] for entry in entries}
        self._arches = [str(gpu) for gpu in gpus]
        self._used: set[Ignore] = set()

    def applied(self, finding: Finding) -> Finding:
        """The finding as a note if it is accepted; otherwise as it is."""
        candidates = [entry for entry in self._gpus_of if _matches(entry.code or "*", [finding.code])]
        if not candidates:
            return finding
        whole = [each for each in candidates if _matches_file(each, finding.path) or _matches_code(each, finding.code)]
        by_kernel = [each for each in candidates if each not in whole]
        # A finding about several kernels is accepted once all of them are.
        symbols = finding.kernels or filter(None, [finding.kernel])
        parts = [whole + _naming(symbol, by_kernel) for symbol in symbols] if by_kernel else []
        entries = self._accepting(parts or [whole], finding.arch)
        return finding.accepted("ignore", _reason(entries)) if entries else finding

    def marked(self, problems: Iterable[Problem]) -> list[Problem]:
        """The distinct problems, each marked if it is accepted."""
        return list(dict.fromkeys(map(self._marked, problems)))

    def accepts(self, problem: Problem) -> bool:
        return bool(self._marked(problem).ignored)

    def without_accepted(self, files: list[Binary]) -> list[Binary]:
        """Leaves out the unread files that the user accepts, so that what lies around them still gets a verdict."""
        return [file for file in files if not self._is_set_aside(file)]

    def unused(self, own_codes: Collection[str]) -> list[str]:
        """A sentence for each entry that matched nothing, but for those about the findings of the other command."""
        idle = [entry for entry in self._gpus_of if entry not in self._used]
        return [f"{_described(entry)} matches nothing" for entry in idle if not _is_for_another(entry, own_codes)]

    def _marked(self, problem: Problem) -> Problem:
        kind = problem.kind or ""
        path = problem.path
        entries = [each for each in self._gpus_of if path is not None and _matches_file(each, path)]
        entries = [each for each in entries if each.code is None or _matches(each.code, [kind])]
        accepting = self._accepting([entries], problem.arch)
        return replace(problem, ignored=True, reason=_reason(accepting)) if accepting else problem

    def _is_set_aside(self, file: Binary) -> bool:
        if not file.problems or not all(map(self.accepts, file.problems)):
            return False
        # One damaged member would leave its whole static library unjudged.
        return not file.images or file.archive is not None

    def _accepting(self, parts: list[list[Ignore]], arch: str | None) -> list[Ignore]:
        """The entries that hold, if each part has one on each GPU. What is about no GPU is about all of the run's."""
        arches: list[str | None] = [arch] if arch or not self._arches else [*self._arches]
        distinct = dict.fromkeys(map(tuple, parts))
        holding = [[entry for entry in part if self._holds_on(entry, each)] for part in distinct for each in arches]
        entries = list(dict.fromkeys(entry for part in holding for entry in part))
        self._used.update(entries)
        return entries if all(holding) else []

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


def _matches_code(entry: Ignore, code: str) -> bool:
    return entry.pattern is not None and _matches(entry.pattern, [code])


def _matches_file(entry: Ignore, path: str) -> bool:
    """Whether the glob matches the path or the file's name or, if it has a slash, the path from any folder on."""
    if entry.pattern is None:
        return True
    # A pattern that was written on Windows serves on every system.
    pattern, path = (text.replace("\\", "/") for text in (entry.pattern, path))
    tails = [path[separator.end() :] for separator in re.finditer("[!/]", path)]
    if "/" not in pattern:
        return _matches(pattern, [path, *tails[-1:]])
    # */_c.so also means one that lies in no folder.
    names = [path, *tails, *(f"./{name}" for name in (path, *tails))]
    if entry.file:
        # On Windows, no path leads to another drive.
        with suppress(ValueError):
            from_file = with_slashes(os.path.relpath(path, os.path.dirname(entry.file) or "."))  # noqa: PTH120
            names += [from_file, f"./{from_file}"]
    return _matches(pattern, names)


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
