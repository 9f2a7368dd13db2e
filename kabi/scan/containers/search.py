"""Finds images in data sections. A magic number there may be chance, so what does not parse is passed over."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from kabi import images
from kabi.formats import compression, elf, spirv, tile_ir
from kabi.formats.cursor import contains, find_any, starts_with, take
from kabi.formats.elf import Elf
from kabi.model.errors import KabiError, Unsupported
from kabi.scan.containers import intel
from kabi.scan.containers.link_inputs import is_link_input, was_device_linked
from kabi.scan.containers.payload import payload
from kabi.scan.content import InMemory
from kabi.scan.events import Occupied
from kabi.scan.kinds import Context, Reading
from kabi.scan.node import FoundImage, Item, Label, Node, Setting
from kabi.scan.place import Place

_PTX_MAGIC = b".version "
_GCC_PREAMBLE = b"// BEGIN PREAMBLE"
_IMAGE_MAGICS = (elf.MAGIC, spirv.MAGIC, tile_ir.MAGIC, compression.ZSTD_MAGIC, _GCC_PREAMBLE, _PTX_MAGIC)
# No pattern runs on over the next candidate, or a section full of them would take quadratic time.
# They are compiled when first used, since most runs search nothing.
_PTX_HEADER = rb"\.version \d+\.\d+\s+\.target sm_\d+"
_PTX_START = rb"(?://[^\n]{0,256}+\s++){0,16}+" + _PTX_HEADER
_PTX_END = rb"\0|" + _PTX_HEADER
_PTX_KERNEL = rb"\.entry\s+[\w$]+\s*\((?:(?!\.entry)[^)%])*+\)(?:(?!\.entry)[^{])*+\{"
_KERNEL_CAPABILITY = 6
# An entry point comes among the first instructions, after only capabilities, extensions and the memory model.
_LONGEST_PREAMBLE = 256
_SHADERS_UNREAD = "it holds compute shaders, whose bindings and push constants kabi does not read"
_FRAME_HEAD = 64
_COMPRESSED_FORMATS = ("cubin", "amdgpu-elf", "intel-elf", "spirv")


def candidates(node: Node, context: Context) -> Iterator[Item]:
    data = node.content.whole()
    end = 0
    unit = None
    has_shaders = False
    is_linked = cache(partial(was_device_linked, data))
    for offset in find_any(data, (*context.table.magics, *_IMAGE_MAGICS)):
        if offset < end:
            continue
        # A number is used up only by a candidate that proves real.
        if unit is None:
            unit = node.label.next_unit()
        try:
            found = _proved(data[offset:], node.place.after(offset), Label(unit), context)
            # A library can hold thousands, so only the first is named.
            if not found and not has_shaders and _is_compute_shader(data[offset:]):
                has_shaders = True
                yield node.place.after(offset).problem(Unsupported(_SHADERS_UNREAD))
        except KabiError:
            continue
        if found:
            if found.setting is Setting.CONTAINER and is_linked():
                found = _with_role(found)
            yield found
            if context.question.sizes:
                yield Occupied(len(found.content.whole()))
            node.content.release()
            end = offset + len(found.content.whole())
            unit = None


def _with_role(container: Node) -> Node:
    """Marks an object's fatbin in a device-linked file without section headers, as `__nv_relfatbin` would."""
    try:
        awaits_link = is_link_input(container.content.whole())
    except KabiError:
        # Reading its images will report the fault.
        return container
    return container._replace(label=container.label._replace(relocatable=True)) if awaits_link else container


def _proved(data: memoryview, place: Place, label: Label, context: Context) -> Node | None:
    """The image or container that starts the data."""
    container = context.table.container_at(data)
    if container is None:
        size = _image_size(data)
        return payload(data[:size], place, label) if size else None
    contents = take(data, 0, container.measure(data), "a container")
    node = Node(place, Setting.CONTAINER, InMemory(contents), len(contents) * container.expansion, label)
    return node if _holds_anything(node, context) else None


def _holds_anything(node: Node, context: Context) -> bool:
    kind = context.table.kind_of(node)
    if kind.reading is not Reading.HEADERS:
        return True
    return any(not isinstance(item, Node | FoundImage) or item.size for item in kind.open(node, context))


def _image_size(data: memoryview) -> int:
    """The length of the bare image that starts the data, or 0."""
    if starts_with(data, elf.MAGIC):
        return _elf_size(data)
    if starts_with(data, spirv.MAGIC):
        return spirv.embedded_size(data) if _has_kernels(data) else 0
    if starts_with(data, tile_ir.MAGIC):
        module = tile_ir.module(data)
        return module.size if module.sections else 0
    if starts_with(data, compression.ZSTD_MAGIC):
        frame, head = compression.zstd_frame(data, _FRAME_HEAD)
        return len(frame) if images.identify(head) in _COMPRESSED_FORMATS else 0
    return _ptx_size(data)


def _elf_size(data: memoryview) -> int:
    file = Elf(data)
    image = take(data, 0, file.size, "an image")
    if not file.sections:
        # Only a code object can be read without them.
        return len(image) if file.machine == elf.EM_AMDGPU and any(file.notes()) else 0
    is_for_gpu = file.machine in (elf.EM_CUDA, elf.EM_AMDGPU) or intel.is_for_gpu(file)
    # clang 14 links its host images into .rodata.
    return len(image) if is_for_gpu or contains(image, b"__omp_offloading_") else 0


def _ptx_size(data: memoryview) -> int:
    start = re.match(_PTX_START, data)
    if start is None:
        return 0
    end = re.compile(_PTX_END).search(data, start.end())
    text = bytes(data[: end.start() if end else None])
    # A compiler's own strings hold the start of a module, but no whole kernel.
    is_whole = re.search(_PTX_KERNEL, text) and text.count(b"{") == text.count(b"}")
    return len(text) if is_whole or starts_with(data, _GCC_PREAMBLE) else 0


def _is_compute_shader(data: memoryview) -> bool:
    if not starts_with(data, spirv.MAGIC):
        return False
    for opcode, operands in islice(spirv.instructions(spirv.words(data)), _LONGEST_PREAMBLE):
        if opcode == spirv.OP_ENTRY_POINT and operands and operands[0] == spirv.MODEL_COMPUTE_SHADER:
            return True
        if opcode not in spirv.PREAMBLE_OPCODES:
            return False
    return False


def _has_kernels(data: memoryview) -> bool:
    """Whether the module declares the capability of kernels. Graphics shaders are SPIR-V too."""
    for opcode, operands in spirv.instructions(spirv.words(data)):
        if opcode != spirv.OP_CAPABILITY:
            return False
        if _KERNEL_CAPABILITY in operands:
            return True
    return False
