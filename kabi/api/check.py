"""`check`: will it get the right arguments?"""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from kabi.api.inspect import StrPath, inspect
from kabi.api.libraries import Paths, as_list, read_device_library
from kabi.checks import device_runtime
from kabi.images.kernels import readable_name
from kabi.images.runtime_functions import runtime_functions
from kabi.model.binary import RuntimeFunction
from kabi.model.errors import located
from kabi.model.findings import Check, Finding

_ORDER = ("error", "warning", "note")


def check(
    path: StrPath, *more: StrPath, device_libs: Paths = (), ignore: Iterable[str] = (), deep: bool = False
) -> Check:
    """Judges each path without running it.

    `device_libs` are device runtimes, as bitcode. A finding whose code, path or kernel matches a glob in
    `ignore` becomes a note.
    """
    libraries = {name: _definitions(name) for name in as_list(device_libs)}
    inspection = inspect(path, *more, deep=deep)
    result = Check(problems=inspection.problems, error=inspection.error)
    for binary in inspection.files:
        device_runtime.judge(binary, libraries, result)
    if not result.judged.total() and not result.problems:
        result.caveats.append("nothing was found that these options can judge")
    patterns = [ignore] if isinstance(ignore, str) else list(ignore)
    findings = (_with_ignored(finding, patterns) for finding in dict.fromkeys(result.findings))
    result.findings = sorted(findings, key=lambda finding: _ORDER.index(finding.severity))
    result.caveats = list(dict.fromkeys(result.caveats))
    return result


def _definitions(path: str) -> list[RuntimeFunction]:
    with located(path=path):
        return runtime_functions(read_device_library(path), with_calls=False) or []


def _with_ignored(finding: Finding, patterns: list[str]) -> Finding:
    kernel = (finding.kernel, readable_name(finding.kernel)) if finding.kernel else ()
    names = (finding.code, finding.path, *kernel)
    is_ignored = any(fnmatchcase(name, pattern) for name in names for pattern in patterns)
    return replace(finding, severity="note") if is_ignored else finding
