"""Words what becomes of a library on a GPU as findings."""

import glob
import shlex
from collections.abc import Iterator

from kabi.abi.vendors.vendor import Driver, Target
from kabi.checks.loading.excuses import Excuse
from kabi.checks.loading.kernel_findings import MOST_NAMED, about_symbols, some_of
from kabi.checks.loading.library import Kernels, Outcome
from kabi.checks.loading.units import Library
from kabi.images.names import bare_names
from kabi.model.findings import Finding
from kabi.model.terms import Severity


def findings_of(library: Library, gpu: Target, driver: Driver | None, outcome: Outcome) -> Iterator[Finding]:
    """One finding for each cause, about the kernels that are lost to it: an old driver, a fault, or an excuse."""
    total = len(library.symbols)

    def finding(code: str, severity: Severity, lost: Kernels, text: str) -> Finding:
        return about_symbols(lost, code, severity, text, library, gpu)

    if driver and outcome.needed_driver:
        lost = outcome.too_new
        text = f"{_which_kernels(lost, total)} will not load: {driver.too_old(outcome.needed_driver, gpu)}"
        if outcome.excuse:
            yield finding("driver-too-old", "warning", lost, f"{text} {_inference(outcome.excuse, library)}")
        else:
            yield finding("driver-too-old", "error", lost, f"{text} {_how_to_accept(lost, library)}")

    has_fault = bool(outcome.missing or outcome.failing)
    if has_fault and outcome.excuse:
        lost = outcome.missing | outcome.excused
        text = f"{_which_kernels(lost, total)} will not load, for lack of an image."
        yield finding("no-image", "warning", lost, f"{text} {_inference(outcome.excuse, library)}")
        return
    if has_fault:
        lost = outcome.missing
        text = f"{_which_kernels(lost, total)} will fail with {gpu.vendor.failure(is_sycl=library.is_sycl)}."
        advice = f"{_cause_and_remedy(outcome, gpu, library)} {_how_to_accept(lost, library)}"
        yield finding("no-image", "error", lost, f"{text} {advice}")
    if outcome.excused or (outcome.verdict == "selective" and not outcome.excuse):
        subject = "They look" if len(outcome.excused) > 1 else "It looks"
        text = (
            f"no image serves {_which_kernels(outcome.excused, total)}. {subject} meant for other GPUs only, "
            "which is an inference: a launch here would fail."
        )
        yield finding("no-image", "warning", outcome.excused, text)


def _which_kernels(lost: Kernels, total: int) -> str:
    """Counts the lost kernels, and names a few."""
    if not lost:
        return "some of its code" if total else "its code"
    names = some_of(_short_names(lost))
    if total == 1:
        return f"its kernel ({names})"
    if len(lost) == total == 2:
        return f"both of its kernels ({names})"
    share = "all" if len(lost) == total else f"{len(lost):,}"
    return f"{share} of its {total:,} kernels ({names})"


def _pronoun(kernels: Kernels) -> str:
    return "it" if len(kernels) == 1 else "them"


def _short_names(kernels: Kernels) -> list[str]:
    """The first distinct names: as many as a finding lists, and one more if there are more."""
    names: list[str] = []
    for name in kernels.values():
        short = bare_names(name)[-1]
        if short not in names:
            names.append(short)
        if len(names) > MOST_NAMED:
            break
    return names


def _cause_and_remedy(outcome: Outcome, gpu: Target, library: Library) -> str:
    if not outcome.failing:
        them = _pronoun(outcome.missing)
        return (
            f"The image that the driver picks lacks {them}. "
            f"Compile {them} for this GPU too: look for a guard on its macro."
        )
    vendor = gpu.vendor
    images = [image for unit in outcome.failing for image in unit.images]
    targets = vendor.listing(images)
    if outcome.has_hole:
        cause = f"The image that the driver picks lacks some, and for the rest it has {targets}."
    elif len(outcome.missing) == len(library.symbols):
        cause = f"It has only {targets}."
    else:
        cause = f"For {'that' if len(outcome.missing) == 1 else 'those'} it has {targets}."
    flag = vendor.sycl_flag(gpu) if library.is_sycl else vendor.build_flag(gpu)
    sentences = [cause, vendor.why_none_fits(gpu, images), f"Build it with {flag}."]
    return " ".join(filter(None, sentences))


def _how_to_accept(lost: Kernels, library: Library) -> str:
    """Offers the kernels' names if they are a few of many, since a file's name silences all of it."""
    names = _short_names(lost)
    if 0 < len(names) <= MOST_NAMED and len(lost) < len(library.symbols):
        subject = f"nothing launches {_pronoun(lost)}"
    else:
        names = [library.file_name]
        subject = "nothing uses it"
    options = " ".join(f"--ignore {shlex.quote(glob.escape(name))}" for name in names)
    return f"If {subject} there, accept this with {options}."


def _inference(excuse: Excuse, library: Library) -> str:
    other = excuse.loading.removeprefix(library.package or "").lstrip("!/")
    if excuse.reason == "other-build":
        evidence = f"{other} looks like another build of it, and loads."
    else:
        evidence = f"It is built only for the features of other generations, and {other} loads."
    return f"{evidence} That the package does without this one here is an inference: it fails if it is used."
