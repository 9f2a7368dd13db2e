"""Words what becomes of a library on a GPU as findings."""

from collections.abc import Iterator

from kabi.abi.vendors.vendor import Driver, Target
from kabi.checks.loading.library import Outcome
from kabi.checks.loading.units import Library
from kabi.images.names import bare_names
from kabi.model.findings import Finding, Severity
from kabi.model.wording import listed

_MOST_NAMED = 3


def findings_of(library: Library, gpu: Target, driver: Driver | None, outcome: Outcome) -> Iterator[Finding]:
    """One finding if the driver is too old, and one if kernels have no image."""
    if outcome.verdict in ("native", "jit", "unknown"):
        return
    symbols = tuple(outcome.lost)
    only_symbol = symbols[0] if len(symbols) == 1 else None
    total = len({symbol for unit in library.units for symbol in unit.kernels})
    which = _which_kernels(outcome.lost, total)

    def finding(code: str, severity: Severity, text: str) -> Finding:
        message = f"On {gpu}, {text}"
        return Finding(code, severity, message, library.path, kernel=only_symbol, arch=str(gpu), kernels=symbols)

    if driver and outcome.needed_driver:
        cause = driver.too_old(outcome.needed_driver, gpu)
        yield finding("driver-too-old", "error", f"{which} will not load: {cause}")
        if not outcome.failing:
            return
    if outcome.verdict == "selective":
        text = (
            f"no image serves {which}. They look meant for other GPUs only, which is an inference: "
            "they fail if the library does launch them here."
        )
        yield finding("no-image", "warning", text)
    else:
        cause = _cause_and_remedy(outcome, gpu, total)
        yield finding("no-image", "error", f"{which} will fail with {gpu.vendor.failure()}. {cause}")


def _which_kernels(lost: dict[str, str], total: int) -> str:
    """Counts the lost kernels, and names a few."""
    if not lost:
        return "some of its code" if total else "its code"
    names = list(dict.fromkeys(bare_names(name)[-1] for name in lost.values()))
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], "others"]
    if total == 1:
        return f"its kernel ({listed(names)})"
    share = "all" if len(lost) == total else f"{len(lost):,}"
    return f"{share} of its {total:,} kernels ({listed(names)})"


def _cause_and_remedy(outcome: Outcome, gpu: Target, total: int) -> str:
    if not outcome.failing:
        return (
            "The image that the driver picks lacks them. Compile them for this GPU too: look for a guard on its macro."
        )
    vendor = gpu.vendor
    images = [image for unit in outcome.failing for image in unit.images]
    opening = "It has only" if len(outcome.lost) == total else "For those it has"
    sentences = [
        f"{opening} {vendor.listing(images)}.",
        vendor.why_none_fits(gpu),
        f"Build it with {vendor.build_flag(gpu)}.",
    ]
    return " ".join(filter(None, sentences))
