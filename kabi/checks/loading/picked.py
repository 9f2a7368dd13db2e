"""The images that a GPU's driver would pick, for the checks that judge what loads."""

from typing import NamedTuple

from kabi.abi.vendors.vendor import Target
from kabi.checks.loading.packages import Fate, fates_on
from kabi.checks.loading.units import Library
from kabi.checks.request import Request
from kabi.model.binary import Image


class Picked(NamedTuple):
    """A library, and the images of it that one GPU would run."""

    library: Library
    # One for each unit that fits, or more where the GPU's name leaves a mode open or the driver links again.
    images: list[Image]


def picked_on(request: Request, gpu: Target) -> list[Picked]:
    """Each sound library of which the driver picks an image, even if the driver is too old to load it.

    A library that its package looks able to do without on this GPU is left out.
    """
    return request.once(_picked_on, gpu)


def _picked_on(request: Request, gpu: Target) -> list[Picked]:
    picks = [Picked(fate.library, _images(fate)) for fate in fates_on(request, gpu)]
    return [pick for pick in picks if pick.images]


def _images(fate: Fate) -> list[Image]:
    images = [image for outcome in fate.outcomes.values() if not outcome.excuse for image in outcome.chosen]
    return list({id(image): image for image in images}.values())
