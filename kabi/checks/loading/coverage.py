"""The verdict for each GPU, and a finding for each library that will not load in full."""

from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import SYCL_ERROR, Driver, Target
from kabi.checks.loading.drivers import driver_caveats, driver_problems
from kabi.checks.loading.host_processor import host_caveats
from kabi.checks.loading.library import Outcome
from kabi.checks.loading.load_findings import findings_of
from kabi.checks.loading.packages import Fate, fates_on, libraries_of
from kabi.checks.loading.symbols import is_refused
from kabi.checks.loading.units import Library
from kabi.checks.request import Codes, Request
from kabi.images import FORMATS
from kabi.model.binary import Image
from kabi.model.errors import Problem
from kabi.model.findings import VERDICTS, Check, Coverage, FileVerdict, Verdict
from kabi.model.wording import listed

CODES: Codes = {
    "no-image": (
        "a library has kernels that no image serves on this GPU",
        f'Launching one fails with {registry.launch_errors()}; SYCL says "{SYCL_ERROR}". The driver '
        "picks one image for each source file, so one file's PTX does not help another's kernels. It is a warning "
        "where the kernels look meant for other GPUs only, or where the package has another build that loads.",
        *registry.loading_rules(),
        "Build with the flag that the finding gives. kabi explain sm_90 shows where a target's code runs. "
        "If nothing uses the kernels on this GPU, accept the finding with the --ignore that it gives.",
    ),
    "driver-too-old": (
        "the GPU, or an image that fits it, needs a newer driver",
        " ".join(driver_type.rule for driver_type in registry.driver_types()),
        " ".join(driver_type.remedy for driver_type in registry.driver_types()),
    ),
}
_NOT_ASSEMBLED = (
    "a jit verdict rests on PTX or SPIR-V that kabi has not assembled: the driver may refuse it, and its registers "
    "and shared memory are not known"
)


def judge(request: Request, result: Check) -> None:
    """Judges every library on every GPU of the request."""
    if not request.gpus:
        return
    result.judged["library"] += sum(not library.is_damaged for library in libraries_of(request))
    result.caveats += driver_caveats(request)
    result.problems += driver_problems(request)
    for name, gpu in request.gpus.items():
        driver = request.driver_for(gpu)
        fates = fates_on(request, gpu)
        files = [FileVerdict(fate.library.path, _judge_library(fate, gpu, driver, result)) for fate in fates]
        result.caveats += host_caveats((fate.library for fate in fates), gpu, name)
        result.coverage.append(Coverage(name, str(gpu), _overall(files), files))


def _overall(files: list[FileVerdict]) -> Verdict:
    """The worst of the verdicts, except that `none` beside any other is `partial`."""
    verdicts = {file.verdict for file in files}
    if not verdicts:
        return "unknown"
    if "none" in verdicts and len(verdicts) > 1:
        return "partial"
    return max(verdicts, key=VERDICTS.index)


def _judge_library(fate: Fate, gpu: Target, driver: Driver | None, result: Check) -> Verdict:
    """Returns the library's verdict, and adds its findings, problems and caveats to `result`."""
    library, outcomes = fate
    if library.is_damaged:
        return "unknown"
    if library.has_untargeted_kernels(gpu.vendor):
        message = "some of its kernels are in images that name no GPU"
        result.problems.append(Problem(library.path, None, message, "unsupported"))
        return "unknown"
    working = [mode for mode, outcome in outcomes.items() if not outcome.fails]
    if 0 < len(working) < len(outcomes):
        message = f"it loads on {gpu} only as {listed(working, 'or')}; {gpu.vendor.modes_advice}"
        result.problems.append(Problem(library.path, None, message, "unsupported", arch=str(gpu)))
        return "unknown"
    worst = max(outcomes.values(), key=lambda outcome: VERDICTS.index(outcome.verdict))
    result.findings += findings_of(library, gpu, driver, worst)
    if driver:
        images = [image for unit in library.units for image in unit.images]
        if caveat := driver.caveat(images):
            result.caveats.append(f"{library.path}: {caveat}")
    verdict = max((_after_refusals(outcome, gpu) for outcome in outcomes.values()), key=VERDICTS.index)
    if verdict == "jit":
        result.caveats.append(_NOT_ASSEMBLED)
    if worst.long_shots:
        result.problems.append(_undecided(library, worst.long_shots[0], gpu))
        return max(verdict, "unknown", key=VERDICTS.index)
    return verdict


def _after_refusals(outcome: Outcome, gpu: Target) -> Verdict:
    """The verdict without the images that fit, but that an `unresolved-symbol` error is about."""
    loading = [image for image in outcome.chosen if not is_refused(image, gpu)]
    if outcome.excuse or len(loading) == len(outcome.chosen):
        return outcome.verdict
    has_survivor = any(kernel.symbol in outcome.served for image in loading for kernel in image.kernels or ())
    return "partial" if has_survivor or outcome.long_shots else "none"


def _undecided(library: Library, image: Image, gpu: Target) -> Problem:
    title = FORMATS[image.format].title
    code = f"relocatable {title}" if image.is_spare else title
    message = (
        f"on {gpu} some of its code is there only as {code}, and kabi cannot tell whether the driver takes that; "
        f"to be sure, build it with {gpu.vendor.build_flag(gpu)}"
    )
    return Problem(library.path, image.where, message, "unsupported", arch=str(gpu))
