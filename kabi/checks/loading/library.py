"""Which of a library's kernels load on one GPU. The driver never tries a second image of a unit."""

from functools import cache
from itertools import combinations
from typing import NamedTuple

from kabi.abi.vendors import drivers, targets
from kabi.abi.vendors.drivers import Version
from kabi.abi.vendors.gpus import AMD_GPUS, SMS
from kabi.abi.vendors.targets import Target
from kabi.checks.loading.units import Library, Signature, Unit
from kabi.images import FORMATS
from kabi.model.binary import Image
from kabi.model.findings import Verdict


class Outcome(NamedTuple):
    verdict: Verdict
    # By symbol, the name of each kernel that will not load.
    lost: dict[str, str]
    failing: list[Unit]
    needs: Version | None = None


def _needed_cuda(image: Image) -> Version:
    if image.format == "ptx" and image.isa_version:
        return drivers.cuda_for_ptx(drivers.version(image.isa_version))
    return (drivers.version(image.toolkit)[0], 0) if image.format == "cubin" and image.toolkit else (0, 0)


def outcome_on(library: Library, gpu: Target, driver: Version | None) -> Outcome:
    # Units for another vendor's GPUs are no fault in a library that has some for this one.
    own = [unit for unit in library.units if any((t.sm is None) == (gpu.sm is None) for t, _ in unit.loadable)]
    units = own or library.units
    lost: dict[str, str] = {}
    failing, needs, is_jit, has_hole, loads = [], None, False, False, False
    for unit in units:
        chosen = _chosen(library, unit, gpu)
        newest = max(map(_needed_cuda, chosen), default=(0, 0))
        if driver and newest > driver:
            needs, has_hole, chosen = max(needs or newest, newest), True, []
        elif not chosen:
            failing.append(unit)
        present = {kernel.symbol for image in chosen for kernel in image.kernels or ()}
        missing = {symbol: name for symbol, name in unit.kernels.items() if symbol not in present}
        lost |= missing
        loads, has_hole = loads or bool(present), has_hole or bool(chosen and missing)
        is_jit |= any(FORMATS[image.format].is_compiled_later for image in chosen)
    if not loads:
        return Outcome("none", lost, failing, needs)
    if has_hole or (failing and not _are_excused(failing, units, gpu)):
        return Outcome("partial", lost, failing, needs)
    return Outcome("selective" if failing else "jit" if is_jit else "native", lost, failing)


def _chosen(library: Library, unit: Unit, gpu: Target) -> list[Image]:
    if image := unit.choice(gpu):
        return [image]
    if not any(each.kernels.keys() & unit.kernels.keys() for each in library.relocatable):
        return []
    objects = [each.choice(gpu) for each in library.relocatable]
    return [image for image in objects if image] if all(objects) else []


@cache
def _gpus_of(signature: Signature) -> frozenset[Target]:
    gpus = [*(Target(f"sm_{sm}") for sm in SMS), *map(Target, AMD_GPUS)]
    modes = (mode for gpu in gpus for mode in gpu.modes())
    return frozenset(mode for mode in modes if any(targets.fits(target, is_ptx, mode) for target, is_ptx in signature))


def _are_excused(failing: list[Unit], units: list[Unit], gpu: Target) -> bool:
    """No flag marks a unit that is meant for some GPUs only, so this is an inference."""

    def width(unit: Unit) -> int:
        return len({target.processor for target, _ in unit.signature})

    if max(map(width, failing)) == max(map(width, units)):
        return False
    reaches = {_gpus_of(unit.signature) for unit in units}
    # If no GPU could load all of it, the library's host code chooses.
    if any(first.isdisjoint(second) for first, second in combinations(reaches, 2)):
        return True
    return all(gpu.sm and (target.sm or 0) > gpu.sm for unit in failing for target, _ in unit.signature)
