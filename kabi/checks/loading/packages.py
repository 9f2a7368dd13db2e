"""What becomes of each library beside the others of its package, which seldom loads them all on one GPU."""

from collections import defaultdict
from typing import NamedTuple

from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import Target
from kabi.checks.loading.excuses import Excuse, is_all_specialised
from kabi.checks.loading.library import Outcome, outcome_on
from kabi.checks.loading.units import Library, Unit, libraries_in
from kabi.checks.request import Request
from kabi.model.binary import Binary

# The share of a library's kernels that another must have to count as a build of the same source.
_SHARE_OF_ANOTHER_BUILD = 0.9


class Fate(NamedTuple):
    """A library, and its outcome in each mode that the GPU's name leaves open. It has none if it cannot be judged."""

    library: Library
    outcomes: dict[Target, Outcome]


def libraries_of(request: Request) -> list[Library]:
    """Every library that the request is about."""
    return request.once(_libraries)


def fates_on(request: Request, gpu: Target) -> list[Fate]:
    """The fate of each library, but for those that are there for another vendor's GPUs."""
    return request.once(_fates, gpu)


def _libraries(request: Request) -> list[Library]:
    return list(libraries_in(request.selected))


def _fates(request: Request, gpu: Target) -> list[Fate]:
    fates = [_alone(library, gpu, request) for library in libraries_of(request)]
    fates_by_package = defaultdict(list)
    for fate in fates:
        if fate.library.package:
            fates_by_package[fate.library.package].append(fate)
    left_out: set[str] = set()
    for package, members in fates_by_package.items():
        needed = _needed_names(request.once(_files_by_package)[package], members, gpu)
        optional = [fate for fate in members if fate.outcomes and needed.isdisjoint(fate.library.names)]
        if any(fate.library.units_for(gpu.vendor) for fate in members):
            left_out.update(fate.library.path for fate in optional if _is_another_vendors(fate.library, gpu))
        for mode in gpu.vendor.modes(gpu):
            _excuse_units_as_a_sibling_has_them(members, mode)
            _excuse_failures(optional, members, mode)
    return [fate for fate in fates if fate.library.path not in left_out]


def _alone(library: Library, gpu: Target, request: Request) -> Fate:
    if library.is_damaged or library.has_untargeted_kernels(gpu.vendor):
        return Fate(library, {})
    driver = request.driver_for(gpu)
    return Fate(library, {mode: outcome_on(library, mode, driver) for mode in gpu.vendor.modes(gpu)})


def _files_by_package(request: Request) -> dict[str | None, list[Binary]]:
    files = defaultdict(list)
    for file in request.selected:
        files[file.package].append(file)
    return files


def _needed_names(files: list[Binary], fates: list[Fate], gpu: Target) -> set[str]:
    """What the dynamic loader must open for the package's libraries whose own kernels load."""
    dead = {fate.library.path for fate in fates if _serves_nothing(fate)}
    # Going by images takes in the libraries whose kernels -k left out.
    loading = [file for file in files if file.needed and file.path not in dead and _has_image_for(file, gpu)]
    return {name.rpartition("/")[-1] for file in loading for name in file.needed or ()}


def _serves_nothing(fate: Fate) -> bool:
    return bool(fate.outcomes) and not any(outcome.served for outcome in fate.outcomes.values())


def _has_image_for(file: Binary, gpu: Target) -> bool:
    for image in file.images:
        target = registry.target_of(image)
        if target is None or target.vendor is not gpu.vendor:
            continue
        if any(gpu.vendor.fits(target, image.format, mode) for mode in gpu.vendor.modes(gpu)):
            return True
    return False


def _is_another_vendors(library: Library, gpu: Target) -> bool:
    return all(unit.targets for unit in library.units) and not library.units_for(gpu.vendor)


def _excuse_units_as_a_sibling_has_them(members: list[Fate], gpu: Target) -> None:
    """Excuses narrow units where one build made several libraries, and another shows that it chooses among such units.

    That one loads although it has units for exactly the same targets, and it has the targets of this one's widest too.
    """
    judged = [(library, outcomes[gpu]) for library, outcomes in members if outcomes]
    siblings = [library for library, outcome in judged if outcome.loads and outcome.excused]
    for library, outcome in judged:
        if not outcome.served or not outcome.failing or outcome.has_hole or outcome.needed_driver:
            continue
        if any(unit.width == library.width for unit in outcome.failing):
            continue
        widest = [unit for unit in library.units if unit.width == library.width]
        pattern = _target_sets(widest + outcome.failing)
        if any(pattern <= _target_sets(sibling.units) for sibling in siblings):
            outcome.excused |= outcome.missing
            outcome.missing = {}
            outcome.failing = []
            outcome.verdict = "selective"


def _target_sets(units: list[Unit]) -> set[frozenset[Target]]:
    return {frozenset(unit.targets) for unit in units}


def _excuse_failures(optional: list[Fate], members: list[Fate], gpu: Target) -> None:
    """Makes `selective` each failing library that the package looks able to do without, on a GPU in one mode."""
    loading = [fate for fate in members if fate.outcomes and fate.outcomes[gpu].loads]
    for library, outcomes in optional:
        outcome = outcomes[gpu]
        if not outcome.fails:
            continue
        beside = [fate for fate in loading if _may_share_a_host(fate.library, library)]
        outcome.excuse = _other_build(library, beside, gpu) or _general_library(library, beside, gpu)
        if outcome.excuse:
            outcome.verdict = "selective"


def _may_share_a_host(first: Library, second: Library) -> bool:
    return len({first.host_processor, second.host_processor} - {None}) <= 1


def _other_build(library: Library, loading: list[Fate], gpu: Target) -> Excuse | None:
    symbols = library.symbols
    for other, outcomes in loading:
        is_alike = len(symbols & other.symbols) >= _SHARE_OF_ANOTHER_BUILD * len(symbols)
        if is_alike and not symbols.isdisjoint(outcomes[gpu].served):
            return Excuse("other-build", other.path)
    return None


def _general_library(library: Library, loading: list[Fate], gpu: Target) -> Excuse | None:
    """The excuse of a library for a few other generations alone, beside one that was built for more GPUs."""
    if not all(is_all_specialised(unit, gpu) for unit in library.units):
        return None
    wider = [other for other, _ in loading if other.width > library.width]
    if not wider:
        return None
    return Excuse("specialised", max(wider, key=lambda other: len(other.symbols)).path)
