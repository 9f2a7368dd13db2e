"""Makes notes of the findings that the user has accepted."""

import re
from dataclasses import replace

from kabi.images.names import bare_names, readable_name
from kabi.model.findings import Finding
from kabi.scan.selection import glob


def with_ignored(finding: Finding, patterns: list[str]) -> Finding:
    """The finding as a note if a glob matches its code, its path or its kernel; otherwise as it is."""
    if not patterns:
        return finding
    globs = [glob(pattern) for pattern in patterns]
    if _is_ignored(finding, globs):
        return replace(finding, severity="note")
    return finding


def _is_ignored(finding: Finding, globs: list[re.Pattern[str]]) -> bool:
    file_name = re.split("[!/]", finding.path)[-1]
    if _matches([finding.code, finding.path, file_name], globs):
        return True
    if finding.kernels:
        # A finding about several kernels is ignored once all of them are.
        return all(_matches(_kernel_names(symbol), globs) for symbol in finding.kernels)
    if finding.kernel:
        return _matches(_kernel_names(finding.kernel), globs)
    return False


def _kernel_names(symbol: str) -> list[str]:
    """Every name by which a person may call a kernel."""
    name = readable_name(symbol)
    return [symbol, name, *bare_names(name)]


def _matches(names: list[str], globs: list[re.Pattern[str]]) -> bool:
    return any(pattern.match(name) for name in names for pattern in globs)
