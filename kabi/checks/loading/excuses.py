"""Which of a library's kernels look as if a GPU was never meant to run them. No flag marks them, so this infers."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from itertools import combinations
from typing import Literal, NamedTuple

from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import Code, Target
from kabi.checks.loading.units import Unit
from kabi.images.names import bare_names


class Excuse(NamedTuple):
    """Why a package looks as if it does without a library, and the path of the one that it loads."""

    reason: Literal["other-build", "specialised"]
    loading: str


def rule_for_units(units: list[Unit], gpu: Target) -> Callable[[Unit], bool]:
    """Returns the test of whether one of a library's units, of which no image fits, looks meant for other GPUs."""
    widest = max(unit.width for unit in units)
    host_code_chooses = _host_code_chooses(units)

    def is_excused(unit: Unit) -> bool:
        if _needs_what_is_lacking(unit, gpu):
            return True
        if unit.width == widest:
            return False
        if host_code_chooses:
            return True
        return all(_is_for_newer_gpus(target, gpu) or _is_specialised(target, gpu) for target in unit.targets)

    return is_excused


def is_all_specialised(unit: Unit, gpu: Target) -> bool:
    """Whether every target of the unit asks for the features of a generation that is not the GPU's."""
    return bool(unit.targets) and all(_is_specialised(target, gpu) for target in unit.targets)


def kernels_not_only_for_newer(unit: Unit, gpu: Target) -> set[str]:
    """The symbols that the unit has in some image that is not for a later GPU."""
    symbols: set[str] = set()
    for image in unit.linked_images:
        target = registry.target_of(image)
        if target is None or not _is_for_newer_gpus(target, gpu):
            symbols.update(kernel.symbol for kernel in image.kernels or ())
    return symbols


def replaced_instances(unit: Unit, absent: Mapping[str, str], present: set[str]) -> set[str]:
    """Of the kernels that the chosen image lacks, those that nothing can launch.

    Where the target's macro picks a template's argument, each image has its own instance. The host registers one.
    """
    spelled = unit.spelled_symbols
    if spelled.isdisjoint(unit.kernels):
        # This host does not register by name, or not where kabi looks.
        return set()
    instances = defaultdict(set)
    for symbol in present & unit.kernels.keys():
        instances[_template_of(unit.kernels[symbol])].add(symbol)
    contents = [{kernel.symbol for kernel in image.kernels or ()} for image in unit.linked_images]

    def is_replaced(symbol: str) -> bool:
        template = _template_of(absent[symbol])
        if template is None or not symbol.startswith("_Z") or symbol in spelled:
            return False
        if any(instances[template] <= others for others in contents if symbol in others):
            return False
        # A linker may store one string as the end of another.
        return not any(string.endswith(symbol) for string in spelled)

    return set(filter(is_replaced, absent))


def _template_of(name: str) -> str | None:
    """The qualified name of the template that a kernel is an instance of, if it is one."""
    qualified, bare = bare_names(name)
    return qualified if f"{bare}<" in name else None


def _host_code_chooses(units: list[Unit]) -> bool:
    """Whether two units have no GPU in common, so that none was ever meant to load them all."""
    reaches = {_gpus_that_load(frozenset(unit.loadable)) for unit in units}
    return any(first.isdisjoint(second) for first, second in combinations(reaches, 2))


def _needs_what_is_lacking(unit: Unit, gpu: Target) -> bool:
    """Whether the GPU could run none of the unit's kernels. A compiler leaves those out of its code for that GPU."""
    kernels = [kernel for image in unit.images for kernel in image.kernels or () if kernel.symbol in unit.kernels]
    return bool(kernels) and all(gpu.vendor.lacks_features_for(kernel, gpu) for kernel in kernels)


def _is_for_newer_gpus(target: Target, gpu: Target) -> bool:
    return target.vendor is gpu.vendor and gpu.vendor.is_for_newer_gpus(target, gpu)


def _is_specialised(target: Target, gpu: Target) -> bool:
    return target.vendor is gpu.vendor and gpu.vendor.is_specialised(target, gpu)


@cache
def _gpus_that_load(codes: frozenset[Code]) -> frozenset[Target]:
    """Every known GPU, in each of its modes, that loads one of the codes."""
    found: set[Target] = set()
    for code in codes:
        vendor = code.target.vendor
        for gpu in vendor.gpus():
            found.update(mode for mode in vendor.modes(gpu) if code.loads_on(mode))
    return frozenset(found)
