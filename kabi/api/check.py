"""`check`: will it load, and will it get the right arguments?"""

import os
from collections.abc import Iterable

from kabi.abi.openmp import runtimes
from kabi.abi.vendors import drivers, targets
from kabi.api.inspect import StrPath, inspect, inspect_all
from kabi.api.libraries import Paths, as_list, read_device_library, read_runtime
from kabi.checks import scope
from kabi.checks.ignoring import with_ignored
from kabi.checks.loading.runtime import needed_runtime
from kabi.checks.registry import CHECKS
from kabi.checks.request import Request, Runtime
from kabi.checks.sides.call import split_call
from kabi.images.runtime_functions import runtime_functions
from kabi.model.binary import Binary, RuntimeFunction
from kabi.model.errors import KabiError, Problem, located
from kabi.model.findings import Check, by_severity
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
    names = [name for each in ([gpus] if isinstance(gpus, str) else gpus) for name in targets.names_in(each)]
    named_gpus = {name: targets.gpu_named(name) for name in names}
    cuda = None if driver is None else drivers.driver_named(str(driver))
    if (cuda and not named_gpus) or (call is not None and kernel is None):
        raise KabiError("--driver needs --gpu" if cuda and not named_gpus else "--call needs -k, to say which kernel")
    types = None if call is None else split_call(call)
    question = Question(deep=deep, image_debug=True, host_debug=True)
    inspection = inspect_all([os.fspath(each) for each in (path, *more)], question)
    result = Check(problems=inspection.problems, error=inspection.error)
    given = None if args is None else _args_file(os.fspath(args), result)
    pattern = None if kernel is None else KernelPattern(kernel)
    wanted = scope.matching(inspection.files, pattern)
    request = Request(
        selected=inspection.files if wanted is None else [scope.narrowed(file, wanted) for file in inspection.files],
        launches=scope.launches_to_judge(inspection.files, given, wanted, result),
        gpus=named_gpus,
        driver=cuda,
        call=types,
        device_libs=libraries,
        runtime_of=lambda binary: chosen or _loaders_choice(binary),
    )
    for each in CHECKS:
        each.judge(request, result)
    if not result.judged.total() and not result.problems and not result.findings:
        if chosen or given is not None:
            result.problems.append(Problem(os.fspath(path), None, "it has no OpenMP launch or kernel to judge"))
        else:
            has_images = any(file.images for file in inspection.files)
            hint = "; --gpu tells whether its kernels load, and --call whether a call fits" * has_images
            result.caveats.append(f"nothing was found that these options can judge{hint}")
    patterns = [ignore] if isinstance(ignore, str) else list(ignore)
    result.findings = by_severity(with_ignored(finding, patterns) for finding in result.findings)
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


def _loaders_choice(binary: Binary) -> Runtime | None:
    """If the loader would find none, the release that the program asks for."""
    name = needed_runtime(binary)
    if name and (found := find_library(name, binary.path, binary.rpath, binary.runpath)):
        return read_runtime(found)
    number = runtimes.soname_release(name or "")
    return Runtime(number, None, name) if number else None
