"""What `trace` shows: the launches, where they ran, the bytes moved, the findings, and where the program died."""

import signal
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter

from kabi.checks.running.messages import place
from kabi.images.names import readable_name
from kabi.model.launch import Launch
from kabi.model.results import Trace
from kabi.model.run import DataCall
from kabi.model.wording import counted, listed, listed_at_most
from kabi.render.findings import severity_label
from kabi.render.launches import launch_words
from kabi.render.names import shortened
from kabi.render.page import Cell, Page, bad, bold, dim, good, warn
from kabi.render.runs import moved_words, place_words

_KERNELS_SHOWN = 20
_FINDINGS_SHOWN = 5
_CALLS_NAMED = 3
_NOT_SEEN = "A static or set-user-ID program, and launches through CUDA or HIP, are not seen."
# All that the words for a launch depend on, beside the kinds of its entries.
_FORM = attrgetter("kernel", "version", "num_args", "num_teams", "thread_limit", "tripcount", "flags", "dyn_cgroup_mem")


def show_trace(page: Page, result: Trace) -> None:
    """Shows the summary of a run."""
    total = sum(result.counts.values())
    data_calls = len(result.data_calls) + (result.cut.data_calls if result.cut else 0)
    kernels = sorted(result.counts, key=lambda kernel: -result.counts[kernel])
    title = f"kabi: {counted(total, 'launch', 'launches')} of {counted(len(kernels), 'kernel')}"
    if data_calls:
        title += f", {counted(data_calls, 'data call')}"
    page.line(bold(title), dim(_kept_words(result, total)))
    if kernels:
        _show_kernels(page, result, kernels[:_KERNELS_SHOWN])
    if len(kernels) > _KERNELS_SHOWN:
        page.line(dim(f"and {counted(len(kernels) - _KERNELS_SHOWN, 'more kernel')} (-o keeps them all)"), indent=2)
    if total or data_calls:
        _show_totals(page, result, total)
    elif not result.caveats:
        page.paragraph(dim(_NOT_SEEN), indent=2)
    for caveat in (*result.caveats, *result.unjudged):
        page.paragraph(dim(f"note: {caveat}"), indent=2)
    _show_findings(page, result)
    if result.status < 0:
        page.gap()
        page.paragraph(bad(f"The program was killed ({signal.strsignal(-result.status)}){_blame(result)}."))


def _kept_words(result: Trace, total: int) -> str:
    if len(result.launches) >= total:
        return ""
    end = "last" if result.cut and result.cut.whole_from else "first"
    return f"the {end} is kept" if len(result.launches) == 1 else f"the {end} {len(result.launches):,} are kept"


def _show_totals(page: Page, result: Trace, total: int) -> None:
    rows: list[list[Cell]] = []
    if places := place_words(result.launches):
        rows.append([dim("ran on"), places if len(result.launches) >= total else f"{places}, of those kept"])
    rows.append([dim("moved"), moved_words(result.moved)])
    severities = Counter(finding.severity for finding in result.findings)
    if severities:
        found = warn(listed(counted(count, severity) for severity, count in severities.items()))
    else:
        found = warn("no fault in what could be judged") if result.unjudged else good("no fault")
    rows.append([dim("found"), found])
    page.table((), rows)


def _show_findings(page: Page, result: Trace) -> None:
    for finding in result.findings[:_FINDINGS_SHOWN]:
        page.gap()
        page.line(severity_label(finding), bold(finding.code))
        page.paragraph(finding.message, indent=2)
    if len(result.findings) > _FINDINGS_SHOWN:
        page.gap()
        more = len(result.findings) - _FINDINGS_SHOWN
        page.line(dim(f"and {more:,} more (trace -o FILE, then check PROGRAM --args FILE --all, shows them)"))


def _blame(result: Trace) -> str:
    """Says which calls had not returned when the program died."""
    calls: list[Launch | DataCall] = [launch for launch in result.launches if launch.ran_on is None]
    calls += [call for call in result.data_calls if not call.returned]
    names = list(dict.fromkeys(map(_call_words, calls)))
    if names:
        return f" in {listed_at_most(names, _CALLS_NAMED)}, which did not return"
    return " outside any launch or data call" if result.launches or result.data_calls else ""


def _call_words(call: Launch | DataCall) -> str:
    if isinstance(call, Launch):
        return f"the launch of {place(call)}" if call.kernel else place(call)
    return f"the data call at {call.where}" if call.where else place(call)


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
    distinct = dict(zip(map(_FORM, launches), launches, strict=True))
    words_of: dict[str | None, list[str]] = {}
    for launch in distinct.values():
        words_of.setdefault(launch.kernel, []).append(launch_words(launch))
    return {kernel: list(dict.fromkeys(words)) for kernel, words in words_of.items()}
