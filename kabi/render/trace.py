"""What `trace` shows: a summary by kernel."""

import signal
from collections.abc import Sequence

from kabi.images.names import readable_name
from kabi.model.launch import Launch
from kabi.model.results import Trace
from kabi.model.wording import counted
from kabi.render.launches import launch_words
from kabi.render.names import shortened
from kabi.render.page import Page, bad, bold, dim

_KERNELS_SHOWN = 20


def show_trace(page: Page, result: Trace) -> None:
    """Shows how often each kernel was launched and with what, and whether the program was killed."""
    total = sum(result.counts.values())
    kept_all = len(result.launches) >= total
    kernels = sorted(result.counts, key=lambda kernel: -result.counts[kernel])
    title = f"kabi: {counted(total, 'launch', 'launches')} of {counted(len(kernels), 'kernel')}"
    kept = "" if kept_all else f"the first {len(result.launches):,} are kept"
    page.line(bold(title), dim(kept))
    if kernels:
        _show_kernels(page, result, kernels[:_KERNELS_SHOWN])
    if len(kernels) > _KERNELS_SHOWN:
        page.line(dim(f"and {len(kernels) - _KERNELS_SHOWN:,} more kernels (-o keeps them all)"), indent=2)
    if not total:
        page.line(dim("A static or set-user-ID program, and launches through CUDA or HIP, are not seen."), indent=2)
    if result.status < 0:
        last = result.launches[-1].kernel if result.launches and kept_all else None
        after = f"; the last launch was {readable_name(last)}" if last else ""
        page.line(bad(f"The program was killed ({signal.strsignal(-result.status)}){after}."))


def _show_kernels(page: Page, result: Trace, kernels: Sequence[str | None]) -> None:
    forms_of = _forms_by_kernel(result.launches)
    titles = {kernel: readable_name(kernel) if kernel else "(not registered)" for kernel in kernels}
    short = shortened(titles.values())
    rows = []
    for kernel, title in titles.items():
        passed, *others = forms_of.get(kernel) or [""]
        if others:
            passed += f" (and {len(others)} more)"
        rows.append((f"{result.counts[kernel]:,}", short[title], passed))
    page.table(("launches", "kernel", "passed"), rows, right=[0])


def _forms_by_kernel(launches: Sequence[Launch]) -> dict[str | None, list[str]]:
    """Returns, for each kernel, the distinct descriptions of its launches, in order."""
    # A repeated launch is one object, so going by identity words it once, and not 100,000 times.
    distinct = {id(launch): launch for launch in launches}
    words_of: dict[str | None, list[str]] = {}
    for launch in distinct.values():
        words_of.setdefault(launch.kernel, []).append(launch_words(launch))
    return {kernel: list(dict.fromkeys(words)) for kernel, words in words_of.items()}
