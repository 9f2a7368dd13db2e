"""A library as a driver sees it: units, of each of which it picks one image."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kabi.abi.vendors import targets
from kabi.abi.vendors.targets import Target
from kabi.images import FORMATS
from kabi.model.binary import Binary, Image

Signature = frozenset[tuple[Target, bool]]


@dataclass
class Unit:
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
class Library:
    path: str
    units: list[Unit]
    # The objects from which the driver links again when a device-linked cubin does not fit.
    relocatable: list[Unit]
    is_damaged: bool


def libraries_in(files: Sequence[Binary]) -> Iterable[Library]:
    """An archive is one library."""
    groups: dict[str, list[Binary]] = {}
    for file in files:
        groups.setdefault(file.archive or file.path, []).append(file)
    for path, members in groups.items():
        by_unit: dict[tuple[int, int], list[Image]] = {}
        for index, image in ((index, image) for index, member in enumerate(members) for image in member.images):
            if image.format != "host-elf":
                by_unit.setdefault((index, image.unit), []).append(image)
        units = [Unit(images) for images in by_unit.values()]
        objects = [unit for unit in units if (unit.images[0].where or "").startswith("__nv_rel")]
        linked = [unit for unit in units if unit.kernels and not (unit.images[0].where or "").startswith("__nv_rel")]
        relinks = bool(linked) and len(members) == 1
        lto = [unit for unit in units if all(image.format == "lto-ir" for image in unit.images)]
        judged = linked if relinks else [unit for unit in units if unit.kernels] or lto
        is_damaged = any(member.problems for member in members)
        if judged or is_damaged:
            yield Library(path, judged, objects if relinks else [], is_damaged)
