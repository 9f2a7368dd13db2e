"""Which of a library's kernels load on one GPU. The driver never tries a second image of a unit."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

from kabi.abi.vendors.vendor import Code, Driver, Need, Target
from kabi.checks.loading.units import Library, Unit
from kabi.images import FORMATS
from kabi.model.binary import Image
from kabi.model.findings import Verdict


class Outcome(NamedTuple):
    """What becomes of a library on one GPU."""

    # Of the units that could be judged.
    verdict: Verdict
    # By symbol, the name of each kernel that will not load.
    lost: dict[str, str]
    # The units of which no image fits.
    failing: list[Unit]
    # Of the needs that the given driver does not meet, the one for the newest driver.
    needed_driver: Need | None
    # For each unit that got no verdict, the image that the driver may or may not take.
    long_shots: list[Image]


@dataclass
class _Load:
    """What becomes of one unit."""

    unit: Unit
    # The images that the driver picks, even if it is too old to load them.
    chosen: list[Image]
    needed_driver: Need | None
    # The symbols of the kernels that load.
    served: set[str]

    @property
    def lost(self) -> dict[str, str]:
        return {symbol: name for symbol, name in self.unit.kernels.items() if symbol not in self.served}

    @property
    def has_hole(self) -> bool:
        """Whether an image fits, and yet a kernel does not load."""
        return bool(self.chosen and self.lost)

    @property
    def is_jit(self) -> bool:
        return any(FORMATS[image.format].is_compiled_later for image in self.chosen)


def outcome_on(library: Library, gpu: Target, driver: Driver | None) -> Outcome:
    """Judges a library on a GPU whose modes are all set. `driver` is of the GPU's vendor."""
    # Units for another vendor's GPUs are no fault in a library that has some for this one.
    own = [unit for unit in library.units if any(target.vendor is gpu.vendor for target in unit.targets)]
    loads = []
    long_shots = []
    for unit in own or library.units:
        load = _load(library, unit, gpu, driver)
        long_shot = unit.long_shot(gpu)
        if long_shot and not load.chosen:
            long_shots.append(long_shot)
        else:
            loads.append(load)
    lost = {symbol: name for load in loads for symbol, name in load.lost.items()}
    failing = [load.unit for load in loads if not load.chosen]
    needed_driver = max((load.needed_driver for load in loads if load.needed_driver), default=None)
    verdict = _verdict(loads, failing, gpu) if loads else "unknown"
    if long_shots and verdict == "none":
        verdict = "partial"
    return Outcome(verdict, lost, failing, needed_driver, long_shots)


def _verdict(loads: list[_Load], failing: list[Unit], gpu: Target) -> Verdict:
    if not any(load.served for load in loads):
        return "none"
    if any(load.has_hole for load in loads):
        return "partial"
    if failing:
        units = [load.unit for load in loads]
        return "selective" if _are_excused(failing, units, gpu) else "partial"
    return "jit" if any(load.is_jit for load in loads) else "native"


def _load(library: Library, unit: Unit, gpu: Target, driver: Driver | None) -> _Load:
    chosen = chosen_images(library, unit, gpu)
    unmet = driver.unmet(chosen, gpu) if driver else []
    served = {kernel.symbol for image in chosen for kernel in image.kernels or ()}
    for need in unmet:
        served = {symbol for symbol in served if not need.stops(symbol)}
    return _Load(unit, chosen, needed_driver=max(unmet, default=None), served=served)


def chosen_images(library: Library, unit: Unit, gpu: Target) -> list[Image]:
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


def _are_excused(failing: list[Unit], units: list[Unit], gpu: Target) -> bool:
    """Whether the failing units look meant for other GPUs only. No flag marks them, so this is an inference."""
    if max(map(_width, failing)) == max(map(_width, units)):
        return False
    if _host_code_chooses(units):
        return True
    return all(_is_for_newer_gpus(target, gpu) for unit in failing for target in unit.targets)


def _width(unit: Unit) -> int:
    """How many processors the unit was built for."""
    return len({target.processor for target in unit.targets})


def _host_code_chooses(units: list[Unit]) -> bool:
    """Whether two units have no GPU in common, so that none was ever meant to load them all."""
    reaches = {_gpus_that_load(frozenset(unit.loadable)) for unit in units}
    return any(first.isdisjoint(second) for first, second in combinations(reaches, 2))


def _is_for_newer_gpus(target: Target, gpu: Target) -> bool:
    return target.vendor is gpu.vendor and gpu.vendor.is_for_newer_gpus(target, gpu)


@cache
def _gpus_that_load(codes: frozenset[Code]) -> frozenset[Target]:
    """Every known GPU, in each of its modes, that loads one of the codes."""
    found: set[Target] = set()
    for code in codes:
        vendor = code.target.vendor
        for gpu in vendor.gpus():
            found.update(mode for mode in vendor.modes(gpu) if code.loads_on(mode))
    return frozenset(found)
