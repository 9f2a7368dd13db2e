"""NVIDIA's Tile IR. It names no GPU, and only its compiler lays out a kernel's parameters."""

from kabi.formats import tile_ir
from kabi.images.kernels import new_kernel
from kabi.model.binary import Image
from kabi.model.errors import Problem


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    module = tile_ir.module(data)
    major, minor = module.version
    image.isa_version = f"{major}.{minor}"
    symbols = tile_ir.entry_names(module)
    if symbols is not None:
        image.kernels = [new_kernel(symbol, None) for symbol in symbols]
