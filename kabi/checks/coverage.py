"""Will a library's kernels load on a GPU? The driver picks one image of each unit, and never tries a second."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple

from kabi.abi import targets
from kabi.abi.targets import Target, Version
from kabi.images import FORMATS
from kabi.images.names import bare_names
from kabi.model.binary import Binary, Image, in_order, target_name
from kabi.model.errors import Problem
from kabi.model.findings import VERDICTS, Check, Coverage, FileVerdict, Finding, Verdict
from kabi.model.wording import counted, listed

_NAMED = 3
Signature = frozenset[tuple[Target, bool]]


@dataclass
class _Unit:
    images: list[Image]

    @cached_property
    def kernels(self) -> dict[str, str]:
        return {kernel.symbol: kernel.name for image in self.images for kernel in image.kernels or ()}

    @cached_property
    def loadable(self) -> list[tuple[Target, Image]]:
        parsed = ((targets.parse(image.arch or ""), image) for image in self.images if image.format != "lto-ir")
        return [(target, image) for target, image in parsed if target]

    @cached_property
    def signature(self) -> Signature:
        return frozenset((target, image.format == "ptx") for target, image in self.loadable)

    def choice(self, gpu: Target) -> Image | None:
        """Machine code before source, a processor's own before a generic, then the highest SM and the most specific."""

        def rank(candidate: tuple[Target, Image]) -> tuple[object, ...]:
            target, image = candidate
            is_compiled, is_own = not FORMATS[image.format].is_compiled_later, target.processor == gpu.processor
            return is_compiled, is_own, target.sm or 0, target.suffix == "a", len(target.features)

        fitting = [pair for pair in self.loadable if targets.fits(pair[0], pair[1].format == "ptx", gpu)]
        return max(fitting, key=rank)[1] if fitting else None


@dataclass
class _Library:
    path: str
    units: list[_Unit]
    # The objects from which the driver links again when a device-linked cubin does not fit.
    relocatable: list[_Unit]
    is_damaged: bool


class _Outcome(NamedTuple):
    verdict: Verdict
    # By symbol, the name of each kernel that will not load.
    lost: dict[str, str]
    failing: list[_Unit]
    needs: Version | None = None


def judge(files: Sequence[Binary], gpus: dict[str, Target], driver: Version | None, result: Check) -> None:
    libraries = list(_libraries(files))
    result.judged["library"] += sum(not library.is_damaged for library in libraries)
    for name, gpu in gpus.items():
        verdicts = [FileVerdict(each.path, _judge_library(each, gpu, driver, result)) for each in libraries]
        found = {each.verdict for each in verdicts}
        worst: Verdict = max(found, key=VERDICTS.index) if found else "unknown"
        result.coverage.append(
            Coverage(name, str(gpu), "partial" if worst == "none" and len(found) > 1 else worst, verdicts)
        )
    if not libraries:
        result.problems.append(Problem(files[0].path if files else None, None, "there are no GPU kernels to judge"))


def _libraries(files: Sequence[Binary]) -> Iterable[_Library]:
    """An archive is one library."""
    groups: dict[str, list[Binary]] = {}
    for file in files:
        groups.setdefault(file.archive or file.path, []).append(file)
    for path, members in groups.items():
        by_unit: dict[tuple[int, int], list[Image]] = {}
        for index, image in ((index, image) for index, member in enumerate(members) for image in member.images):
            if image.format != "host-elf":
                by_unit.setdefault((index, image.unit), []).append(image)
        units = [_Unit(images) for images in by_unit.values()]
        objects = [unit for unit in units if (unit.images[0].where or "").startswith("__nv_rel")]
        linked = [unit for unit in units if unit.kernels and not (unit.images[0].where or "").startswith("__nv_rel")]
        relinks = bool(linked) and len(members) == 1
        lto = [unit for unit in units if all(image.format == "lto-ir" for image in unit.images)]
        judged = linked if relinks else [unit for unit in units if unit.kernels] or lto
        is_damaged = any(member.problems for member in members)
        if judged or is_damaged:
            yield _Library(path, judged, objects if relinks else [], is_damaged)


def _judge_library(library: _Library, gpu: Target, driver: Version | None, result: Check) -> Verdict:
    if library.is_damaged:
        return "unknown"
    if any(unit.kernels and not unit.loadable for unit in library.units):
        result.problems.append(Problem(library.path, None, "some of its kernels are in images that name no GPU"))
        return "unknown"
    outcomes = {mode: _outcome(library, mode, driver) for mode in gpu.modes()}
    working = [str(mode) for mode, outcome in outcomes.items() if outcome.verdict not in ("partial", "none")]
    if 0 < len(working) < len(outcomes):
        message = f"it loads on {gpu} only as {listed(working, 'or')}; name the GPU with its modes, as rocminfo does"
        result.problems.append(Problem(library.path, None, message))
        return "unknown"
    outcome = max(outcomes.values(), key=lambda each: VERDICTS.index(each.verdict))
    only = next(iter(outcome.lost)) if len(outcome.lost) == 1 else None
    findings = _findings(library, gpu, driver, outcome)
    result.findings += [replace(finding, kernel=only, kernels=tuple(outcome.lost)) for finding in findings]
    if driver and gpu.sm and any(i.format == "cubin" and not i.toolkit for u in library.units for i in u.images):
        result.caveats.append(f"{library.path}: some cubins do not name their toolkit, so not the driver they need")
    return outcome.verdict


def _needed_cuda(image: Image) -> Version:
    if image.format == "ptx" and image.isa_version:
        return targets.cuda_for_ptx(targets.version(image.isa_version))
    return (targets.version(image.toolkit)[0], 0) if image.format == "cubin" and image.toolkit else (0, 0)


def _outcome(library: _Library, gpu: Target, driver: Version | None) -> _Outcome:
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
        return _Outcome("none", lost, failing, needs)
    if has_hole or (failing and not _are_excused(failing, units, gpu)):
        return _Outcome("partial", lost, failing, needs)
    return _Outcome("selective" if failing else "jit" if is_jit else "native", lost, failing)


def _chosen(library: _Library, unit: _Unit, gpu: Target) -> list[Image]:
    if image := unit.choice(gpu):
        return [image]
    if not any(each.kernels.keys() & unit.kernels.keys() for each in library.relocatable):
        return []
    objects = [each.choice(gpu) for each in library.relocatable]
    return [image for image in objects if image] if all(objects) else []


@cache
def _gpus_of(signature: Signature) -> frozenset[Target]:
    gpus = [*(Target(f"sm_{sm}") for sm in targets.SMS), *map(Target, targets.AMD_GPUS)]
    modes = (mode for gpu in gpus for mode in gpu.modes())
    return frozenset(mode for mode in modes if any(targets.fits(target, is_ptx, mode) for target, is_ptx in signature))


def _are_excused(failing: list[_Unit], units: list[_Unit], gpu: Target) -> bool:
    """No flag marks a unit that is meant for some GPUs only, so this is an inference."""

    def width(unit: _Unit) -> int:
        return len({target.processor for target, _ in unit.signature})

    if max(map(width, failing)) == max(map(width, units)):
        return False
    reaches = {_gpus_of(unit.signature) for unit in units}
    # If no GPU could load all of it, the library's host code chooses.
    if any(first.isdisjoint(second) for first, second in combinations(reaches, 2)):
        return True
    return all(gpu.sm and (target.sm or 0) > gpu.sm for unit in failing for target, _ in unit.signature)


def _findings(library: _Library, gpu: Target, driver: Version | None, outcome: _Outcome) -> Iterable[Finding]:
    if outcome.verdict in ("native", "jit"):
        return
    total = len({symbol for unit in library.units for symbol in unit.kernels})
    names = list(dict.fromkeys(bare_names(name)[-1] for name in outcome.lost.values()))
    examples = listed([*names[:_NAMED], *["others"] * (len(names) > _NAMED)]) if names else ""
    share = "all" if len(outcome.lost) == total > 1 else f"{len(outcome.lost):,}"
    which = f"{share} of its {counted(total, 'kernel')} ({examples})" if names else "its code"
    if outcome.needs and driver:
        needs, has = (".".join(map(str, each)) for each in (outcome.needs, driver))
        message = (
            f"On {gpu}, {which} will not load: the images need a driver for CUDA {needs}, and this one knows {has}. "
            f"Update the driver, or build with CUDA {has} and {targets.compiler_flag(gpu)}."
        )
        yield Finding("driver-too-old", "error", message, library.path, arch=str(gpu))
        if not outcome.failing:
            return
    if outcome.verdict == "selective":
        message = (
            f"On {gpu}, {which} have no image. They look meant for other GPUs only, which is an inference: "
            "they fail if the library does launch them here."
        )
        yield Finding("no-image", "warning", message, library.path, arch=str(gpu))
        return
    error = '"no kernel image is available"' if gpu.sm else '"invalid device function", or no code object'
    yield Finding(
        "no-image",
        "error",
        f"On {gpu}, {which} will fail with {error}. {_cause(outcome, gpu)}",
        library.path,
        arch=str(gpu),
    )


def _cause(outcome: _Outcome, gpu: Target) -> str:
    if not outcome.failing:
        return (
            "The image that the driver picks lacks them. Compile them for this GPU too: look for a guard on its macro."
        )
    images = [image for unit in outcome.failing for image in unit.images]
    has, flag = " ".join(in_order(map(target_name, images))), targets.compiler_flag(gpu)
    no_ptx = ", and no PTX" if gpu.sm and all(image.format != "ptx" for image in images) else ""
    tegra = " By NVIDIA's rule, Tegra takes no other GPU's cubin." if gpu.sm in targets.TEGRA else ""
    return f"For those it has {has}{no_ptx}.{tegra} Build it with {flag}."
