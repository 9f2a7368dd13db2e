"""A library as a driver sees it: units, of each of which it picks one image."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kabi.abi.vendors import registry
from kabi.abi.vendors.vendor import Code, Target, Vendor
from kabi.images import FORMATS
from kabi.model.binary import FILLER_KERNEL, Binary, Image


@dataclass
class Unit:
    """The images of one source file or, in SYCL, those that have the same kernels."""

    images: list[Image]
    # The names that the host file registers or, short of those, the C++ symbols among its strings.
    spelled_symbols: frozenset[str] = frozenset()
    # The kernels for which the runtime picks among these images, if not all that they have.
    own_kernels: dict[str, str] | None = None

    @property
    def linked_images(self) -> list[Image]:
        """Without spare images, if there are others. A spare one still has the kernels that the link dropped."""
        return [image for image in self.images if not image.is_spare] or self.images

    @cached_property
    def kernels(self) -> dict[str, str]:
        """By symbol, the name of each kernel that any of the images has."""
        if self.own_kernels is not None:
            return self.own_kernels
        names = {kernel.symbol: kernel.name for image in self.linked_images for kernel in image.kernels or ()}
        names.pop(FILLER_KERNEL, None)
        return names

    @property
    def may_have_kernels(self) -> bool:
        """Whether it has kernels, or only code whose kernels cannot be listed and that a driver may yet compile."""
        if any(image.kernels is not None for image in self.images):
            return bool(self.kernels)
        return not self.is_only_lto

    @cached_property
    def loadable(self) -> dict[Code, Image]:
        """The images that some driver would consider. Of several with the same target and format, the first."""
        found: dict[Code, Image] = {}
        for image in self.images:
            if target := registry.target_of(image):
                format = FORMATS[image.format]
                is_known_to_load = format.is_known_to_load and not image.is_spare
                code = Code(target, image.format, format.is_compiled_later, is_known_to_load)
                found.setdefault(code, image)
        return found

    @property
    def targets(self) -> list[Target]:
        return [code.target for code in self.loadable]

    @property
    def width(self) -> int:
        """How many processors it was built for."""
        return len({target.processor for target in self.targets})

    @property
    def is_open_to_any_vendor(self) -> bool:
        return any(code.target.vendor.is_open_to_others(image) for code, image in self.loadable.items())

    @property
    def awaits_link(self) -> bool:
        return self.images[0].awaits_link

    @property
    def is_only_lto(self) -> bool:
        return all(image.format == "lto-ir" for image in self.images)

    def choice(self, gpu: Target) -> Image | None:
        """The image that the driver picks for the GPU, if any fits."""
        fitting = [code for code in self.loadable if code.is_known_to_load and code.loads_on(gpu)]
        if not fitting:
            return None
        best = max(fitting, key=lambda code: gpu.vendor.rank(code, gpu))
        return self.loadable[best]

    def long_shot(self, gpu: Target) -> Image | None:
        """An image that suits the GPU, but that the driver is not known to take."""
        for code, image in self.loadable.items():
            if not code.is_known_to_load and code.loads_on(gpu):
                return image
        return None


@dataclass
class Library:
    path: str
    units: list[Unit]
    # The objects from which the driver links again when a device-linked cubin does not fit.
    relocatable: list[Unit]
    is_damaged: bool
    package: str | None = None
    soname: str | None = None
    host_processor: str | None = None

    @property
    def file_name(self) -> str:
        return re.split("[!/]", self.path)[-1]

    @property
    def names(self) -> set[str]:
        """The names by which another library may ask for it."""
        return {self.file_name, self.soname or self.file_name}

    @cached_property
    def symbols(self) -> set[str]:
        return {symbol for unit in self.units for symbol in unit.kernels}

    @cached_property
    def width(self) -> int:
        """How many processors its widest unit was built for."""
        return max((unit.width for unit in self.units), default=0)

    @property
    def is_sycl(self) -> bool:
        return all(image.is_sycl for unit in self.units for image in unit.images)

    def has_untargeted_kernels(self, vendor: Vendor) -> bool:
        """Whether it has kernels of which kabi cannot say that they are, or are not, for the vendor's GPUs."""
        if any(unit.may_have_kernels and not unit.loadable for unit in self.units):
            return True
        return not self.units_for(vendor) and any(unit.is_open_to_any_vendor for unit in self.units)

    def units_for(self, vendor: Vendor) -> list[Unit]:
        return [unit for unit in self.units if any(target.vendor is vendor for target in unit.targets)]


def libraries_in(files: Sequence[Binary]) -> Iterable[Library]:
    """The libraries that have something to judge, or that may have but are damaged. An archive is one library."""
    members_by_path: dict[str, list[Binary]] = {}
    for file in files:
        members_by_path.setdefault(file.archive or file.path, []).append(file)
    for path, members in members_by_path.items():
        library = _library(path, members)
        if library.units or library.is_damaged:
            yield library


def _library(path: str, members: list[Binary]) -> Library:
    is_damaged = any(member.problems for member in members)
    units = [unit for member in members for unit in units_of(member)]
    with_kernels = [unit for unit in units if unit.may_have_kernels]
    linked = [unit for unit in with_kernels if not unit.awaits_link]
    if linked and len(members) == 1:
        judged = linked
        objects = [unit for unit in units if unit.awaits_link]
    else:
        # The kernels of LTO-IR cannot be read, but a library that has nothing else is known not to load.
        judged = with_kernels or [unit for unit in units if unit.is_only_lto]
        objects = []
    first = members[0]
    return Library(path, judged, objects, is_damaged, first.package, first.soname, first.host_processor)


def units_of(file: Binary) -> list[Unit]:
    """Every unit of a file, with kernels or without. Code for the host is in none."""
    images_by_unit: dict[int, list[Image]] = {}
    sycl_images = []
    for image in file.images:
        if image.format == "host-elf":
            continue
        if image.is_sycl and image.kernels is not None:
            sycl_images.append(image)
        else:
            images_by_unit.setdefault(image.unit, []).append(image)
    units = [Unit(images, file.spelled_symbols) for images in images_by_unit.values()]
    return units + _sycl_units(sycl_images)


def _sycl_units(images: list[Image]) -> list[Unit]:
    """The SYCL runtime picks for each kernel among all the images that have it, however each target was split."""
    holders: dict[str, list[int]] = {}
    names: dict[str, str] = {}
    for index, image in enumerate(images):
        for kernel in image.kernels or ():
            holders.setdefault(kernel.symbol, []).append(index)
            names[kernel.symbol] = kernel.name
    kernels_by_holders: dict[tuple[int, ...], dict[str, str]] = {}
    for symbol, indices in holders.items():
        kernels_by_holders.setdefault(tuple(indices), {})[symbol] = names[symbol]
    return [
        Unit([images[index] for index in indices], own_kernels=kernels)
        for indices, kernels in kernels_by_holders.items()
    ]
