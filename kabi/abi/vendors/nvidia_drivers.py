"""NVIDIA's drivers, and the CUDA and PTX versions that each one knows."""

import re
from collections.abc import Sequence
from typing import Self

from kabi.abi.vendors.vendor import Driver, Target, Version
from kabi.model.binary import Image

# Each Linux driver series, and the newest CUDA that it knows.
_CUDA_OF_SERIES: dict[int, Version] = {
    410: (10, 0),
    418: (10, 1),
    440: (10, 2),
    450: (11, 0),
    455: (11, 1),
    460: (11, 2),
    465: (11, 3),
    470: (11, 4),
    495: (11, 5),
    510: (11, 6),
    515: (11, 7),
    520: (11, 8),
    525: (12, 0),
    530: (12, 1),
    535: (12, 2),
    545: (12, 3),
    550: (12, 4),
    555: (12, 5),
    560: (12, 6),
    565: (12, 7),
    570: (12, 8),
    575: (12, 9),
    580: (13, 0),
    590: (13, 1),
    595: (13, 2),
}
# A number in this range is a CUDA version, not a driver series.
_CUDA_MAJORS = range(6, 31)
_NAME = re.compile(r"(?:cuda[- ]?|r)?(?P<number>\d{1,3}(?:\.\d{1,3}){0,2})")
# From PTX 7.0 and CUDA 11.0 on, the major versions rise together.
_CUDA_MAJOR_ABOVE_PTX = 4
_PTX_OF_CUDA_10 = (6, 3)
# It stands for every CUDA before 10.0, which kabi does not tell apart.
_OLDEST_CUDA = (_CUDA_MAJORS.start, 0)


class CudaDriver(Driver):
    """A driver, known by the newest CUDA version that it supports."""

    hint = "give its CUDA version as nvidia-smi shows it: 12.4"
    rule = (
        "A cubin needs a driver of its toolkit's major version. PTX needs one that knows its own version, so a minor "
        "release matters too."
    )
    remedy = "Update the driver, build with an older toolkit, or ship a cubin for the GPU so that no PTX is needed."

    @classmethod
    def named(cls, text: str) -> Self | None:
        """Takes a CUDA version, or the driver's own number."""
        match = _NAME.fullmatch(text)
        if match is None:
            return None
        major, minor = _version(match["number"])
        if major in _CUDA_MAJORS:
            return cls((major, minor))
        if min(_CUDA_OF_SERIES) <= major <= max(_CUDA_OF_SERIES):
            series = max(known for known in _CUDA_OF_SERIES if known <= major)
            return cls(_CUDA_OF_SERIES[series])
        return None

    def needed_by(self, image: Image) -> Version | None:
        if image.format == "ptx" and image.isa_version:
            return _first_cuda_for_ptx(_version(image.isa_version))
        if image.format == "cubin" and image.toolkit:
            major, _ = _version(image.toolkit)
            return major, 0
        return None

    def too_old(self, needed: Version, gpu: Target) -> str:
        known = _dotted(self.version)
        return (
            f"the images need a driver for CUDA {_dotted(needed)}, and this one knows {known}. "
            f"Update the driver, or build with CUDA {known} and {gpu.vendor.build_flag(gpu)}."
        )

    def caveat(self, images: Sequence[Image]) -> str | None:
        if any(image.format == "cubin" and not image.toolkit for image in images):
            return "some cubins do not name their toolkit, so not the driver they need"
        return None


def _first_cuda_for_ptx(isa: Version) -> Version:
    major, minor = isa
    if isa < _PTX_OF_CUDA_10:
        return _OLDEST_CUDA
    if major == 6:
        # PTX 6.3 to 6.5 came with CUDA 10.0 to 10.2.
        return 10, minor - 3
    if major == 8 and minor >= 6:
        # CUDA 12.6 brought no new PTX, so 8.6 came with 12.7.
        return 12, minor + 1
    return major + _CUDA_MAJOR_ABOVE_PTX, minor


def _version(text: str) -> Version:
    numbers = [int(part) for part in text.split(".")]
    minor = numbers[1] if len(numbers) > 1 else 0
    return numbers[0], minor


def _dotted(version: Version) -> str:
    major, minor = version
    return f"{major}.{minor}"
