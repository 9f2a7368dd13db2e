"""An OpenMP program against one release of libomptarget."""

from collections.abc import Sequence

from kabi.abi import runtimes
from kabi.abi.runtimes import RELEASES, Program, Release
from kabi.abi.versions import VERSIONS
from kabi.checks.launches import kernels_by_target
from kabi.model.binary import Binary
from kabi.model.findings import Check, Finding
from kabi.model.launch import Launch
from kabi.model.wording import PLACE_WORDS, listed

_GPU_PREFIXES = ("gfx", "sm_", "amdgpu", "cubin", "ptx", "spirv", "llvm-ir")


def judge(binary: Binary, launches: Sequence[Launch], runtime: Release, name: str, result: Check) -> None:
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
