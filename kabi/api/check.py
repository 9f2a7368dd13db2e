"""`check`: will it get the right arguments?"""

import os
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from kabi.abi import kernel_names, runtimes
from kabi.abi.runtimes import RELEASES
from kabi.api.inspect import StrPath, inspect
from kabi.api.libraries import Paths, Runtime, as_list, read_device_library, read_runtime
from kabi.checks import device_runtime, launches
from kabi.checks import runtime as runtime_rules
from kabi.images.kernels import readable_name
from kabi.images.runtime_functions import runtime_functions
from kabi.model.binary import Binary, RuntimeFunction
from kabi.model.errors import KabiError, Problem, collected, located
from kabi.model.findings import Check, Finding, JudgedRuntime
from kabi.model.launch import Launch
from kabi.model.wording import listed
from kabi.scan.selection import KernelPattern, bare_names
from kabi.system.loader import find_library

_ORDER = ("error", "warning", "note")


def check(
    path: StrPath,
    *more: StrPath,
    runtime: StrPath | int | None = None,
    args: StrPath | None = None,
    kernel: str | None = None,
    device_libs: Paths = (),
    ignore: Iterable[str] = (),
    deep: bool = False,
) -> Check:
    """Judges each path without running it: its OpenMP launches against their kernels, and against a runtime.

    `runtime` is a libomptarget or its release; without it, the one that the loader would pick. The launches of the
    args file `args` take the place of the program's own. `device_libs` are device runtimes, as bitcode.
    A finding whose code, path or kernel matches a glob in `ignore` becomes a note.
    """
    libraries = {name: _definitions(name) for name in as_list(device_libs)}
    chosen = None if runtime is None else read_runtime(runtime)
    inspection = inspect(path, *more, deep=deep)
    result = Check(problems=inspection.problems, error=inspection.error)
    given = None if args is None else _args_file(os.fspath(args), result)
    pattern = None if kernel is None else KernelPattern(kernel)
    for binary, its_launches in _launches(inspection.files, given, pattern, result):
        device_runtime.judge(binary, libraries, result)
        launches.judge(binary, its_launches, result)
        if its_launches:
            with collected(result.problems, path=binary.path):
                _judge_runtime(binary, its_launches, chosen or _loaders_choice(binary), result)
    if not result.judged.total() and not result.problems and not result.findings:
        if chosen or given is not None:
            result.problems.append(Problem(os.fspath(path), None, "it has no OpenMP launch or kernel to judge"))
        else:
            result.caveats.append("nothing was found that these options can judge")
    patterns = [ignore] if isinstance(ignore, str) else list(ignore)
    findings = (_with_ignored(finding, patterns) for finding in dict.fromkeys(result.findings))
    result.findings = sorted(findings, key=lambda finding: _ORDER.index(finding.severity))
    result.caveats, result.problems = list(dict.fromkeys(result.caveats)), list(dict.fromkeys(result.problems))
    return result


def _definitions(path: str) -> list[RuntimeFunction]:
    with located(path=path):
        return runtime_functions(read_device_library(path), with_calls=False) or []


def _args_file(path: str, result: Check) -> Binary:
    found = inspect(path)
    if [file.kind for file in found.files] != ["args file"]:
        raise KabiError("--args takes an args file, and this is a binary or a folder", path=path)
    result.problems += found.problems
    return found.files[0]


def _launches(
    files: list[Binary], given: Binary | None, pattern: KernelPattern | None, result: Check
) -> list[tuple[Binary, list[Launch]]]:
    """Each binary, and the launches to judge against it."""
    owners = {
        symbol: file for file in files for kernels in launches.kernels_by_target(file).values() for symbol in kernels
    }
    symbols = [*owners, *(launch.kernel for file in files for launch in file.launches if launch.kernel)]
    wanted = {symbol for symbol in symbols if pattern is None or pattern.matches(symbol, readable_name(symbol))}
    if pattern and not wanted:
        raise pattern.no_match({bare_names(readable_name(symbol))[-1] for symbol in symbols})
    if given is None:
        return [(file, [each for each in file.launches if not pattern or each.kernel in wanted]) for file in files]
    assigned: dict[int, list[Launch]] = {}
    for launch in given.launches if owners else ():
        symbol = _kernel_of(launch, wanted & owners.keys())
        if symbol is None:
            message = "a launch does not say which of the program's kernels it is for; choose one with -k"
            result.problems.append(Problem(given.path, None, message))
        elif symbol in wanted or not pattern:
            owner = owners.get(symbol) or next(iter(owners.values()))
            assigned.setdefault(id(owner), []).append(replace(launch, kernel=symbol, where=None))
    return [(file, list(dict.fromkeys(assigned.get(id(file), [])))) for file in files]


def _kernel_of(launch: Launch, symbols: set[str]) -> str | None:
    """A person may write a short name, and a log may give only the line."""
    if launch.kernel and (launch.kernel in symbols or launch.kernel.startswith(kernel_names.PREFIX)):
        return launch.kernel
    matches = list(symbols)
    if launch.kernel:
        matches = [symbol for symbol in symbols if KernelPattern(launch.kernel).matches(symbol, readable_name(symbol))]
    elif launch.source:
        matches = [symbol for symbol in symbols if symbol.endswith(f"_l{launch.source.rpartition(':')[2]}")]
    return matches[0] if len(matches) == 1 else None if matches else launch.kernel


def _loaders_choice(binary: Binary) -> Runtime | None:
    """If the loader would find none, the release that the program asks for."""
    name = _needed(binary)
    if name and (found := find_library(name, binary.path, binary.rpath, binary.runpath)):
        return read_runtime(found)
    number = runtimes.soname_release(name or "")
    return Runtime(number, None, name) if number else None


def _needed(binary: Binary) -> str | None:
    return next((name for name in binary.needed or () if name.startswith("libomptarget.so")), None)


def _judge_runtime(binary: Binary, its_launches: list[Launch], runtime: Runtime | None, result: Check) -> None:
    needed = _needed(binary)
    if runtime is None:
        reason = f"the loader would find no {needed}" if needed else "it names no libomptarget"
        result.caveats.append(f"{binary.path}: {reason}, so no runtime was judged; choose one with --runtime")
        return
    result.runtimes.append(JudgedRuntime(binary.path, needed, runtime.path, runtime.soname, runtime.release))
    if runtime.release not in RELEASES:
        raise KabiError(f"libomptarget {runtime.release} was never measured; kabi has rules for {listed(RELEASES)}")
    if runtime.path is None and runtime.soname:
        result.caveats.append(f"{binary.path}: the loader would find no {needed}, so that release's rules were used")
    elif needed and runtimes.soname_release(needed) not in (None, runtime.release):
        result.caveats.append(f"{binary.path}: it asks for {needed}, so this runtime loads only under that name")
    name = f"libomptarget {runtime.release}" + (f" ({runtime.path})" if runtime.path else "")
    runtime_rules.judge(binary, its_launches, RELEASES[runtime.release], name, result)


def _with_ignored(finding: Finding, patterns: list[str]) -> Finding:
    kernel = (finding.kernel, readable_name(finding.kernel)) if finding.kernel else ()
    names = (finding.code, finding.path, *kernel)
    is_ignored = any(fnmatchcase(name, pattern) for name in names for pattern in patterns)
    return replace(finding, severity="note") if is_ignored else finding
