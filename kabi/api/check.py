"""`check`: will it load, and will it get the right arguments?"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kabi.abi.openmp import runtimes
from kabi.api import settings
from kabi.api.inspect import StrPath, inspect, inspect_all
from kabi.api.libraries import Paths, as_list, read_device_library, read_runtime
from kabi.checks import accounting, scope
from kabi.checks.baseline.digests import record_kernels
from kabi.checks.ignoring import Ignoring
from kabi.checks.loading.accepted import with_accepted_verdicts
from kabi.checks.loading.runtime import needed_runtime
from kabi.checks.registry import CHECKS
from kabi.checks.request import Request, Runtime
from kabi.checks.sides.call import split_call
from kabi.images.runtime_functions import runtime_functions
from kabi.model.binary import Binary, Form, RuntimeFunction
from kabi.model.errors import KabiError, Problem, located
from kabi.model.findings import Check, Followed, by_severity
from kabi.model.paths import with_slashes
from kabi.model.settings import Config
from kabi.model.shape import TypedExtents, shape_of
from kabi.model.wording import listed
from kabi.scan.question import Question
from kabi.scan.selection import KernelPattern
from kabi.system import dependencies
from kabi.system.dependencies import Dependency
from kabi.system.loader import find_library

if TYPE_CHECKING:
    from kabi.checks.baseline.earlier import Baseline


def check(
    path: StrPath,
    *more: StrPath,
    gpus: str | Iterable[str] = (),
    driver: str | Iterable[str] | None = None,
    call: str | None = None,
    runtime: StrPath | int | None = None,
    args: StrPath | None = None,
    kernel: str | None = None,
    device_libs: Paths = (),
    ignore: Iterable[str] = (),
    deep: bool = False,
    block: TypedExtents | None = None,
    grid: TypedExtents | None = None,
    shared: int | str | None = None,
    config: StrPath | Config | None = None,
    baseline: StrPath | None = None,
) -> Check:
    """Judges each path without running it: its OpenMP launches against their kernels, and against a runtime.

    The libraries with kernels that a program needs are judged with it.
    `gpus` are targets or product names, and `driver` names one driver, or one for each vendor.
    `call` lists the types that a caller passes to the kernels that `kernel` matches.
    `block` (in threads), `grid` (in blocks) and `shared` (dynamic bytes) describe a launch of those kernels, or of
    all, on each GPU: 256, (32, 8) or "32x8", and 49152 or "48K".
    `runtime` is a libomptarget or its release; without it, the one that the loader would pick. The launches of the
    args file `args` take the place of the program's own. `device_libs` are device runtimes, as bitcode.
    A finding whose code, path or kernel matches a glob in `ignore` becomes a note, and a problem whose path
    matches is marked `ignored`. Having nothing to judge is a problem.
    `config` is a TOML file whose `[tool.kabi]` gives the defaults; none is looked for. `baseline` is a file with the
    JSON of an earlier check, and each finding that it already had becomes a note.
    """
    config = settings.config_at(config)
    earlier = _baseline_at(config.baseline if baseline is None else baseline)
    libraries = {name: _definitions(name) for name in as_list(device_libs)}
    chosen_runtime = None if runtime is None else read_runtime(runtime)
    typed_gpus = settings.gpus_by_name(gpus)
    named_gpus = typed_gpus or settings.gpus_by_name(config.gpus)
    drivers = settings.drivers_named(driver)
    if drivers and not named_gpus:
        raise KabiError("--driver needs --gpu")
    shape = shape_of(block, grid, shared)
    if shape and not named_gpus:
        raise KabiError("--block, --grid and --shared need --gpu, since the limits are those of a GPU")
    if call is not None and kernel is None:
        raise KabiError("--call needs -k, to say which kernel")
    types = None if call is None else split_call(call)

    question = Question(
        deep=deep,
        follows_loaders=True,
        host_debug=True,
        host_symbols=True,
        registrations=True,
        host_strings=bool(named_gpus),
        code_for=tuple(named_gpus.values()),
    )
    paths = [with_slashes(each) for each in (path, *more)]
    needed = list(dependencies.with_kernels(paths))
    inspection = inspect_all([*paths, *(each.path for each in needed if each.path)], question)
    result = Check(problems=inspection.problems, error=inspection.error, config=config.path)
    has_only_configured_gpus = bool(named_gpus) and not (typed_gpus or drivers or shape)
    asks_otherwise = bool(chosen_runtime or libraries) or args is not None or call is not None
    if has_only_configured_gpus and _is_beside_the_point(inspection.files, asks_otherwise=asks_otherwise):
        result.caveats.append(f"{config.path}: its GPUs were not judged, since the input has no GPU code")
        named_gpus = {}
    configured_drivers = settings.configured_drivers(config, named_gpus.values(), drivers)
    result.configured_drivers = [str(each) for each in configured_drivers]
    ignoring = Ignoring(settings.ignores(ignore, config), named_gpus.values())
    files = ignoring.without_accepted(inspection.files)
    _note_followed(needed, result)
    loaders = _loading_programs(needed, inspection.files)
    args_file = None if args is None else _args_file(with_slashes(args), result)
    pattern = None if kernel is None else KernelPattern(kernel)
    wanted = scope.matching(inspection.files, pattern)
    request = Request(
        selected=files if wanted is None else [scope.narrowed(file, wanted) for file in files],
        launches=scope.launches_to_judge(files, args_file, wanted, result),
        gpus=named_gpus,
        drivers=drivers + configured_drivers,
        call=types,
        device_libs=libraries,
        runtime_of=lambda binary: chosen_runtime or _loaders_choice(binary, loaders.get(binary.path)),
        shape=shape,
        wanted=wanted,
        args_file=args_file,
    )
    for checker in CHECKS:
        checker.judge(request, result)

    if args_file:
        # Its launches can differ in ways that no message shows.
        result.findings = list(dict.fromkeys(result.findings))
        result.problems = list(dict.fromkeys(result.problems))
    result.counts = accounting.counts(request, result)
    result.problems = ignoring.marked(map(accounting.with_kind, result.problems))
    if reason := accounting.why_nothing(request, result, asks_about_openmp=bool(chosen_runtime or args_file)):
        if has_only_configured_gpus and named_gpus and result.counts.launches:
            reason += f" on the GPUs of {config.path}; --no-config judges its launches alone"
        result.problems += ignoring.marked(Problem(each, None, reason, "nothing") for each in paths)
    _accept(result, ignoring, earlier, inspection.files)
    codes = {code for checker in CHECKS for code in checker.CODES}
    result.caveats += ignoring.unused(codes, judges_the_files_gpus=bool(named_gpus) and not typed_gpus)
    result.strict = config.strict
    result.caveats = list(dict.fromkeys(result.caveats))
    return result


def _accept(result: Check, ignoring: Ignoring, baseline: "Baseline | None", files: list[Binary]) -> None:
    """Makes notes of the findings that the user knows of, and puts all in order."""
    if result.error and ignoring.accepts(result.error):
        result.error = None
    result.findings = [ignoring.applied(finding) for finding in dict.fromkeys(result.findings)]
    record_kernels(result, files)
    if baseline:
        from kabi.checks.baseline.novelty import apply_baseline

        apply_baseline(result, baseline, (file.archive or file.path for file in files if file.images or file.launches))
        result.baseline = baseline.path
    result.findings = by_severity(result.findings)
    result.coverage = with_accepted_verdicts(result)


def _baseline_at(path: StrPath | None) -> "Baseline | None":
    if path is None:
        return None
    from kabi.settings.baseline import read_baseline

    return read_baseline(with_slashes(path))


def _is_beside_the_point(files: list[Binary], *, asks_otherwise: bool) -> bool:
    """Whether configured GPUs have no bearing on a run. A program or a package that lacks GPU code still fails them."""
    if not files or any(image.format != "host-elf" for file in files for image in file.images):
        return False
    return asks_otherwise or all(file.form is Form.ARGS_FILE for file in files)


def _definitions(path: str) -> list[RuntimeFunction]:
    with located(path=path):
        return runtime_functions(read_device_library(path), with_calls=False) or []


def _args_file(path: str, result: Check) -> Binary:
    found = inspect(path)
    if [file.form for file in found.files] != [Form.ARGS_FILE]:
        raise KabiError("--args takes an args file, and this is a binary or a folder", path=path)
    result.problems += found.problems
    return found.files[0]


def _note_followed(needed: list[Dependency], result: Check) -> None:
    result.followed = [Followed(each.path, each.needed_by) for each in needed if each.path] or None
    for program in dict.fromkeys(each.program for each in needed):
        if lost := [each.name for each in needed if each.program == program and not each.path]:
            result.caveats.append(
                f"{program}: the loader would find no {listed(lost, 'or')}, so any kernels there were not judged; "
                "set LD_LIBRARY_PATH, or name the files"
            )


def _loading_programs(needed: list[Dependency], files: list[Binary]) -> dict[str, Binary]:
    """For the path of each library that was followed, the program that loads it."""
    by_path = {file.path: file for file in files}
    return {each.path: by_path[each.program] for each in needed if each.path and each.program in by_path}


def _loaders_choice(binary: Binary, program: Binary | None) -> Runtime | None:
    """The runtime that the loader would pick or, if it would find none, the release that the binary asks for.

    A library gets the runtime that its `program` has already loaded under the same name.
    """
    name = needed_runtime(binary)
    if not name:
        return None
    if program and needed_runtime(program) == name:
        binary = program
    if found := find_library(name, binary.path, binary.rpath, binary.runpath):
        return read_runtime(found)
    release = runtimes.soname_release(name)
    return Runtime(release, soname=name) if release else None
