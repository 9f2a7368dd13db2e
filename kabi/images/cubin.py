"""NVIDIA cubins, whose `.nv.info` sections give each parameter's place."""

import re
from functools import lru_cache
from math import prod
from struct import Struct

from kabi.formats import elf
from kabi.formats.cursor import text
from kabi.formats.elf import Elf
from kabi.images.kernels import KERNELS_CACHED, elf_symbol_size, is_openmp, new_kernel, with_dyn_ptr
from kabi.model.binary import Image, Kernel, Param
from kabi.model.errors import KabiError, Problem

_SHT_INFO, _SHT_COMPAT = 0x70000000, 0x70000086
_ENTRY_POINT = 0x10
_SIZED = 4
_MAX_THREADS, _REQUIRED_THREADS, _KPARAM_INFO, _KPARAM_INFO_V2 = 0x05, 0x10, 0x17, 0x45
_ARCH_SPECIFIC = b"\x02\x09\x01"
_TOOLKIT_NOTE = (b"NVIDIA Corp", 1000)
# Each of the records that describe the launch has 12 bytes after its header.
_RECORD = Struct("<xB2xIII")
# Steps over the other records, whole, and takes the next run of those. Longer records are stepped over in Python.
_OTHER_SIZES = b"|".join(re.escape(size.to_bytes(2, "little")) + b".{%d}" % size for size in range(4, 68, 4))
_NEXT_RUN = re.compile(
    rb"(?:[\x01-\x03]...|\x04[^\x05\x10\x17\x45](?:%s))*+((?:\x04[\x05\x10\x17\x45]\x0c\x00.{12})*+)" % _OTHER_SIZES,
    re.S,
)


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    # Only a fatbin's entry has the suffix f.
    image.arch, image.relocatable, image.toolkit = image.arch or _arch(file), file.type == elf.ET_REL, _toolkit(file)
    infos = {section.info: section for section in file.of_type(_SHT_INFO)}
    tables, kernels = file.of_type(elf.SHT_SYMTAB), []
    if not tables:
        raise KabiError("the cubin has no symbol table")
    names = bytes(file.strings(tables[0]))
    for name, info, _, section, _, _ in [row for row in file.symbol_rows(tables[0]) if row[2] & _ENTRY_POINT]:
        if info & 0xF == elf.STT_FUNC and section != elf.SHN_UNDEF:
            end = names.find(b"\0", name)
            if end < 0 or section not in infos:
                raise KabiError(f"the kernel in section {section} has no name, or no .nv.info section")
            kernel = _kernel(names[name:end], _launch_records(bytes(file.contents(infos[section]))))
            kernels.append(with_dyn_ptr(kernel, elf_symbol_size(file)) if is_openmp(kernel) else kernel)
    image.kernels = kernels


def _arch(file: Elf) -> str:
    if file.abi_version < 8:
        return f"sm_{file.flags & 0xFF}" + "a" * bool(file.flags & 0x800)
    compat = (bytes(file.contents(section)) for section in file.of_type(_SHT_COMPAT))
    specific = file.flags & 0x8 or any(map(_is_arch_specific, compat))
    return f"sm_{file.flags >> 8 & 0xFF}" + "a" * bool(specific)


def _is_arch_specific(records: bytes) -> bool:
    offset = 0
    while offset < len(records) and not records.startswith(_ARCH_SPECIFIC, offset):
        offset = _after(records, offset)
    return offset < len(records)


def _toolkit(file: Elf) -> str | None:
    notes = (note for owner, kind, note in file.notes() if (owner, kind) == _TOOLKIT_NOTE and len(note) >= 8)
    number = file.version if file.abi_version < 8 else next((int.from_bytes(n[4:8], "little") for n in notes), 0)
    return f"{number // 10}.{number % 10}" if 10 < number < 1000 else None


def _after(records: bytes, offset: int) -> int:
    """The end of the record at an offset."""
    size = int.from_bytes(records[offset + 2 : offset + 4], "little") if records[offset] == _SIZED else 0
    if not 1 <= records[offset] <= _SIZED or offset + 4 + size > len(records):
        raise KabiError(f"the .nv.info record at {offset:#x} has an unknown format, or runs past its section")
    return offset + 4 + size


def _launch_records(records: bytes) -> bytes:
    wanted, offset, end = b"", 0, len(records)
    while offset < end:
        run = _NEXT_RUN.match(records, offset)
        assert run
        found, offset = run[1], run.end()
        wanted += found
        if offset < end and not found:
            if offset + 1 < end and records[offset + 1] in (_KPARAM_INFO, _KPARAM_INFO_V2):
                raise KabiError(f"the parameter record at {offset:#x} does not have 12 bytes")
            offset = _after(records, offset)
    return wanted


@lru_cache(maxsize=KERNELS_CACHED)
def _kernel(symbol: bytes, records: bytes) -> Kernel:
    params, most, required = _layout(records)
    return new_kernel(text(symbol), params, max_threads=most, required_threads=required)


@lru_cache(maxsize=KERNELS_CACHED)
def _layout(records: bytes) -> tuple[tuple[Param, ...], int | None, tuple[int, int, int] | None]:
    by_ordinal, most, required = [], None, None
    for attribute, first, second, third in _RECORD.iter_unpack(records):
        if attribute == _MAX_THREADS:
            most = prod((first, second, third))
        elif attribute == _REQUIRED_THREADS:
            required = first, second, third
        else:
            size, space = (
                (third >> 18, third >> 8 & 0xF) if attribute == _KPARAM_INFO else (third & 0xFFFF, third >> 24)
            )
            by_ordinal.append((second & 0xFFFF, Param(second >> 16, size, "ptr" if space and size else None)))
    by_ordinal.sort(key=lambda pair: pair[0])
    if [ordinal for ordinal, _ in by_ordinal] != list(range(len(by_ordinal))):
        raise KabiError("a kernel's parameter records skip or repeat an ordinal")
    return tuple(param for _, param in by_ordinal), most, required
