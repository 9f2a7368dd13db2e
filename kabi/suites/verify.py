"""Runs a user's launch before and after its conversion."""

from collections.abc import Iterator, Sequence

from kabi.abi.openmp import delivery, passes
from kabi.abi.openmp.versions import VERSIONS
from kabi.jit.plan import Probe, Run
from kabi.model.launch import Launch
from kabi.model.results import Case
from kabi.suites import runner
from kabi.suites.order import RUN_LAUNCH, all_in_place, with_probe_values
from kabi.suites.runner import Planned

# A GPU's parameter block holds no more, and the JIT slows down beyond it.
_MOST_PARAMETERS = 4096


def run(conversions: Sequence[tuple[str, Launch, int]]) -> list[Case]:
    """Takes a name, a launch and the version to convert it to. Launches with the same map types are run once."""
    plans: list[Planned] = []
    skipped, seen = [], set()
    for name, before, target in conversions:
        entries = delivery.parameter_entries(before)
        shape = before.version, target, tuple(arg.map_type for arg in before.args or ())
        if entries is None or len(entries) > _MOST_PARAMETERS:
            reason = "a map type is unknown" if entries is None else f"more than {_MOST_PARAMETERS} parameters"
            skipped.append(Case("verify", name, "model", "skipped", None, reason))
        elif shape not in seen:
            seen.add(shape)
            plans += _plans(name, before, target, entries)
    return runner.run("verify", plans) + skipped


def _plans(name: str, before: Launch, target: int, entries: list[int]) -> Iterator[Planned]:
    old, new = VERSIONS[before.version or 0], VERSIONS[target]
    # Both runs are held to the list as the user gave it, so that a faulty pass cannot vouch for itself.
    own = entries[:-1] if old.has_slot else entries
    probed = with_probe_values(before, len(before.args or ()) - old.has_slot)
    for moment, launch, version in (("before", probed, old), ("after", passes.convert(probed, new.label), new)):
        dyn_ptr = version.dyn_ptr[0]
        work = Run(launch, Probe(len(own), dyn_ptr))
        title = f"{name}: {moment}, on a version {version.label} kernel"
        yield Planned(title, RUN_LAUNCH, work, all_in_place(version.label, own, dyn_ptr))
