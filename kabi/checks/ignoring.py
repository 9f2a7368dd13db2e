"""Makes notes of the findings that the user has accepted."""

import re
from dataclasses import replace

from kabi.images.names import bare_names, readable_name
from kabi.model.findings import Finding
from kabi.scan.selection import glob


def with_ignored(finding: Finding, patterns: list[str]) -> Finding:
    """A finding about several kernels is ignored once all of them are."""

    if not patterns:
        return finding
    globs = [glob(pattern) for pattern in patterns]

    def matches(*names: str) -> bool:
        return any(pattern.match(name) for name in names for pattern in globs)

    symbols = finding.kernels or tuple(filter(None, [finding.kernel]))
    by_kernel = (matches(symbol, readable_name(symbol), *bare_names(readable_name(symbol))) for symbol in symbols)
    is_ignored = matches(finding.code, finding.path, re.split("[!/]", finding.path)[-1]) or (symbols and all(by_kernel))
    return replace(finding, severity="note") if is_ignored else finding
