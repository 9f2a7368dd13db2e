"""AMDGPU code objects, whose metadata notes give every argument's place."""

import re
from collections.abc import Callable
from dataclasses import replace

from kabi.abi.vendors import amd_processors
from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.images.amdgpu_metadata import read_kernels
from kabi.images.kernels import elf_symbol_size, is_openmp, with_dyn_ptr
from kabi.model.binary import Image, Kernel
from kabi.model.errors import Problem, Unsupported

_OS_ABI_HSA = 64
# The code object version that an EI_ABIVERSION of 0 stands for.
_FIRST_VERSION = 2
# A note's owner and type.
_MSGPACK_NOTE = (b"AMDGPU", 32)
_YAML_NOTE = (b"AMD", 10)
_DESCRIPTOR_SUFFIX = ".kd"
# The type of a kernel's symbol in version 2, which has no descriptors.
_STT_HSA_KERNEL = 10


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    if file.os_abi != _OS_ABI_HSA:
        raise Unsupported(f"the code object is for OS ABI {file.os_abi}; kabi reads only those for HSA")
    version = file.abi_version + _FIRST_VERSION
    image.isa_version = str(version)
    image.relocatable = file.type == elf.ET_REL

    def set_arch(processor: str) -> None:
        image.arch = processor + amd_processors.features(file.flags, version)

    def set_arch_from_target(target: bytes) -> None:
        if named := re.search(rb"gfx[\w-]+", target):
            set_arch(named[0].decode())

    if processor := amd_processors.processor(file.flags):
        set_arch(processor)
    # A processor that is newer than the table is named only in the metadata.
    kernels = _kernels(file, on_target=None if processor else set_arch_from_target)
    image.kernels = [_with_dyn_ptr(kernel, file) if is_openmp(kernel) else kernel for kernel in kernels]


def _kernels(file: Elf, on_target: Callable[[bytes], None] | None) -> list[Kernel]:
    """The kernels of every metadata note: a partitioned link writes several."""
    notes = [(owner, kind, note) for owner, kind, note in file.notes() if (owner, kind) in (_MSGPACK_NOTE, _YAML_NOTE)]
    if not notes and _may_have_kernels(file):
        raise Unsupported("the code object has no metadata note, so its kernels are unknown")
    kernels = []
    for owner, kind, note in notes:
        metadata = bytes(note)
        if (owner, kind) == _YAML_NOTE:
            from kabi.images.amdgpu_v2 import as_msgpack

            metadata = as_msgpack(metadata)
        kernels += read_kernels(metadata, on_target)
    return kernels


def _may_have_kernels(file: Elf) -> bool:
    if not file.sections:
        return True
    symbols = file.defined_symbols.values()
    return any(symbol.name.endswith(_DESCRIPTOR_SUFFIX) or symbol.type == _STT_HSA_KERNEL for symbol in symbols)


def _with_dyn_ptr(kernel: Kernel, file: Elf) -> Kernel:
    if not file.sections:
        # The symbols and the compiler's name, which show where it goes, are found through sections.
        return replace(kernel, unknown=kernel.unknown | {"dyn_ptr"})
    # An argument that is passed by value has no type.
    pointers = [param.type is not None for param in kernel.params or ()]
    return with_dyn_ptr(kernel, elf_symbol_size(file), file.comments(), pointers)
