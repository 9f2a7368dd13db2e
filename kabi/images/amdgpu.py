"""AMDGPU code objects, whose metadata notes give every argument's place."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import msgpack

from kabi.abi.vendors import amd_processors
from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.images.kernels import KERNELS_CACHED, elf_symbol_size, is_openmp, new_kernel, with_dyn_ptr
from kabi.model.binary import Hidden, Image, Kernel, Param
from kabi.model.errors import KabiError, Problem

_HSA = 64
_MSGPACK_NOTE, _YAML_NOTE = (b"AMDGPU", 32), (b"AMD", 10)
_KINDS = {"by_value": None, "global_buffer": "ptr", "dynamic_shared_pointer": "local ptr"}


_KEYS = (b".symbol", b".kernarg_segment_size", b".max_flat_workgroup_size", b".reqd_workgroup_size")
# A kernel's `.args`, still encoded, and then the values of those keys.
_Record = tuple[Any, ...]


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    if file.os_abi != _HSA:
        raise KabiError(f"the code object is for OS ABI {file.os_abi}, not for HSA, and describes no kernel arguments")
    version, processor = file.abi_version + 2, amd_processors.processor(file.flags)
    image.isa_version, image.relocatable = str(version), file.type == elf.ET_REL
    image.arch = processor + amd_processors.features(file.flags, version) if processor else image.arch
    notes = [(kind, bytes(note)) for owner, kind, note in file.notes() if (owner, kind) in (_MSGPACK_NOTE, _YAML_NOTE)]
    if not notes and (not file.sections or any(name.endswith(".kd") for name in file.defined_symbols)):
        raise KabiError("the code object has no metadata note, so its kernels are unknown")
    kernels = []
    for kind, note in notes:
        if kind == _YAML_NOTE[1]:
            from kabi.images.amdgpu_v2 import as_msgpack

            note = as_msgpack(note)
        try:
            kernels += [_kernel(record) for record in _records(note, image, file.flags, version)]
        except (ValueError, TypeError, msgpack.UnpackException) as error:
            raise KabiError(f"the metadata note is not valid msgpack ({str(error) or 'it ends early'})") from None
    image.kernels = [_with_dyn_ptr(kernel, file) if is_openmp(kernel) else kernel for kernel in kernels]


def _with_dyn_ptr(kernel: Kernel, file: Elf) -> Kernel:
    pointers = [param.type is not None for param in kernel.params or ()]
    return with_dyn_ptr(kernel, elf_symbol_size(file), file.comments(), pointers)


def _records(note: bytes, image: Image, flags: int, version: int) -> Iterator[_Record]:
    """Streams the note: a library has few distinct argument lists, and each is decoded once."""
    reader = msgpack.Unpacker(raw=True, use_list=False, max_buffer_size=max(len(note), 1))
    reader.feed(note)
    for _ in range(reader.read_map_header()):
        key = reader.unpack()
        if key == b"amdhsa.kernels":
            for _ in range(reader.read_array_header()):
                yield _record(reader, note)
        elif key == b"amdhsa.target" and not amd_processors.processor(flags):
            named = re.search(rb"gfx[\w-]+", reader.unpack())
            image.arch = named[0].decode() + amd_processors.features(flags, version) if named else image.arch
        else:
            reader.skip()


def _record(reader: Any, note: bytes) -> _Record:
    values: dict[bytes, Any] = {}
    args = None
    for left in reversed(range(reader.read_map_header())):
        key = reader.unpack()
        if key == b".args":
            start = reader.tell()
            reader.skip()
            args = note[start : reader.tell()]
            rest = islice(reader, 2 * left)
            values.update(zip(rest, rest, strict=True))
            break
        values[key] = reader.unpack()
    return args, *map(values.get, _KEYS)


def _valid(value: Any, kind: type, key: str) -> Any:
    if type(value) is not kind or (isinstance(value, int) and value < 0):
        raise KabiError(f"the metadata note has no valid {key}")
    return value


@lru_cache(maxsize=KERNELS_CACHED)
def _kernel(record: _Record) -> Kernel:
    args, name, size, most, block = record
    symbol = _valid(name, bytes, ".symbol").decode(errors="backslashreplace").removesuffix(".kd")
    segment_size = _valid(size, int, ".kernarg_segment_size")
    # GCC gives the segment's size and does not say what is in it.
    params, hidden = _arguments(args) if args else (None, None) if segment_size else ((), ())
    required = block and tuple(_valid(n, int, ".reqd_workgroup_size") for n in block)
    most = None if most is None else _valid(most, int, ".max_flat_workgroup_size")
    required = required if required and len(required) == 3 and all(required) else None
    return new_kernel(symbol, params, hidden, segment_size=segment_size, max_threads=most, required_threads=required)


@lru_cache(maxsize=KERNELS_CACHED)
def _arguments(encoded: bytes) -> tuple[tuple[Param, ...], tuple[Hidden, ...]]:
    params, hidden = [], []
    for argument in _valid(msgpack.unpackb(encoded, unicode_errors="backslashreplace"), list, ".args"):
        get = _valid(argument, dict, ".args").get
        kind = _valid(get(".value_kind"), str, ".value_kind")
        offset, size = _valid(get(".offset"), int, ".offset"), _valid(get(".size"), int, ".size")
        if kind.startswith("hidden_"):
            hidden.append(Hidden(kind, offset, size))
        else:
            type = _valid(get(".type_name", ""), str, ".type_name") or _KINDS.get(kind, kind)
            name = _valid(get(".name", ""), str, ".name").removesuffix(".coerce") or None
            params.append(Param(offset, size, type, name, None if kind == "by_value" else size))
    return tuple(params), tuple(hidden)
