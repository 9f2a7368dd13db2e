"""Runs a user's launches before and after their conversion, and the same conversion on launches of kabi's own."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from kabi.abi.openmp import passes
from kabi.abi.openmp.passes import Conversion
from kabi.jit.plan import Probe, Run
from kabi.model.binary import DynPtr
from kabi.model.errors import KabiError
from kabi.model.launch import Launch
from kabi.model.results import Case
from kabi.suites import contents, runner
from kabi.suites.contents import FIRST_LABEL_WITH_SLOT
from kabi.suites.order import RUN_LAUNCH, all_in_place, with_probe_values
from kabi.suites.runner import Planned

# A GPU's parameter block holds no more, and the JIT slows down beyond it.
_MOST_PARAMETERS = 4096
# The cases that one child gets. A long trace's reports are not all held at once.
_BATCH = 10_000
# As in `order`, these are written out, so that a wrong model cannot vouch for itself.
_TARGET_PARAM = 0x20
_DYN_PTR: dict[int, DynPtr] = {0: "none", 1: "none", 2: "none", 3: "first", 4: "last", 5: "last"}


def run(conversions: Sequence[Conversion]) -> list[Case]:
    """Judges the conversions.

    The contents of every distinct launch are run. Launches with the same map types share their cases for the order
    of values, and are listed apart from the first only when they fail.
    """
    first_of_shape: dict[object, Conversion] = {}
    others: dict[tuple[Launch, Launch], Conversion] = {}
    skipped = []
    for conversion in conversions:
        first = first_of_shape.setdefault(_shape(conversion), conversion)
        if (conversion.before, conversion.after) != (first.before, first.after):
            others.setdefault((conversion.before, conversion.after), conversion)
        if reason := _why_no_kernel(conversion.before):
            skipped.append(Case("verify", conversion.title, "model", "skipped", None, reason))
    listed = list(_listed_plans(list(first_of_shape.values())))
    cases = _run_in_batches(chain(listed, map(_contents_plan, others.values())))
    return [*islice(cases, len(listed)), *(case for case in cases if case.status != "passed"), *skipped]


def _shape(conversion: Conversion) -> object:
    args = conversion.before.args
    map_types = None if args is None else tuple(arg.map_type for arg in args)
    return conversion.before.version, conversion.target, map_types


def _run_in_batches(plans: Iterator[Planned]) -> Iterator[Case]:
    while batch := list(islice(plans, _BATCH)):
        yield from runner.run("verify", batch)


def _listed_plans(conversions: Sequence[Conversion]) -> Iterator[Planned]:
    for conversion in conversions:
        if conversion.before.args is not None:
            yield _contents_plan(conversion)
        if not _why_no_kernel(conversion.before):
            yield from _order_plans(conversion)
    # A launch without names cannot show that a pass loses them. The samples can.
    routes = dict.fromkeys((conversion.before.version or 0, conversion.target) for conversion in conversions)
    for source, target in routes:
        yield from contents.sample_plans(source, target)


def _contents_plan(conversion: Conversion) -> Planned:
    title = f"{conversion.title}: after, every field"
    return contents.plan(title, conversion.before, conversion.after, conversion.target)


def _parameter_entries(launch: Launch) -> list[int]:
    return [index for index, arg in enumerate(launch.args or ()) if (arg.map_type or 0) & _TARGET_PARAM]


def _why_no_kernel(launch: Launch) -> str | None:
    """Why no probe kernel can be made for the launch, if none can."""
    if launch.args is None or any(arg.map_type is None for arg in launch.args):
        return "a map type is unknown"
    if len(_parameter_entries(launch)) > _MOST_PARAMETERS:
        return f"more than {_MOST_PARAMETERS} parameters"
    return None


def _order_plans(conversion: Conversion) -> Iterator[Planned]:
    """Runs the list on a kernel of its own version, and the converted list on one of the target's."""
    source = conversion.before.version or 0
    target = conversion.target
    # Both runs are held to the list as the user gave it, so that a faulty pass cannot vouch for itself.
    own = _parameter_entries(conversion.before)
    count = len(conversion.before.args or ())
    if source >= FIRST_LABEL_WITH_SLOT:
        own = own[:-1]
        count -= 1
    probed = with_probe_values(conversion.before, count)
    yield Planned(
        f"{conversion.title}: before, on a version {source} kernel",
        RUN_LAUNCH,
        Run(probed, Probe(len(own), _DYN_PTR[source])),
        all_in_place(source, own, _DYN_PTR[source]),
    )
    title = f"{conversion.title}: after, on a version {target} kernel"
    expected = all_in_place(target, own, _DYN_PTR[target])
    try:
        work = Run(passes.convert(probed, target), Probe(len(own), _DYN_PTR[target]))
    except KabiError as error:
        yield runner.refused(title, error, expected)
    else:
        yield Planned(title, RUN_LAUNCH, work, expected)
