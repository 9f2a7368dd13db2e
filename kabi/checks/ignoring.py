"""Makes notes of the findings that the user has accepted."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

from kabi.images.names import bare_names, readable_name
from kabi.model.findings import Finding


def with_ignored(finding: Finding, patterns: list[str]) -> Finding:
    """A finding about several kernels is ignored once all of them are."""

    if not patterns:
        return finding

    def matches(*names: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)

    symbols = finding.kernels or tuple(filter(None, [finding.kernel]))
    by_kernel = (matches(symbol, readable_name(symbol), *bare_names(readable_name(symbol))) for symbol in symbols)
    is_ignored = matches(finding.code, finding.path, re.split("[!/]", finding.path)[-1]) or (symbols and all(by_kernel))
    return replace(finding, severity="note") if is_ignored else finding
