"""AMDGPU code objects, whose metadata notes give every argument's place."""

import re
from typing import Any

import msgpack

from kabi.abi import amd_processors
from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.images.kernels import elf_symbol_size, is_openmp, locate_dyn_ptr, new_kernel
from kabi.model.binary import Hidden, Image, Kernel, Param
from kabi.model.errors import KabiError, Problem

_METADATA = (b"AMDGPU", 32)


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    version = file.abi_version + 2
    processor = amd_processors.processor(file.flags)
    image.isa_version, image.relocatable = str(version), file.type == elf.ET_REL
    if version < 3:
        raise KabiError("kabi cannot read code object version 2 yet")
    kernels = []
    for note in (_decode(note) for owner, kind, note in file.notes() if (owner, kind) == _METADATA):
        named = re.search(r"gfx[\w-]+", _field(note, "amdhsa.target", str, ""))
        processor = processor or (named[0] if named else None)
        kernels += [_kernel(file, record) for record in _field(note, "amdhsa.kernels", list, [])]
    if processor:
        image.arch = processor + amd_processors.features(file.flags, version)
    image.kernels = kernels


def _decode(note: memoryview) -> Any:
    try:
        return msgpack.unpackb(note, unicode_errors="backslashreplace")
    except (ValueError, msgpack.UnpackException) as error:
        raise KabiError(f"the metadata note is not valid msgpack ({error})") from None


def _field(record: Any, key: str, kind: type, default: Any = ...) -> Any:
    value = record.get(key, default) if isinstance(record, dict) else ...
    if value is ... or not (isinstance(value, kind) or value is default):
        raise KabiError(f"the metadata note has no valid {key}")
    return value


def _kernel(file: Elf, record: Any) -> Kernel:
    params, hidden, pointers = [], [], []
    for argument in _field(record, ".args", list, []):
        kind = _field(argument, ".value_kind", str)
        offset, size = _field(argument, ".offset", int), _field(argument, ".size", int)
        if kind.startswith("hidden_"):
            hidden.append(Hidden(kind, offset, size))
        else:
            pointers.append(kind != "by_value")
            params.append(Param(offset, size, None, _field(argument, ".name", str, None)))
    kernel = new_kernel(_field(record, ".symbol", str).removesuffix(".kd"), tuple(params), tuple(hidden))
    kernel.segment_size = _field(record, ".kernarg_segment_size", int)
    if is_openmp(kernel):
        locate_dyn_ptr(kernel, elf_symbol_size(file), file.comments(), pointers)
    return kernel
