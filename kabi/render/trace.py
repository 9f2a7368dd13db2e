"""What `trace` shows: a summary by kernel."""

import signal

from kabi.images.names import readable_name
from kabi.model.results import Trace
from kabi.model.wording import counted
from kabi.render.launches import launch_words
from kabi.render.names import shortened
from kabi.render.page import Page, bad, bold, dim

_KERNELS_SHOWN = 20


def show_trace(page: Page, result: Trace) -> None:
    total, kernels = sum(result.counts.values()), sorted(result.counts, key=lambda kernel: -result.counts[kernel])
    kept = f"the first {len(result.launches):,} are kept" if len(result.launches) < total else ""
    page.line(bold(f"kabi: {counted(total, 'launch', 'launches')} of {counted(len(kernels), 'kernel')}"), dim(kept))
    forms: dict[str | None, dict[str, None]] = {}
    for launch in {id(launch): launch for launch in result.launches}.values():
        forms.setdefault(launch.kernel, {})[launch_words(launch)] = None
    titles = {kernel: readable_name(kernel) if kernel else "(not registered)" for kernel in kernels[:_KERNELS_SHOWN]}
    short, rows = shortened(titles.values()), []
    for kernel, title in titles.items():
        first, *others = forms.get(kernel) or [""]
        rows.append((f"{result.counts[kernel]:,}", short[title], first + f" (and {len(others)} more)" * bool(others)))
    page.table(("launches", "kernel", "passed") if rows else (), rows, right=[0])
    if len(kernels) > _KERNELS_SHOWN:
        page.line(dim(f"and {len(kernels) - _KERNELS_SHOWN:,} more kernels (-o keeps them all)"), indent=2)
    if not total:
        page.line(dim("A static or set-user-ID program, and launches through CUDA or HIP, are not seen."), indent=2)
    if result.status < 0:
        last = result.launches[-1].kernel if result.launches and not kept else None
        after = f"; the last launch was {readable_name(last)}" if last else ""
        page.line(bad(f"The program was killed ({signal.strsignal(-result.status)}){after}."))
