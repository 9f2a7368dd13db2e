"""The debug information of a host file or an image, for the commands that ask for it."""

from kabi.formats import elf, pe
from kabi.formats.cursor import contains, starts_with, take
from kabi.model.binary import DebugInfo


def read_debug(data: memoryview) -> DebugInfo | None:
    """pyelftools is imported only if there is something for it to read."""
    if starts_with(data, elf.MAGIC):
        file = elf.Elf(data)
        if not contains(file.name_table, b".debug_info\0") or not any(s.size for s in file.named(".debug_info")):
            return None
        from kabi.formats.dwarf_types import from_elf

        return from_elf(data, relocate=file.machine not in (elf.EM_CUDA, elf.EM_AMDGPU))
    sections = {s.name: s for s in pe.read(data)[1] if s.name.startswith(".debug_")} if pe.is_image(data) else {}
    if ".debug_info" not in sections:
        return None
    from kabi.formats.dwarf_types import from_sections

    return from_sections({name: take(data, s.offset, s.size, name) for name, s in sections.items()})
