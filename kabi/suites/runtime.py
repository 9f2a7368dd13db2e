"""What a real libomptarget delivers under each version label, against the table of releases."""

import os
from collections.abc import Iterator
from dataclasses import replace

from kabi.abi.openmp import delivery, passes, runtimes
from kabi.abi.openmp.runtimes import REFUSAL, RELEASES, Release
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
        if (number := runtimes.identify(library.defined_symbols, library.dynamic_strings("soname"))) is None:
            continue
        require_linux_x86_64("selftest runtime")
        if number in RELEASES:
            cases += _against(path, RELEASES[number])
        else:
            reason = f"libomptarget {number} was never measured; kabi has a model of {listed(RELEASES)}"
            cases.append(Case("runtime", "the library", path, "skipped", None, reason))
    return cases


def _against(path: str, release: Release) -> list[Case]:
    real = os.path.realpath(path)
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("OMP_", "LIBOMPTARGET_"))}
    # Otherwise 16 and 19 pull in a second libomp, and abort.
    folders = os.pathsep.join(filter(None, (os.path.dirname(real), os.environ.get("LD_LIBRARY_PATH"))))
    plans = list(_plans(real, release))
    probes = tuple(dict.fromkeys(plan.argument.probe for plan in plans))
    plans = [replace(plan, argument=replace(plan.argument, all_probes=probes)) for plan in plans]
    results = runner.results(plans, inherited | {"LD_LIBRARY_PATH": folders})
    results = [_REFUSED if isinstance(result, Crash) and REFUSAL in result.log else result for result in results]
    pairs = zip(plans, results, strict=True)
    return [runner.verdict("runtime", plan.name, path, plan.expected, result) for plan, result in pairs]


def _plans(path: str, release: Release) -> Iterator[Planned]:
    def plan(name: str, sent: Launch, modelled: Launch) -> Planned:
        label = modelled.version or 0
        values = delivery.delivered(modelled, release.dyn_ptr(label)) or []
        # The slot of versions 4 and 5 is null unless the runtime writes over it.
        names = [v if isinstance(v, str) else f"e{v}" if (modelled.args or ())[v].base else "null" for v in values]
        work = RealRun(path, release.number, sent, Probe(len(names), "none", release.host_form))
        is_refused = label < release.lowest_host_label
        outcome = "is refused" if is_refused else f"gets {PLACE_WORDS[release.dyn_ptr(label)]}"
        title = f"libomptarget {release.number}, {name.format(outcome)}"
        return Planned(title, "kabi.jit.libomptarget:launch", work, _REFUSED if is_refused else names)

    for label in range(6 if release.has_struct else 1):
        # Each refusal costs a process, and one shows it.
        for name, map_types in list(_LISTS.items())[: 1 if label < release.lowest_host_label else None]:
            yield plan(f"version {label} {{}}: {name}", emitted(label, map_types), emitted(label, map_types))
    if release.has_struct:
        for name, map_types in _LISTS.items():
            converted = passes.convert(emitted(3, map_types), 5)
            yield plan(f"version 3 converted to 5 {{}}: {name}", converted, emitted(5, map_types))
        relabelled = replace(emitted(3, _LISTS["3 arguments"]), version=5)
        yield plan("a version 3 list labelled 5 {}: no slot", relabelled, relabelled)
