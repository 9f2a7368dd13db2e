"""NVIDIA cubins, whose `.nv.info` sections give each parameter's place."""

from collections.abc import Iterator
from struct import Struct

from kabi.formats import elf
from kabi.formats.cursor import c_string, take, unpack
from kabi.formats.elf import Elf
from kabi.images.kernels import elf_symbol_size, is_openmp, locate_dyn_ptr, new_kernel
from kabi.model.binary import Image, Param
from kabi.model.errors import KabiError, Problem

_SHT_INFO, _SHT_COMPAT = 0x70000000, 0x70000086
_ENTRY_POINT = 0x10
_RECORD, _PARAM = Struct("<BBH"), Struct("<4xHHI")
_SIZED, _KPARAM_INFO, _KPARAM_INFO_V2, _ARCH_SPECIFIC = 4, 0x17, 0x45, 9


def read(data: memoryview, image: Image, problems: list[Problem]) -> None:
    file = Elf(data)
    image.arch, image.relocatable = _arch(file), file.type == elf.ET_REL
    infos = {section.info: section for section in file.of_type(_SHT_INFO)}
    kernels = []
    for table in file.of_type(elf.SHT_SYMTAB):
        for name, info, other, section, _, _ in file.symbol_rows(table):
            if other & _ENTRY_POINT and info & 0xF == elf.STT_FUNC and section != elf.SHN_UNDEF:
                params = _params(file.contents(infos[section])) if section in infos else None
                kernels.append(new_kernel(c_string(file.strings(table), name, "a kernel's name"), params))
    for kernel in filter(is_openmp, kernels):
        locate_dyn_ptr(kernel, elf_symbol_size(file))
    image.kernels = kernels


def _arch(file: Elf) -> str:
    if file.abi_version < 8:
        return f"sm_{file.flags & 0xFF}" + "a" * bool(file.flags & 0x800)
    compat = (record for section in file.of_type(_SHT_COMPAT) for record in _records(file.contents(section)))
    specific = file.flags & 0x8 or any(attribute == _ARCH_SPECIFIC and value == 1 for attribute, value, _ in compat)
    return f"sm_{file.flags >> 8 & 0xFF}" + "a" * bool(specific)


def _records(data: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    offset = 0
    while offset < len(data):
        form, attribute, value = unpack(_RECORD, data, offset, "an .nv.info record")
        payload = take(data, offset + _RECORD.size, value if form == _SIZED else 0, "an .nv.info record")
        yield attribute, value, payload
        offset += _RECORD.size + len(payload)


def _params(info: memoryview) -> tuple[Param, ...]:
    by_ordinal = {}
    for attribute, _, payload in _records(info):
        if attribute in (_KPARAM_INFO, _KPARAM_INFO_V2):
            ordinal, offset, word = unpack(_PARAM, payload, 0, "a parameter record")
            by_ordinal[ordinal] = Param(offset, word >> 18 if attribute == _KPARAM_INFO else word & 0xFFFF)
    if by_ordinal.keys() != set(range(len(by_ordinal))):
        raise KabiError("a kernel's parameter records skip an ordinal")
    return tuple(by_ordinal[ordinal] for ordinal in range(len(by_ordinal)))
