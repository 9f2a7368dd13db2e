"""The record of a library's kernels that `check --json` keeps, so that it can be a baseline.

Each kernel is eight characters, and a finding gives the ranges of those that it covers. Stored baselines hold these
digests, so `digest_of` must not change.
"""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby

from kabi.checks.changes.spelling import stable
from kabi.images.names import readable_name
from kabi.model.binary import Binary
from kabi.model.findings import Check, Finding, KernelDigests

_BYTES = 6
_CHARACTERS = 8
_DIGESTS = re.compile(r"[A-Za-z0-9+/]*")
# What changes in a name when the kernel does not: a region's line, and the release and targets in CUB's and Thrust's.
# An expression that starts with fixed text is found many times faster than a choice of them.
_PASSING = [re.compile(text) for text in (r", line \d+", r"CUB_\d{6}\w*::", r"THRUST_\d{6}\w*::", r"_V_\d{6}\w*::")]


def digest_of(name: str) -> str:
    """Stands for a kernel's readable name. A symbol would not do, since it may hold a hash of the build's folder."""
    lasting = stable(name)
    for part in _PASSING:
        lasting = part.sub("", lasting)
    digest = blake2b(lasting.encode(errors="backslashreplace"), digest_size=_BYTES).digest()
    return b64encode(digest).decode()


def split_digests(text: str) -> list[str]:
    """Raises ValueError if the text is not whole digests."""
    if len(text) % _CHARACTERS or not _DIGESTS.fullmatch(text):
        raise ValueError("these are not whole digests")
    return [text[start : start + _CHARACTERS] for start in range(0, len(text), _CHARACTERS)]


def record_kernels(result: Check, files: Sequence[Binary]) -> None:
    """Records every kernel of each library that has a finding about several."""
    findings_by_path: dict[str, list[Finding]] = defaultdict(list)
    for finding in result.findings:
        if finding.kernels:
            findings_by_path[finding.path].append(finding)
    members: dict[str | None, list[Binary]] = defaultdict(list)
    for file in files:
        for owner in {file.path, file.archive}:
            members[owner].append(file)
    result.kernel_digests = []
    places: dict[str, dict[str, int]] = {}
    for path, findings in findings_by_path.items():
        ordered = _in_order(_symbols_in(members[path]), findings)
        places[path] = {symbol: place for place, (_, symbol) in enumerate(ordered)}
        result.kernel_digests.append(KernelDigests(path, "".join(digest for digest, _ in ordered)))
    result.findings = [
        replace(each, covers=_ranges({places[each.path][symbol] for symbol in each.kernels})) if each.kernels else each
        for each in result.findings
    ]


def _symbols_in(members: Sequence[Binary]) -> dict[str, str]:
    """The name of each symbol."""
    return {kernel.symbol: kernel.name for file in members for image in file.images for kernel in image.kernels or ()}


def _in_order(names: dict[str, str], findings: list[Finding]) -> list[tuple[str, str]]:
    """Each digest with its symbol. Kernels that share their findings stand together, so that the ranges are few."""
    findings_of: dict[str, list[int]] = {symbol: [] for symbol in names}
    for number, finding in enumerate(findings):
        for symbol in finding.kernels:
            findings_of.setdefault(symbol, []).append(number)
    digests = [(digest_of(names.get(symbol) or readable_name(symbol)), symbol) for symbol in findings_of]
    return sorted(digests, key=lambda pair: (findings_of[pair[1]], pair))


def _ranges(places: set[int]) -> tuple[tuple[int, int], ...]:
    runs = groupby(enumerate(sorted(places)), key=lambda pair: pair[1] - pair[0])
    members = ([place for _, place in run] for _, run in runs)
    return tuple((run[0], run[-1] + 1) for run in members)
