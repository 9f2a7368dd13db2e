"""One reader for each kind of device image. Each fills in an `Image`, its kernels included."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from kabi.formats import elf, ir
from kabi.formats.cursor import starts_with
from kabi.formats.spirv import is_spirv
from kabi.formats.tile_ir import is_tile_ir
from kabi.formats.zebin import is_zebin
from kabi.model.binary import Image, ImageFormat
from kabi.model.errors import Problem


class Format(NamedTuple):
    """One kind of device image."""

    title: str
    # The module here that reads it, and the suffix of the file that `extract` writes.
    reader: str | None
    suffix: str | None
    recognises: Callable[[memoryview], object]
    # Whether a driver or a runtime compiles it as it loads it.
    is_compiled_later: bool = False
    # False where it is not established that a driver takes it.
    is_known_to_load: bool = True


_E_MACHINE = slice(18, 20)
# A .version directive, after any byte-order mark, spaces and comments.
_PTX = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|//[^\n]*+|/\*.*?\*/)*+\.version\s+\d", re.S)


def _is_elf(data: memoryview) -> bool:
    return starts_with(data, elf.MAGIC)


def _elf_for(machine: int) -> Callable[[memoryview], bool]:
    return lambda data: _is_elf(data) and int.from_bytes(data[_E_MACHINE], "little") == machine


# The first format that recognises the bytes has them.
FORMATS: dict[ImageFormat, Format] = {
    "cubin": Format("cubin", "cubin", "cubin", _elf_for(elf.EM_CUDA)),
    "amdgpu-elf": Format("code object", "amdgpu", "co", _elf_for(elf.EM_AMDGPU)),
    "intel-elf": Format("zebin", "zebin", "zebin", is_zebin),
    "host-elf": Format("host ELF", "host_elf", "so", _is_elf),
    "spirv": Format("SPIR-V", "spirv", "spv", is_spirv, is_compiled_later=True),
    "tile-ir": Format("Tile IR", "tile_ir", "tilebc", is_tile_ir, is_compiled_later=True, is_known_to_load=False),
    "ptx": Format("PTX", "ptx", "ptx", _PTX.match, is_compiled_later=True),
    "llvm-ir": Format("LLVM IR", "llvm_ir", "ll", ir.is_module, is_compiled_later=True),
    # Only its fatbin says what it is, and only NVIDIA's linker reads it.
    "lto-ir": Format("LTO-IR", None, None, lambda _: False),
}


def identify(data: memoryview) -> ImageFormat | None:
    """The format of an image, by its content alone: containers mislabel their payloads."""
    for name, format in FORMATS.items():
        if format.recognises(data):
            return name
    return None


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    """Fills in the image from its bytes.

    Raises if the kernels cannot be read. Damage that costs less than that is added to `problems`.
    """
    _reader(image.format).read(data, image, problems)


@cache
def _reader(format: ImageFormat) -> ModuleType:
    return import_module(f"{__name__}.{FORMATS[format].reader}")
