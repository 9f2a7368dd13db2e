"""What an image's code needs from elsewhere, and which of its kernels only trap. Only `check --gpu` asks."""

from collections.abc import Callable

from kabi.images.code import amdgpu, cubin, ptx
from kabi.model.binary import CodeFacts, Image, ImageFormat

_READERS: dict[ImageFormat, Callable[[memoryview, Image], CodeFacts]] = {
    "cubin": cubin.read,
    "ptx": ptx.read,
    "amdgpu-elf": amdgpu.read,
}


def code_facts(data: memoryview, image: Image) -> CodeFacts | None:
    """The facts of an image whose kernels have been read. None for a format that has no reader here."""
    reader = _READERS.get(image.format)
    return reader(data, image) if reader else None
