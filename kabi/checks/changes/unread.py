"""What `diff` says of code whose kernels it could not read."""

from collections import defaultdict

from kabi.checks.changes.copies import compared_target
from kabi.model.binary import Binary, Image, in_order
from kabi.model.errors import Problem
from kabi.model.findings import Diff
from kabi.model.wording import listed

# No public format lists the kernels of these, so that is no fault of one file.
_OPAQUE_FORMATS = ("lto-ir", "tile-ir")


def note_unread_images(binary: Binary, result: Diff) -> None:
    """Says which images were not compared, unless a problem of the binary already does."""
    if binary.problems:
        return
    for image in binary.images:
        if image.kernels is None and image.format not in _OPAQUE_FORMATS:
            message = f"the kernels of its {compared_target(image)} image are not known, so they were not compared"
            result.problems.append(Problem(binary.path, image.where, message, "unsupported"))
    images = [image for unit in _unread_units(binary) for image in unit]
    if targets := in_order(compared_target(image) for image in images if image.format in _OPAQUE_FORMATS):
        result.caveats.append(f"{binary.path}: kernels that are only in {listed(targets)} cannot be read or compared")


def may_hide_kernels(binary: Binary, other: Binary) -> bool:
    """Whether a kernel that only the other release shows may be in a part of this one that was not read."""
    return bool(binary.problems) or len(_unread_units(binary)) > len(_unread_units(other))


def read_targets(binary: Binary) -> set[str]:
    """The targets for which every image's kernels are known."""
    unread = {compared_target(image) for image in binary.images if image.kernels is None}
    return {compared_target(image) for image in binary.images} - unread


def undecided(binary: Binary, what: str) -> Problem:
    """The problem that stands in for a removal, so that accepting some other unread file cannot hide it."""
    kind = binary.problems[0].kind if binary.problems else "unsupported"
    message = f"cannot tell whether the new release still has {what}, since part of it was not read"
    return Problem(binary.path, None, message, kind)


def _unread_units(binary: Binary) -> list[list[Image]]:
    """The units in which no image lists the kernels."""
    units: dict[int, list[Image]] = defaultdict(list)
    for image in binary.images:
        units[image.unit].append(image)
    return [images for images in units.values() if all(image.kernels is None for image in images)]
