"""ROCm's releases, and the code objects that each one loads."""

import re
from collections.abc import Iterator, Sequence
from typing import Self

from kabi.abi.vendors.amd_gpus import GENERIC_NUMBERS, GPUS
from kabi.abi.vendors.vendor import Driver, Need, Target, Version, dotted, version_of
from kabi.model.binary import Image

# Also as its folder, its version file and PyTorch's wheels spell it: /opt/rocm-6.2.4, 6.2.4-139, rocm6.2.
_NAME = re.compile(r"(?:/opt/)?rocm[-_ :=]*v?(?P<number>\d{1,2}(?:\.\d{1,6}){0,2})(?:-\w+)?/?")
# For each code object version, the first release that loads it.
_FIRST_RELEASE: dict[int, Version] = {2: (1, 0), 3: (1, 0), 4: (4, 1), 5: (5, 0), 6: (6, 3)}
_FIRST_WITH_SPIRV = (6, 4)
_ROWS = {gpu.processor: gpu for gpu in GPUS}
_INVALID_CODE_OBJECT = "HSA_STATUS_ERROR_INVALID_CODE_OBJECT"


class RocmDriver(Driver):
    """A ROCm release. Its runtime loads code objects, not the kernel's driver."""

    component = "ROCm"
    hint = "give a ROCm release: rocm-6.2"
    rule = (
        f'ROCm must know the version of a code object ("{_INVALID_CODE_OBJECT}"): version 6, and so any generic '
        f"target, needs ROCm {dotted(_FIRST_RELEASE[6])}."
    )
    remedy = "For ROCm, update it or build with a lower -mcode-object-version."

    @classmethod
    def named(cls, text: str) -> Self | None:
        match = _NAME.fullmatch(text)
        return cls(version_of(match["number"])) if match else None

    def __str__(self) -> str:
        return self.release(self.version)

    def release(self, version: Version) -> str:
        return f"ROCm {dotted(version)}"

    def needs_of_image(self, image: Image, gpu: Target) -> Iterator[Need]:
        version = _code_object_version(image)
        if version not in _FIRST_RELEASE:
            return
        newest = max((known for known, first in _FIRST_RELEASE.items() if first <= self.version), default=version)
        remedy = f"build with -mcode-object-version={newest}"
        if (image.arch or "").partition(":")[0] in GENERIC_NUMBERS:
            remedy += f" and {gpu.vendor.build_flag(gpu)}"
        yield Need(_FIRST_RELEASE[version], f"code object version {version}", _INVALID_CODE_OBJECT, remedy)

    def caveat(self, images: Sequence[Image]) -> str | None:
        versions = set(filter(None, map(_code_object_version, images)))
        if unknown := versions - _FIRST_RELEASE.keys():
            return f"kabi does not know which ROCm loads code object version {max(unknown)}"
        if self.version < _FIRST_WITH_SPIRV and any(image.arch == "amdgcnspirv" for image in images):
            return f"its SPIR-V may be of no use before {self.release(_FIRST_WITH_SPIRV)}"
        return None

    def doubt_about(self, gpu: Target) -> str | None:
        # Not an error: a release often runs a GPU before AMD lists it.
        first = _ROWS[gpu.processor].first_rocm
        if first and self.version < first:
            return f"AMD supports {gpu.processor} from {self.release(first)} on, so {self} may not find the GPU"
        return None


def _code_object_version(image: Image) -> int | None:
    return int(image.isa_version) if image.format == "amdgpu-elf" and image.isa_version else None
