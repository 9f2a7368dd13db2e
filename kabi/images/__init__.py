"""One reader for each kind of device image. Each fills in an `Image`, its kernels included."""

import re
from importlib import import_module

from kabi.formats import elf, ir
from kabi.formats.cursor import starts_with
from kabi.formats.spirv import is_spirv
from kabi.model.binary import Image, ImageFormat
from kabi.model.errors import Problem

_READERS: dict[ImageFormat, str] = {
    "cubin": "cubin",
    "ptx": "ptx",
    "amdgpu-elf": "amdgpu",
    "spirv": "spirv",
    "llvm-ir": "llvm_ir",
    "host-elf": "host_elf",
}
_ELF_FORMATS: dict[int, ImageFormat] = {elf.EM_CUDA: "cubin", elf.EM_AMDGPU: "amdgpu-elf"}
_PTX = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|//[^\n]*+|/\*.*?\*/)*+\.version\s+\d", re.S)


def identify(data: memoryview) -> ImageFormat | None:
    """Goes by the content alone: containers mislabel their payloads."""
    if starts_with(data, elf.MAGIC):
        return _ELF_FORMATS.get(int.from_bytes(data[18:20], "little"), "host-elf")
    if is_spirv(data):
        return "spirv"
    if _PTX.match(data):
        return "ptx"
    return "llvm-ir" if ir.is_module(data) else None


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    """Raises if the kernels cannot be read. Damage that costs less than that is added to `problems`."""
    import_module(f"{__name__}.{_READERS[image.format]}").read(data, image, problems)
