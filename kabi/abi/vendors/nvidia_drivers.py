"""NVIDIA's drivers, and the GPUs and images that each one knows."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from kabi.abi.vendors.nvidia_gpus import GPUS
from kabi.abi.vendors.vendor import Driver, Need, Target, Version, dotted, version_of
from kabi.model.binary import Image


class _Branch(NamedTuple):
    """A line of drivers. Windows numbers them from the same start: 552.22 is of branch 550."""

    number: int
    # The newest CUDA that it knows.
    cuda: Version


_BRANCHES = (
    _Branch(384, (9, 0)),
    _Branch(387, (9, 1)),
    _Branch(396, (9, 2)),
    _Branch(410, (10, 0)),
    _Branch(418, (10, 1)),
    _Branch(440, (10, 2)),
    _Branch(450, (11, 0)),
    _Branch(455, (11, 1)),
    _Branch(460, (11, 2)),
    _Branch(465, (11, 3)),
    _Branch(470, (11, 4)),
    _Branch(495, (11, 5)),
    _Branch(510, (11, 6)),
    _Branch(515, (11, 7)),
    _Branch(520, (11, 8)),
    _Branch(525, (12, 0)),
    _Branch(530, (12, 1)),
    _Branch(535, (12, 2)),
    _Branch(545, (12, 3)),
    _Branch(550, (12, 4)),
    _Branch(555, (12, 5)),
    _Branch(560, (12, 6)),
    _Branch(565, (12, 7)),
    _Branch(570, (12, 8)),
    _Branch(575, (12, 9)),
    _Branch(580, (13, 0)),
    _Branch(590, (13, 1)),
    _Branch(595, (13, 2)),
    _Branch(610, (13, 3)),
    _Branch(615, (13, 4)),
)
_NUMBERS_IN_A_BRANCH = 5
# Only Jetsons have branch 540, which moved on to a later CUDA with JetPack 6.1.
_JETPACK_6_1 = (540, 4)
_CUDA_OF_JETPACK_6_1 = (12, 6)
# A number in this range is a CUDA version. A lower one is more likely a ROCm release.
_CUDA_MAJORS = range(8, 31)
_LABEL = r"(?:(?:nvidia|cuda|driver|[ku]md|version|[rv])[-_ :=]*)*"
_NAME = re.compile(_LABEL + r"(?P<number>\d{1,3}(?:\.\d{1,3}){0,2})(?:-open|-server)*")
_WHEEL_TAG = re.compile(r"cu(?P<major>\d\d)(?P<minor>\d)")
# Windows' Device Manager shows 560.94 as 32.0.15.6094.
_DEVICE_MANAGER = re.compile(r"\d\d\.\d\d?\.1(?P<hundreds>\d)\.(?P<rest>\d{1,4})")
# From PTX 7.0 and CUDA 11.0 on, the major versions rise together.
_CUDA_MAJOR_ABOVE_PTX = 4
_PTX_OF_CUDA_10 = (6, 3)
# It stands for every CUDA before 10.0, whose PTX kabi does not tell apart.
_OLDEST_CUDA = (_CUDA_MAJORS.start, 0)
_FIRST_WITH_ZSTD = (12, 4)
_FIRST_WITH_LARGE_PARAMETERS = (12, 1)
# The programming guide says 4,096, but ptxas took this many bytes before CUDA 12.1.
_SMALL_PARAMETER_SPACE = 4352
_ROWS = {gpu.processor: gpu for gpu in GPUS}

_NO_DEVICE = "no CUDA-capable device is detected"
_INVALID_IMAGE = "device kernel image is invalid"
_NEWER_PTX = "the provided PTX was compiled with an unsupported toolchain"
_NEWER_RUNTIME = "CUDA driver version is insufficient for CUDA runtime version"
_NOT_SUPPORTED = "operation not supported"


class CudaDriver(Driver):
    """A driver, known by the newest CUDA version that it supports."""

    hint = "give its CUDA version or its number as nvidia-smi shows them: 12.4, 550.54.14"
    rule = (
        f'An NVIDIA driver must know the GPU, or else "{_NO_DEVICE}". A cubin needs a driver of its toolkit\'s '
        f'major version ("{_NEWER_RUNTIME}"). PTX needs one that knows its own version, so a minor release matters '
        f'too ("{_NEWER_PTX}"). An image compressed with zstd needs CUDA {dotted(_FIRST_WITH_ZSTD)} '
        f'("{_INVALID_IMAGE}"), and over 4 KB of parameters {dotted(_FIRST_WITH_LARGE_PARAMETERS)} '
        f'("{_NOT_SUPPORTED}").'
    )
    remedy = "Update the driver, build with an older toolkit, or ship a cubin for the GPU so that no PTX is needed."

    @classmethod
    def named(cls, text: str) -> Self | None:
        """Takes a CUDA version, or the driver's own number."""
        number = _number_in(text)
        if number is None:
            return None
        major, _ = number
        if major in _CUDA_MAJORS:
            return cls(number)
        if _JETPACK_6_1 <= number < (_JETPACK_6_1[0] + 1, 0):
            return cls(_CUDA_OF_JETPACK_6_1)
        earlier = [branch for branch in _BRANCHES if branch.number <= major]
        if not earlier:
            return None
        return cls(earlier[-1].cuda, may_be_newer=major >= _BRANCHES[-1].number + _NUMBERS_IN_A_BRANCH)

    def __str__(self) -> str:
        return f"CUDA {dotted(self.version)}"

    def needs_of_gpu(self, gpu: Target) -> Iterator[Need]:
        if first := _ROWS[gpu.processor].first_cuda:
            yield Need(first, "the GPU itself", _NO_DEVICE)

    def needs_of_image(self, image: Image, gpu: Target) -> Iterator[Need]:
        older_toolkit = f"build with {self} and {gpu.vendor.build_flag(gpu)}"
        if image.format == "ptx" and image.isa_version:
            first = _first_cuda_for_ptx(version_of(image.isa_version))
            yield Need(first, f"PTX {image.isa_version}", _NEWER_PTX, older_toolkit)
        if image.format == "cubin" and image.toolkit:
            major, _ = version_of(image.toolkit)
            yield Need((major, 0), f"a cubin from CUDA {image.toolkit}", _NEWER_RUNTIME, older_toolkit)
        if image.is_zstd_entry:
            remedy = "build with --compress-mode=speed or none"
            yield Need(_FIRST_WITH_ZSTD, "an image compressed with zstd", _INVALID_IMAGE, remedy)
        if large := _with_large_parameters(image):
            remedy = "pass the data through a pointer"
            yield Need(_FIRST_WITH_LARGE_PARAMETERS, "a parameter space over 4 KB", _NOT_SUPPORTED, remedy, large)

    def release(self, version: Version) -> str:
        numbers = [branch.number for branch in _BRANCHES if branch.cuda == version]
        branch = f" ({numbers[0]} or later)" if numbers else ""
        return f"a driver for CUDA {dotted(version)}{branch}"

    def too_old(self, needed: Need, gpu: Target) -> str:
        if not self.unmet([], gpu):
            return super().too_old(needed, gpu)
        # No rebuild helps, and no image is ever looked at.
        return (
            f'a driver for {self} does not know this GPU, so expect "{_NO_DEVICE}". '
            f"Install {self.release(needed.version)}."
        )

    def caveat(self, images: Sequence[Image]) -> str | None:
        if any(image.format == "cubin" and not image.toolkit for image in images):
            return "some cubins do not name their toolkit, so not the driver they need"
        return None

    def doubt_about(self, gpu: Target) -> str | None:
        last = _ROWS[gpu.processor].last_cuda
        if last and self.version > last:
            return f"NVIDIA's drivers dropped {gpu} after CUDA {dotted(last)}, so one for {self} will not find the GPU"
        if self.may_be_newer:
            return (
                f"the driver is newer than any that kabi knows, so code that needs more than {self} was not held to it"
            )
        return None


def _number_in(text: str) -> Version | None:
    """The CUDA version or the driver's number that the text spells."""
    if match := _WHEEL_TAG.fullmatch(text):
        return int(match["major"]), int(match["minor"])
    if match := _DEVICE_MANAGER.fullmatch(text):
        return divmod(int(match["hundreds"] + match["rest"].zfill(4)), 100)
    match = _NAME.fullmatch(text)
    return version_of(match["number"]) if match else None


def _with_large_parameters(image: Image) -> frozenset[str]:
    kernels = image.kernels or ()
    return frozenset(kernel.symbol for kernel in kernels if (kernel.buffer_size or 0) > _SMALL_PARAMETER_SPACE)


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
