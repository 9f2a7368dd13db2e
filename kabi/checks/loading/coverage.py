"""The verdict for each GPU, and a finding for each library that will not load in full."""

from collections.abc import Iterable
from dataclasses import replace

from kabi.abi.vendors import targets
from kabi.abi.vendors.drivers import Version
from kabi.abi.vendors.gpus import TEGRA
from kabi.abi.vendors.targets import Target
from kabi.checks.loading.library import Outcome, outcome_on
from kabi.checks.loading.units import Library, libraries_in
from kabi.checks.request import Codes, Request
from kabi.images.names import bare_names
from kabi.model.binary import in_order, target_name
from kabi.model.errors import Problem
from kabi.model.findings import VERDICTS, Check, Coverage, FileVerdict, Finding, Verdict
from kabi.model.wording import listed

_NAMED = 3
CODES: Codes = {
    "no-image": (
        "a library has kernels that no image serves on this GPU",
        'Launching one fails with "no kernel image is available", or "invalid device function" on AMD. The driver '
        "picks one image for each source file, so one file's PTX does not help another's kernels. It is a warning "
        "where the kernels look meant for other GPUs only.",
        "Build with the flag that the finding gives. kabi explain sm_90 shows where a target's code runs.",
    ),
    "driver-too-old": (
        "an image fits the GPU, but needs a newer driver",
        "A cubin needs a driver of its toolkit's major version. PTX needs one that knows its own version, so a minor "
        "release matters too.",
        "Update the driver, build with an older toolkit, or ship a cubin for the GPU so that no PTX is needed.",
    ),
}


def judge(request: Request, result: Check) -> None:
    if not request.gpus:
        return
    files, driver = request.selected, request.driver
    libraries = list(libraries_in(files))
    result.judged["library"] += sum(not library.is_damaged for library in libraries)
    for name, gpu in request.gpus.items():
        verdicts = [FileVerdict(each.path, _judge_library(each, gpu, driver, result)) for each in libraries]
        found = {each.verdict for each in verdicts}
        worst: Verdict = max(found, key=VERDICTS.index) if found else "unknown"
        result.coverage.append(
            Coverage(name, str(gpu), "partial" if worst == "none" and len(found) > 1 else worst, verdicts)
        )
    if not libraries:
        result.problems.append(Problem(files[0].path if files else None, None, "there are no GPU kernels to judge"))


def _judge_library(library: Library, gpu: Target, driver: Version | None, result: Check) -> Verdict:
    if library.is_damaged:
        return "unknown"
    if any(unit.kernels and not unit.loadable for unit in library.units):
        result.problems.append(Problem(library.path, None, "some of its kernels are in images that name no GPU"))
        return "unknown"
    outcomes = {mode: outcome_on(library, mode, driver) for mode in gpu.modes()}
    working = [str(mode) for mode, outcome in outcomes.items() if outcome.verdict not in ("partial", "none")]
    if 0 < len(working) < len(outcomes):
        message = f"it loads on {gpu} only as {listed(working, 'or')}; name the GPU with its modes, as rocminfo does"
        result.problems.append(Problem(library.path, None, message))
        return "unknown"
    outcome = max(outcomes.values(), key=lambda each: VERDICTS.index(each.verdict))
    only = next(iter(outcome.lost)) if len(outcome.lost) == 1 else None
    findings = _findings(library, gpu, driver, outcome)
    result.findings += [replace(finding, kernel=only, kernels=tuple(outcome.lost)) for finding in findings]
    if driver and gpu.sm and any(i.format == "cubin" and not i.toolkit for u in library.units for i in u.images):
        result.caveats.append(f"{library.path}: some cubins do not name their toolkit, so not the driver they need")
    return outcome.verdict


def _findings(library: Library, gpu: Target, driver: Version | None, outcome: Outcome) -> Iterable[Finding]:
    if outcome.verdict in ("native", "jit"):
        return
    total = len({symbol for unit in library.units for symbol in unit.kernels})
    names = list(dict.fromkeys(bare_names(name)[-1] for name in outcome.lost.values()))
    examples = listed([*names[:_NAMED], *["others"] * (len(names) > _NAMED)]) if names else ""
    is_all = len(outcome.lost) == total
    share = "its kernel" if total == 1 else f"{'all' if is_all else f'{len(outcome.lost):,}'} of its {total:,} kernels"
    which = f"{share} ({examples})" if names else "its code"
    if outcome.needs and driver:
        needs, has = (".".join(map(str, each)) for each in (outcome.needs, driver))
        message = (
            f"On {gpu}, {which} will not load: the images need a driver for CUDA {needs}, and this one knows {has}. "
            f"Update the driver, or build with CUDA {has} and {targets.compiler_flag(gpu)}."
        )
        yield Finding("driver-too-old", "error", message, library.path, arch=str(gpu))
        if not outcome.failing:
            return
    if outcome.verdict == "selective":
        message = (
            f"On {gpu}, no image serves {which}. They look meant for other GPUs only, which is an inference: "
            "they fail if the library does launch them here."
        )
        yield Finding("no-image", "warning", message, library.path, arch=str(gpu))
        return
    error = '"no kernel image is available"' if gpu.sm else '"invalid device function", or no code object'
    yield Finding(
        "no-image",
        "error",
        f"On {gpu}, {which} will fail with {error}. {_cause(outcome, gpu, is_all)}",
        library.path,
        arch=str(gpu),
    )


def _cause(outcome: Outcome, gpu: Target, is_all: bool) -> str:
    if not outcome.failing:
        return (
            "The image that the driver picks lacks them. Compile them for this GPU too: look for a guard on its macro."
        )
    images = [image for unit in outcome.failing for image in unit.images]
    has, flag = " ".join(in_order(map(target_name, images))), targets.compiler_flag(gpu)
    no_ptx = ", and no PTX" if gpu.sm and all(image.format != "ptx" for image in images) else ""
    tegra = " By NVIDIA's rule, Tegra takes no other GPU's cubin." if gpu.sm in TEGRA else ""
    return f"{'It has only' if is_all else 'For those it has'} {has}{no_ptx}.{tegra} Build it with {flag}."
