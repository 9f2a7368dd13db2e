"""`diff`: did this release change a launch ABI?"""

import os
import re
from collections.abc import Iterator

from kabi.api.inspect import StrPath, inspect_all
from kabi.checks.changes.diff import compare
from kabi.checks.changes.pairing import unique_pairs
from kabi.model.binary import Binary
from kabi.model.findings import Diff, by_severity
from kabi.scan.question import Question


def diff(old: StrPath, new: StrPath, *, deep: bool = False) -> Diff:
    """Compares the kernels and targets of two files, wheels or directories."""
    old, new = os.fspath(old), os.fspath(new)
    before, after = (inspect_all([path], Question(deep=deep, image_debug=True)) for path in (old, new))
    result = Diff(problems=before.problems + after.problems)
    for was, now in _paired(_by_name(old, before.files), _by_name(new, after.files)):
        compare(was, now, result)
    if not result.compared and not result.findings:
        result.caveats.append("neither side has a kernel")
    result.findings, result.caveats = by_severity(result.findings), list(dict.fromkeys(result.caveats))
    return result


def _by_name(root: str, files: list[Binary]) -> dict[str, Binary]:
    """By their paths inside the root. An archive is one library, whichever member a kernel is in."""
    found: dict[str, Binary] = {}
    for file in (file for file in files if file.images or file.problems):
        path = file.archive or file.path
        whole = found.setdefault(path.removeprefix(root).lstrip("!/"), Binary(path))
        whole.images += file.images
        whole.problems += file.problems
    return found


def _paired(before: dict[str, Binary], after: dict[str, Binary]) -> Iterator[tuple[Binary, Binary]]:
    """By path; then without version numbers and hashes; then by the file's own name."""

    def unversioned(name: str) -> str:
        return re.sub(r"-[0-9a-f]{8}\b|[-.]?v?\d+", "", name)

    if len(before) == len(after) == 1:
        yield before.popitem()[1], after.popitem()[1]
    for key in (str, unversioned, lambda name: unversioned(re.split("[!/]", name)[-1])):
        pairs = unique_pairs({name: key(name) for name in before}, {name: key(name) for name in after})
        yield from ((before.pop(old), after.pop(new)) for old, new in pairs.items())
    yield from ((binary, Binary(binary.path)) for binary in before.values())
    yield from ((Binary(binary.path), binary) for binary in after.values())
