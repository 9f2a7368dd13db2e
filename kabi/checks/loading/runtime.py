"""An OpenMP program against one release of libomptarget."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kabi.abi.openmp import runtimes
from kabi.abi.openmp.runtimes import DYN_PTR_RULE, RELEASES, RULES, Program, Release, Rule
from kabi.abi.openmp.versions import VERSIONS, Version, label_for
from kabi.abi.vendors import registry
from kabi.checks.request import Codes, Request, Runtime
from kabi.checks.sides.openmp_kernels import copies_of, kernels_by_target, target_of
from kabi.model.binary import Binary, DynPtr, Image
from kabi.model.errors import Unsupported, collected
from kabi.model.findings import Check, Finding, JudgedRuntime
from kabi.model.launch import Launch
from kabi.model.results import Table
from kabi.model.wording import PLACE_WORDS, listed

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
    """Holds each binary that has launches to its runtime."""
    for binary, launches in request.launches:
        if launches:
            with collected(result.problems, path=binary.path):
                _judge_binary(request, binary, launches, result)


def needed_runtime(binary: Binary) -> str | None:
    """The name under which the binary asks the loader for libomptarget, if it does."""
    for name in binary.needed or ():
        if name.startswith("libomptarget.so"):
            return name
    return None


def _judge_binary(request: Request, binary: Binary, launches: Sequence[Launch], result: Check) -> None:
    runtime = request.runtime_of(binary)
    needed = needed_runtime(binary)
    if runtime is None:
        reason = f"the loader would find no {needed}" if needed else "it names no libomptarget"
        result.caveats.append(f"{binary.path}: {reason}, so no runtime was judged; choose one with --runtime")
        return
    result.runtimes.append(JudgedRuntime(binary.path, needed, runtime.path, runtime.soname, runtime.release))
    if runtime.release not in RELEASES:
        raise Unsupported(f"libomptarget {runtime.release} was never measured; kabi has rules for {listed(RELEASES)}")
    if caveat := _loading_caveat(needed, runtime):
        result.caveats.append(f"{binary.path}: {caveat}")

    programs = _programs(binary, launches)
    if not programs:
        return
    result.judged["runtime"] += 1
    release = RELEASES[runtime.release]
    title = _title(runtime)
    if not release.was_run:
        result.caveats.append(f"the rules for libomptarget {release.number} come from its sources, and were not run")
    if rule := runtimes.first_broken(programs, release):
        conversion = _conversion(binary, launches, release) if request.args_file else None
        message = f"{_failure(rule, programs, release, title)} {conversion or _remedy(programs, release)}"
        result.findings.append(Finding("runtime-mismatch", "error", message, binary.path, cause=rule.cause))
    else:
        result.caveats += _unseen(binary.path, programs, release, title)


def _title(runtime: Runtime) -> str:
    if runtime.path:
        return f"libomptarget {runtime.release} ({runtime.path})"
    return f"libomptarget {runtime.release}"


def _loading_caveat(needed: str | None, runtime: Runtime) -> str | None:
    """Why the judged runtime is not simply the one that the program would load."""
    if runtime.path is None and runtime.soname:
        return f"the loader would find no {needed}, so that release's rules were used"
    if needed and runtimes.soname_release(needed) not in (None, runtime.release):
        return f"it asks for {needed}, so this runtime loads only under that name"
    return None


def _failure(rule: Rule, programs: list[Program], release: Release, title: str) -> str:
    """What a broken rule does to the program."""
    program = next(program for program in programs if rule.breaks(program, release))
    consequence = rule.consequence
    if rule is DYN_PTR_RULE:
        assert program.dyn_ptr
        passes = PLACE_WORDS[release.dyn_ptr(program.label)]
        takes = PLACE_WORDS[program.dyn_ptr]
        consequence += f" (for version {program.label} it passes {passes}, and the kernel takes {takes})"
    return f"This version {program.label} program will fail on {title}. The cause is {rule.cause}: {consequence}."


def _remedy(programs: list[Program], release: Release) -> str:
    """Only a release that was seen to run is recommended."""
    measured = (other for other in RELEASES.values() if other.was_run)
    fitting = [other.number for other in measured if not runtimes.first_broken(programs, other)]
    remedy = f"Run it on libomptarget {listed(fitting, 'or')}, or rebuild" if fitting else "Rebuild"
    return f"{remedy} it with clang {release.number}."


def _conversion(binary: Binary, launches: Sequence[Launch], release: Release) -> str | None:
    """The remedy for an args file whose kernels suit the runtime, so that only its own version is at fault."""
    targets = kernels_by_target(binary)
    places = {kernel.dyn_ptr for launch in launches for kernel in copies_of(launch.kernel, targets).values()}
    label = label_for(places.pop()) if len(places) == 1 else None
    if label is None:
        return None
    converted = [replace(launch, version=label) for launch in launches]
    if runtimes.first_broken(_programs(binary, converted), release):
        return None
    return f"The kernels suit this runtime, so convert the args file with kabi upgrade --to {label}."


def _unseen(path: str, programs: list[Program], release: Release, title: str) -> Iterator[str]:
    """The caveats of a pass."""
    if any(program.dyn_ptr is None for program in programs):
        yield f"{path}: it is not known whether every kernel takes the dyn_ptr of {title}"
    if any(program.points_at_container is None for program in programs):
        yield f"{path}: how its images will be registered is not known; a link decides that"
    if release.was_run and any(program.on_host is False for program in programs):
        yield "the runtime's rules were measured on its host plugin, not on a GPU"


def _programs(binary: Binary, launches: Sequence[Launch]) -> list[Program]:
    """What the rules need to know, once for each distinct pair of a launch and a copy of its kernel."""
    targets = kernels_by_target(binary)
    host_targets = {target_of(image) for image in binary.images if _is_for_host(image)}
    entry_size = _largest_registered_entry(binary)
    points_at_container = binary.registration.points_at_container if binary.registration else None
    programs = []
    for launch in launches:
        if launch.version not in VERSIONS:
            continue
        version = VERSIONS[launch.version]
        without_kernel = Program(
            label=version.label,
            dyn_ptr=version.sole_dyn_ptr,
            on_host=None,
            entry_size=entry_size,
            points_at_container=points_at_container,
        )
        copies = copies_of(launch.kernel, targets)
        if not copies:
            programs.append(without_kernel)
        for target, kernel in copies.items():
            dyn_ptr = _dyn_ptr_to_judge(kernel.dyn_ptr, version)
            programs.append(without_kernel._replace(dyn_ptr=dyn_ptr, on_host=target in host_targets))
    return list(dict.fromkeys(programs))


def _is_for_host(image: Image) -> bool:
    """Whether the runtime's host plugin would run the image."""
    if image.format != "llvm-ir":
        return image.format == "host-elf"
    # IR for the host always names its processor, and no GPU vendor claims that. Nor does one claim SPIR-V.
    if image.arch is None or image.arch.startswith("spirv"):
        return False
    return registry.parse(image.arch) is None


def _largest_registered_entry(binary: Binary) -> int | None:
    """The size of the largest offload entry that the runtime would read."""
    entries = binary.entries or []
    if binary.registration:
        entries = [entry for entry in entries if entry.section in binary.registration.sections]
    return max((entry.record_size for entry in entries), default=None)


def _dyn_ptr_to_judge(taken: DynPtr | None, version: Version) -> DynPtr | None:
    """The place of dyn_ptr that the runtime is held to, given where the image says that the kernel takes it."""
    if taken is None:
        # Where the image does not say, the kernel is taken to suit its own launch.
        return version.sole_dyn_ptr
    # A kernel that disagrees with its own launch has a finding already, which no runtime would mend.
    return taken if taken in version.dyn_ptr else None
