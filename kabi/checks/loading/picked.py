"""The images that a GPU's driver would pick, for the checks that judge what loads."""

from typing import NamedTuple

from kabi.abi.vendors.vendor import Target
from kabi.checks.loading.library import chosen_images
from kabi.checks.loading.units import Library, libraries_in
from kabi.checks.request import Request
from kabi.model.binary import Image


class Picked(NamedTuple):
    """A library, and the images of it that one GPU would run."""

    library: Library
    # One for each unit that fits, or more where the GPU's name leaves a mode open or the driver links again.
    images: list[Image]


def picked_on(request: Request, gpu: Target) -> list[Picked]:
    """Each sound library of which the driver picks an image, even if the driver is too old to load it."""
    return request.once(_picked_on, gpu)


def _picked_on(request: Request, gpu: Target) -> list[Picked]:
    sound = [library for library in request.once(_libraries) if not library.is_damaged]
    picks = [Picked(library, _images(library, gpu)) for library in sound]
    return [pick for pick in picks if pick.images]


def _libraries(request: Request) -> list[Library]:
    return list(libraries_in(request.selected))


def _images(library: Library, gpu: Target) -> list[Image]:
    modes = gpu.vendor.modes(gpu)
    images = [image for mode in modes for unit in library.units for image in chosen_images(library, unit, mode)]
    return list({id(image): image for image in images}.values())
