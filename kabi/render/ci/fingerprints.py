"""A name for each finding that it keeps from one release to the next."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence

from kabi.abi.openmp import kernel_names
from kabi.checks.identity import identity_of
from kabi.model.findings import Finding

_DIGEST_BYTES = 16
_NUMBER = re.compile(r"\d+")


def fingerprints(findings: Sequence[Finding]) -> list[str]:
    """The fingerprint of each finding. Those with the same lasting facts are numbered, so no two are equal."""
    seen: Counter[str] = Counter()
    by_index = {}
    for index in sorted(range(len(findings)), key=lambda index: _rank_among_equals(findings[index])):
        digest = _digest(findings[index])
        seen[digest] += 1
        by_index[index] = f"{digest}:{seen[digest]}"
    return [by_index[index] for index in range(len(findings))]


def _rank_among_equals(finding: Finding) -> tuple[str, str]:
    """The list's own order would not do, since accepting a finding moves it. Numbers change with each build."""
    return finding.path, _NUMBER.sub("", finding.message)


def _digest(finding: Finding) -> str:
    limit = finding.limit.what if finding.limit else None
    # A warning that somebody has dismissed must not hide the error that it becomes.
    severity = finding.was or finding.severity
    facts = [*identity_of(finding), severity, _kernel(finding), limit, finding.cause, finding.variable]
    return hashlib.blake2b(json.dumps(facts).encode(), digest_size=_DIGEST_BYTES).hexdigest()


def _kernel(finding: Finding) -> str | None:
    """A finding about a set of kernels stays the same as the set grows, even from one."""
    if finding.kernels or finding.kernel is None:
        return None
    # The rest of a region's symbol is its file's inode and its line, which any checkout or edit changes.
    region = kernel_names.parse(finding.kernel)
    return region["function"] if region else finding.kernel
