"""Finds images in data sections. A magic number there may be chance, so what does not parse is passed over."""

import re
from collections.abc import Iterator

from kabi import images
from kabi.formats import compression, elf, spirv
from kabi.formats.cursor import contains, find_any, starts_with, take
from kabi.formats.elf import Elf
from kabi.model.errors import KabiError
from kabi.scan.containers import MAGICS, in_container, is_container, payload
from kabi.scan.parts import Part, Place
from kabi.scan.source import release

_PTX_MAGIC, _GCC_PREAMBLE = b".version ", b"// BEGIN PREAMBLE"
_MAGICS = (*MAGICS, elf.MAGIC, spirv.MAGIC, compression.ZSTD_MAGIC, _GCC_PREAMBLE, _PTX_MAGIC)
# No pattern runs on over the next candidate, or a section full of them would take quadratic time.
_PTX_HEADER = rb"\.version \d+\.\d+\s+\.target sm_\d+"
_PTX_START, _PTX_END = re.compile(rb"(?://[^\n]{0,256}+\s++){0,16}+" + _PTX_HEADER), re.compile(rb"\0|" + _PTX_HEADER)
_PTX_KERNEL = re.compile(rb"\.entry\s+[\w$]+\s*\((?:(?!\.entry)[^)%])*+\)(?:(?!\.entry)[^{])*+\{")
_KERNEL_CAPABILITY = 6
_HEAD = 64


def search(data: memoryview, place: Place, units: Iterator[int]) -> Iterator[Part]:
    end, unit = 0, None
    for offset in find_any(data, _MAGICS):
        if offset < end:
            continue
        # A number is used up only by a candidate that proves real.
        unit = next(units) if unit is None else unit
        found, here = list[Part](), place.after(offset, unit)
        try:
            if size := _image_size(data[offset:]):
                found.append(payload(data[offset : offset + size], here))
            elif is_container(data[offset:]):
                size = len(take(data, offset, in_container(data[offset:], here, found.append), "a container"))
        except KabiError:
            continue
        if any(part.size for part in found):
            yield from found
            release(data)
            end, unit = offset + size, None


def _image_size(data: memoryview) -> int:
    """The length of the bare image that starts the data, or 0."""
    if starts_with(data, elf.MAGIC):
        file = Elf(data)
        image = take(data, 0, file.size, "an image")
        # clang 14 links its host images into .rodata.
        is_device = file.machine in (elf.EM_CUDA, elf.EM_AMDGPU) or contains(image, b"__omp_offloading_")
        return len(image) if file.sections and is_device else 0
    if starts_with(data, spirv.MAGIC):
        return spirv.embedded_size(data) if _has_kernels(data) else 0
    if starts_with(data, compression.ZSTD_MAGIC):
        frame, head = compression.zstd_frame(data, _HEAD)
        return len(frame) if images.identify(head) in ("cubin", "amdgpu-elf", "spirv") else 0
    start = _PTX_START.match(data)
    if start is None:
        return 0
    end = _PTX_END.search(data, start.end())
    text = bytes(data[: end.start() if end else None])
    # A compiler's own strings hold the start of a module, but no whole kernel.
    is_whole = _PTX_KERNEL.search(text) and text.count(b"{") == text.count(b"}")
    return len(text) if is_whole or starts_with(data, _GCC_PREAMBLE) else 0


def _has_kernels(data: memoryview) -> bool:
    """Graphics shaders are SPIR-V too."""
    for opcode, operands in spirv.instructions(spirv.words(data)):
        if opcode != spirv.OP_CAPABILITY or _KERNEL_CAPABILITY in operands:
            return opcode == spirv.OP_CAPABILITY
    return False
