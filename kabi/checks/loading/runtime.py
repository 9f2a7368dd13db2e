"""An OpenMP program against one release of libomptarget."""

from collections.abc import Sequence

from kabi.abi.openmp import runtimes
from kabi.abi.openmp.runtimes import RELEASES, RULES, Program, Release
from kabi.abi.openmp.versions import VERSIONS
from kabi.checks.request import Codes, Request, Runtime
from kabi.checks.sides.launches import kernels_by_target
from kabi.model.binary import Binary
from kabi.model.errors import KabiError, collected
from kabi.model.findings import Check, Finding, JudgedRuntime
from kabi.model.launch import Launch
from kabi.model.results import Table
from kabi.model.wording import PLACE_WORDS, listed

_GPU_PREFIXES = ("gfx", "sm_", "amdgpu", "cubin", "ptx", "spirv", "llvm-ir")
CODES: Codes = {
    "runtime-mismatch": (
        "the program cannot run on this libomptarget",
        "Usually the soname keeps the two apart. A link under another name, or a relinked object, does not. "
        "These are the causes, in the order in which a run meets them:",
        Table(("cause", "with such a runtime"), tuple((rule.cause, rule.consequence) for rule in RULES)),
        "Use a release that the finding names, or rebuild the program with the runtime's own compiler.",
    ),
}


def judge(request: Request, result: Check) -> None:
    for binary, launches in request.launches:
        if launches:
            with collected(result.problems, path=binary.path):
                _judge_binary(binary, launches, request.runtime_of(binary), result)


def needed_runtime(binary: Binary) -> str | None:
    return next((name for name in binary.needed or () if name.startswith("libomptarget.so")), None)


def _judge_binary(binary: Binary, launches: Sequence[Launch], runtime: Runtime | None, result: Check) -> None:
    needed = needed_runtime(binary)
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
    _apply_rules(binary, launches, RELEASES[runtime.release], name, result)


def _apply_rules(binary: Binary, launches: Sequence[Launch], runtime: Release, name: str, result: Check) -> None:
    programs = _programs(binary, launches)
    result.judged["runtime"] += bool(programs)
    if rule := runtimes.first_broken(programs, runtime):
        program = next(program for program in programs if rule.breaks(program, runtime))
        detail = ""
        if rule.cause == "dyn_ptr" and program.dyn_ptr:
            passes, takes = PLACE_WORDS[runtime.dyn_ptr(program.label)], PLACE_WORDS[program.dyn_ptr]
            detail = f" (for version {program.label} it passes {passes}, and the kernel takes {takes})"
        fitting = [number for number, other in RELEASES.items() if not runtimes.first_broken(programs, other)]
        remedy = f"Run it on libomptarget {listed(fitting, 'or')}, or rebuild" if fitting else "Rebuild"
        message = (
            f"This version {program.label} program will fail on {name}. The cause is {rule.cause}: "
            f"{rule.consequence}{detail}. {remedy} it with clang {runtime.number}."
        )
        result.findings.append(Finding("runtime-mismatch", "error", message, binary.path, cause=rule.cause))
        return
    if any(program.dyn_ptr is None for program in programs):
        result.caveats.append(f"{binary.path}: it is not known whether every kernel takes the dyn_ptr of {name}")
    if any(program.points_at_container is None for program in programs):
        result.caveats.append(f"{binary.path}: how its images will be registered is not known; a link decides that")
    if any(program.on_host is False for program in programs):
        result.caveats.append("the runtime's rules were measured on its host plugin, not on a GPU")


def _programs(binary: Binary, launches: Sequence[Launch]) -> list[Program]:
    targets, registration = kernels_by_target(binary), binary.registration
    entries = [entry for entry in binary.entries or () if not registration or entry.section in registration.sections]
    entry_size = max((entry.record_size for entry in entries), default=None)
    container = registration.points_at_container if registration else None
    programs = []
    for launch in launches:
        if launch.version is None or launch.version not in VERSIONS:
            continue
        # Where the image does not say, the kernel is taken to suit its own launch.
        places = VERSIONS[launch.version].dyn_ptr
        implied = places[0] if len(places) == 1 else None
        copies = [(arch, kernels[launch.kernel]) for arch, kernels in targets.items() if launch.kernel in kernels]
        for arch, kernel in copies:
            # A kernel that disagrees with its own launch has a finding already, which no runtime would mend.
            dyn_ptr = None if kernel.dyn_ptr not in (None, *places) else kernel.dyn_ptr or implied
            programs.append(Program(launch.version, dyn_ptr, not arch.startswith(_GPU_PREFIXES), entry_size, container))
        programs += [] if copies else [Program(launch.version, implied, None, entry_size, container)]
    return list(dict.fromkeys(programs))
