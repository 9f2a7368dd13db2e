"""`check`: will it get the right arguments?"""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase

from kabi.abi import kernel_names, runtimes, targets
from kabi.abi.runtimes import RELEASES
from kabi.api.inspect import StrPath, inspect, inspect_all
from kabi.api.libraries import Paths, Runtime, as_list, read_device_library, read_runtime
from kabi.checks import caller, coverage, device_runtime, launches
from kabi.checks import runtime as runtime_rules
from kabi.images.names import bare_names, readable_name
from kabi.images.runtime_functions import runtime_functions
from kabi.model.binary import Binary, RuntimeFunction
from kabi.model.errors import KabiError, Problem, collected, located
from kabi.model.findings import Check, Finding, JudgedRuntime, by_severity
from kabi.model.launch import Launch
from kabi.model.wording import listed
from kabi.scan.question import Question
from kabi.scan.selection import KernelPattern
from kabi.system.loader import find_library


def check(
    path: StrPath,
    *more: StrPath,
    gpus: str | Iterable[str] = (),
    driver: str | None = None,
    call: str | None = None,
    runtime: StrPath | int | None = None,
    args: StrPath | None = None,
    kernel: str | None = None,
    device_libs: Paths = (),
    ignore: Iterable[str] = (),
    deep: bool = False,
) -> Check:
    """Judges each path without running it: its OpenMP launches against their kernels, and against a runtime.

    `gpus` are targets or product names, and `driver` a CUDA version. `call` lists the types that a caller passes
    to the kernels that `kernel` matches.
    `runtime` is a libomptarget or its release; without it, the one that the loader would pick. The launches of the
    args file `args` take the place of the program's own. `device_libs` are device runtimes, as bitcode.
    A finding whose code, path or kernel matches a glob in `ignore` becomes a note.
    """
    libraries = {name: _definitions(name) for name in as_list(device_libs)}
    chosen = None if runtime is None else read_runtime(runtime)
    named_gpus = {name: targets.gpu_named(name) for name in ([gpus] if isinstance(gpus, str) else gpus)}
    cuda = None if driver is None else targets.driver_named(str(driver))
    if (cuda and not named_gpus) or (call is not None and kernel is None):
        raise KabiError("--driver needs --gpu" if cuda and not named_gpus else "--call needs -k, to say which kernel")
    types = None if call is None else caller.split_call(call)
    question = Question(deep=deep, image_debug=True, host_debug=True)
    inspection = inspect_all([os.fspath(each) for each in (path, *more)], question)
    result = Check(problems=inspection.problems, error=inspection.error)
    given = None if args is None else _args_file(os.fspath(args), result)
    pattern = None if kernel is None else KernelPattern(kernel)
    wanted = _matching(inspection.files, pattern)
    files = inspection.files if wanted is None else [_narrowed(file, wanted) for file in inspection.files]
    if named_gpus:
        coverage.judge(files, named_gpus, cuda, result)
    for binary in files:
        caller.judge_host_sizes(binary, result)
        if types is not None:
            caller.judge_call(binary, types, result)
    for binary, its_launches in _launches(inspection.files, given, wanted, result):
        device_runtime.judge(binary, libraries, result)
        if its_launches:
            launches.judge(binary, its_launches, result)
            with collected(result.problems, path=binary.path):
                _judge_runtime(binary, its_launches, chosen or _loaders_choice(binary), result)
    if not result.judged.total() and not result.problems and not result.findings:
        if chosen or given is not None:
            result.problems.append(Problem(os.fspath(path), None, "it has no OpenMP launch or kernel to judge"))
        else:
            result.caveats.append("nothing was found that these options can judge")
    patterns = [ignore] if isinstance(ignore, str) else list(ignore)
    result.findings = by_severity(_with_ignored(finding, patterns) for finding in result.findings)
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


def _matching(files: list[Binary], pattern: KernelPattern | None) -> set[str] | None:
    """The symbols that -k selects. A name that is given whole does not also select those that contain it."""
    if pattern is None:
        return None
    names = {k.symbol: k.name for file in files for image in file.images for k in image.kernels or ()}
    names |= {each.kernel: readable_name(each.kernel) for file in files for each in file.launches if each.kernel}
    exact = {symbol for symbol, name in names.items() if pattern.pattern in (symbol, *bare_names(name))}
    wanted = exact or {symbol for symbol, name in names.items() if pattern.matches(symbol, name)}
    if not wanted and not any(file.problems for file in files):
        raise pattern.no_match({bare_names(name)[-1] for name in names.values()})
    return wanted


def _narrowed(binary: Binary, symbols: set[str]) -> Binary:
    images = [replace(i, kernels=i.kernels and [k for k in i.kernels if k.symbol in symbols]) for i in binary.images]
    return replace(binary, images=images)


def _launches(
    files: list[Binary], given: Binary | None, wanted: set[str] | None, result: Check
) -> list[tuple[Binary, list[Launch]]]:
    """Each binary, and the launches to judge against it."""
    if given is None:
        return [(file, [each for each in file.launches if wanted is None or each.kernel in wanted]) for file in files]
    owners = {
        symbol: file for file in files for kernels in launches.kernels_by_target(file).values() for symbol in kernels
    }
    assigned: dict[int, list[Launch]] = {}
    for launch in given.launches if owners else ():
        symbol = _kernel_of(launch, set(owners) if wanted is None else wanted & owners.keys())
        if symbol is None:
            message = "a launch does not say which of the program's kernels it is for; choose one with -k"
            result.problems.append(Problem(given.path, None, message))
        elif wanted is None or symbol in wanted:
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
    """A finding about several kernels is ignored once all of them are."""

    def matches(*names: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)

    symbols = finding.kernels or tuple(filter(None, [finding.kernel]))
    by_kernel = (matches(symbol, readable_name(symbol), *bare_names(readable_name(symbol))) for symbol in symbols)
    is_ignored = matches(finding.code, finding.path, re.split("[!/]", finding.path)[-1]) or (symbols and all(by_kernel))
    return replace(finding, severity="note") if is_ignored else finding
