"""Which of a library's kernels load on one GPU. The driver never tries a second image of a unit."""

from dataclasses import dataclass, field

from kabi.abi.vendors.vendor import Driver, Need, Target
from kabi.checks.loading import excuses
from kabi.checks.loading.units import Library, Unit
from kabi.images import FORMATS
from kabi.model.binary import Image
from kabi.model.findings import Verdict

# By symbol, the name of each kernel.
Kernels = dict[str, str]


@dataclass
class Outcome:
    """What becomes of a library on one GPU."""

    # Of the units that could be judged.
    verdict: Verdict = "unknown"
    # The images that the driver picks, even if it is too old to load them.
    chosen: list[Image] = field(default_factory=list)
    # The symbols of the kernels that load.
    served: set[str] = field(default_factory=set)
    # The kernels that no image serves: those for which that is a fault, and those that look meant for other GPUs.
    missing: Kernels = field(default_factory=dict)
    excused: Kernels = field(default_factory=dict)
    # The units of which no image fits, other than excused ones.
    failing: list[Unit] = field(default_factory=list)
    # Whether a missing kernel belongs to a unit of which an image does fit.
    has_hole: bool = False
    # The kernels whose image fits but needs a newer driver, and the need for the newest one.
    too_new: Kernels = field(default_factory=dict)
    needed_driver: Need | None = None
    # For each unit that got no verdict, the image that the driver may or may not take.
    long_shots: list[Image] = field(default_factory=list)
    # Why the library's failure looks harmless in its package, if it does.
    excuse: excuses.Excuse | None = None

    @property
    def fails(self) -> bool:
        return self.verdict in ("partial", "none")

    @property
    def loads(self) -> bool:
        """Whether it is known to load, but for kernels that look meant for other GPUs."""
        return bool(self.served) and not self.fails and not self.long_shots and not self.excuse


def outcome_on(library: Library, gpu: Target, driver: Driver | None) -> Outcome:
    """Judges a library by itself, on a GPU whose modes are all set. `driver` is of the GPU's vendor."""
    outcome = Outcome()
    judged = []
    unfit = []
    # Units for another vendor's GPUs are no fault in a library that has some for this one.
    for unit in library.units_for(gpu.vendor) or library.units:
        if chosen := _chosen(library, unit, gpu):
            _add_fitting(outcome, unit, chosen, gpu, driver)
        elif long_shot := unit.long_shot(gpu):
            outcome.long_shots.append(long_shot)
            continue
        else:
            unfit.append(unit)
        judged.append(unit)
    _add_unfit(outcome, unfit, judged, gpu)
    if not outcome.served and not outcome.too_new:
        # Where nothing that was asked for has an image, nothing is excused.
        outcome.has_hole = bool(outcome.chosen)
        outcome.missing = {symbol: name for unit in judged for symbol, name in unit.kernels.items()}
        outcome.failing = unfit
        if driver and (unmet := driver.unmet([], gpu)):
            # The driver does not know the GPU, so an image for it would not be enough.
            outcome.needed_driver = max(unmet)
            outcome.too_new = outcome.missing
    outcome.excused = {symbol: name for symbol, name in outcome.excused.items() if symbol not in outcome.missing}
    if judged:
        outcome.verdict = _verdict(outcome, has_unfit=bool(unfit))
    return outcome


def _add_fitting(outcome: Outcome, unit: Unit, chosen: list[Image], gpu: Target, driver: Driver | None) -> None:
    outcome.chosen += chosen
    present = {kernel.symbol for image in chosen for kernel in image.kernels or ()}
    unmet = driver.unmet(chosen, gpu) if driver else []
    stopped: set[str] = set()
    for need in unmet:
        outcome.needed_driver = max(need, outcome.needed_driver or need)
        stopped.update(filter(need.stops, present))
    outcome.too_new |= {symbol: name for symbol, name in unit.kernels.items() if symbol in stopped}
    outcome.served |= present - stopped
    absent = {symbol: name for symbol, name in unit.kernels.items() if symbol not in present}
    if not absent:
        return
    replaced = excuses.replaced_instances(unit, absent, present)
    of_older_gpus = excuses.kernels_not_only_for_newer(unit, gpu)
    for symbol, name in absent.items():
        if symbol in replaced:
            continue
        if symbol in of_older_gpus:
            outcome.missing[symbol] = name
            outcome.has_hole = True
        else:
            outcome.excused[symbol] = name


def _add_unfit(outcome: Outcome, unfit: list[Unit], judged: list[Unit], gpu: Target) -> None:
    if not unfit:
        return
    is_excused = excuses.rule_for_units(judged, gpu)
    for unit in unfit:
        if is_excused(unit):
            outcome.excused |= unit.kernels
        else:
            outcome.missing |= unit.kernels
            outcome.failing.append(unit)


def _verdict(outcome: Outcome, *, has_unfit: bool) -> Verdict:
    if not outcome.served:
        return "partial" if outcome.long_shots else "none"
    if outcome.missing or outcome.failing or outcome.needed_driver:
        return "partial"
    if outcome.excused or has_unfit:
        return "selective"
    is_jit = any(FORMATS[image.format].is_compiled_later for image in outcome.chosen)
    return "jit" if is_jit else "native"


def _chosen(library: Library, unit: Unit, gpu: Target) -> list[Image]:
    """The unit's image for the GPU or, failing that, those from which the driver links it again."""
    if image := unit.choice(gpu):
        return [image]
    was_linked_from_them = any(each.kernels.keys() & unit.kernels.keys() for each in library.relocatable)
    if not was_linked_from_them:
        return []
    choices = [each.choice(gpu) for each in library.relocatable]
    fitting = [image for image in choices if image]
    # The link needs every object.
    return fitting if len(fitting) == len(choices) else []
