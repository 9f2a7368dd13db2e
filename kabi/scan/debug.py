"""The debug information of a host file or an image, for the commands that ask for it.

Debug information that cannot be read says no more than its absence would.
"""

from contextlib import suppress

from kabi.formats import elf, pe
from kabi.formats.cursor import contains, starts_with, take
from kabi.model.binary import Binary, DebugInfo, Image
from kabi.model.errors import KabiError

_FORMATS_WITH_DWARF = ("cubin", "amdgpu-elf")


def add_host_debug(binary: Binary, data: memoryview) -> None:
    # An OpenMP program passes its values one by one, and no struct.
    if not binary.launches:
        with suppress(KabiError):
            binary.debug = _read_debug(data)


def add_image_debug(image: Image, data: memoryview) -> None:
    if image.format in _FORMATS_WITH_DWARF:
        with suppress(KabiError):
            image.debug = _read_debug(data)


def _read_debug(data: memoryview) -> DebugInfo | None:
    if starts_with(data, elf.MAGIC):
        return _from_elf(elf.Elf(data))
    return _from_pe(data) if pe.is_image(data) else None


def _from_elf(file: elf.Elf) -> DebugInfo | None:
    # The test of the name table spares decoding the names of a cubin's many sections.
    if not contains(file.name_table, b".debug_info\0"):
        return None
    if not any(section.size for section in file.named(".debug_info")):
        return None
    from kabi.formats.dwarf_types import from_elf

    return from_elf(file.data, relocate=file.machine not in (elf.EM_CUDA, elf.EM_AMDGPU))


def _from_pe(data: memoryview) -> DebugInfo | None:
    _, sections = pe.read(data)
    debug = {section.name: section for section in sections if section.name.startswith(".debug_")}
    if ".debug_info" not in debug:
        return None
    from kabi.formats.dwarf_types import from_sections

    return from_sections({name: take(data, section.offset, section.size, name) for name, section in debug.items()})
