"""What a real libomptarget delivers under each version label, against the table of releases."""

import os
from collections.abc import Iterator
from dataclasses import replace

from kabi.abi.openmp import delivery, passes, runtimes
from kabi.abi.openmp.runtimes import REFUSAL, RELEASES, Release
from kabi.abi.openmp.versions import VERSIONS
from kabi.isolate import Crash
from kabi.jit.plan import Probe, RealRun
from kabi.model.launch import Launch
from kabi.model.results import Case
from kabi.model.wording import PLACE_WORDS, listed
from kabi.suites import runner
from kabi.suites.order import emitted
from kabi.suites.runner import Judges, Planned
from kabi.system.platforms import require_linux_x86_64

_REFUSED = "refused"
# Literals arrive as they are; a mapped entry would arrive as an address of the runtime's choosing.
_LISTS = {
    "3 arguments": [0x320] * 3,
    "no arguments": [],
    "20 arguments": [0x320] * 20,
    "an entry that is no parameter": [0x320, 0x300, 0x320],
}


def run(judges: Judges) -> list[Case]:
    cases = []
    for path, library in judges.runtimes.items():
        number = runtimes.identify(library.defined_symbols, library.dynamic_strings("soname"))
        if number is None:
            continue
        require_linux_x86_64("selftest runtime")
        if number in RELEASES:
            cases += _against(path, RELEASES[number])
        else:
            reason = f"libomptarget {number} was never measured; kabi has a model of {listed(RELEASES)}"
            cases.append(runner.skipped_library("runtime", path, reason))
    return cases


def _against(path: str, release: Release) -> list[Case]:
    real = os.path.realpath(path)
    plans = list(_plans(real, release))
    probes = tuple(dict.fromkeys(plan.argument.probe for plan in plans))
    plans = [replace(plan, argument=replace(plan.argument, all_probes=probes)) for plan in plans]
    cases = []
    for plan, result in zip(plans, runner.results(plans, environment_for(real)), strict=True):
        is_refusal = isinstance(result, Crash) and REFUSAL in result.log
        cases.append(runner.verdict("runtime", plan.name, path, plan.expected, _REFUSED if is_refusal else result))
    return cases


def environment_for(library: str) -> dict[str, str]:
    """This process's environment without OpenMP's settings, and with the library's folder searched first."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("OMP_", "LIBOMPTARGET_"))}
    # Otherwise 16 and 19 pull in a second libomp, and abort.
    folders = filter(None, (os.path.dirname(library), os.environ.get("LD_LIBRARY_PATH")))
    return inherited | {"LD_LIBRARY_PATH": os.pathsep.join(folders)}


def _plans(path: str, release: Release) -> Iterator[Planned]:
    labels = list(VERSIONS) if release.has_struct else [0]
    for label in labels:
        for name, map_types in _LISTS.items():
            launch = emitted(label, map_types)
            yield _plan(path, release, f"version {label}", name, sent=launch, modelled=launch)
            # Each refusal costs a process, and one shows it.
            if label < release.lowest_host_label:
                break
    if not release.has_struct:
        return
    for name, map_types in _LISTS.items():
        converted = passes.convert(emitted(3, map_types), 5)
        yield _plan(path, release, "version 3 converted to 5", name, sent=converted, modelled=emitted(5, map_types))
    relabelled = replace(emitted(3, _LISTS["3 arguments"]), version=5)
    yield _plan(path, release, "a version 3 list labelled 5", "no slot", sent=relabelled, modelled=relabelled)


def _plan(path: str, release: Release, subject: str, name: str, *, sent: Launch, modelled: Launch) -> Planned:
    """A case that sends one launch, and expects what the table of releases says of another."""
    label = modelled.version or 0
    dyn_ptr = release.dyn_ptr(label)
    values = [_value_name(modelled, source) for source in delivery.delivered(modelled, dyn_ptr) or []]
    work = RealRun(path, release.number, sent, Probe(len(values), "none", release.host_form))
    is_refused = label < release.lowest_host_label
    outcome = "is refused" if is_refused else f"gets {PLACE_WORDS[dyn_ptr]}"
    title = f"libomptarget {release.number}, {subject} {outcome}: {name}"
    return Planned(title, "kabi.jit.libomptarget:launch", work, _REFUSED if is_refused else values)


def _value_name(launch: Launch, source: delivery.Source) -> str:
    if isinstance(source, str):
        return source
    # The slot of versions 4 and 5 is null unless the runtime writes over it.
    return f"e{source}" if (launch.args or ())[source].base else "null"
