"""zebin, the ELF file in which Intel's compiler leaves machine code for one GPU."""

from struct import Struct

from kabi.formats import elf
from kabi.formats.cursor import contains, starts_with, unpack
from kabi.formats.elf import Elf
from kabi.model.errors import Damaged

# Older releases of Intel's tools leave e_machine 0.
NO_MACHINE = 0
INFO_SECTION = ".ze_info"
# A linker wraps OpenMP's modules in an ELF file for the same machine, with one such section for each.
WRAPPED_PREFIX = "__openmp_offload_spirv_"

_CODE_PREFIX = ".text."
_NOTES_SECTION = ".note.intelgt.compat"
# A note's owner, in any letter case, and its type.
_IP_VERSION_NOTE = (b"intelgt", 6)
_SHT_SPIRV = 0xFF000009
_WORD = Struct("<I")
_TYPE_AND_MACHINE = Struct("<16xHH")
# Early releases had types of their own, and the GPU's family in e_machine.
_OWN_TYPES = range(0xFF11, 0xFF14)


def is_zebin(data: memoryview) -> bool:
    """Whether the data starts as a zebin. It may be only the head of one."""
    if not starts_with(data, elf.MAGIC) or len(data) < _TYPE_AND_MACHINE.size:
        return False
    type, machine = _TYPE_AND_MACHINE.unpack_from(data)
    if machine not in (elf.EM_INTELGT, NO_MACHINE):
        return type in _OWN_TYPES
    try:
        names = Elf(data).name_table
    except Damaged:
        return type in _OWN_TYPES or (machine == elf.EM_INTELGT and type != elf.ET_DYN)
    if machine == NO_MACHINE:
        return contains(names, INFO_SECTION.encode())
    return not contains(names, WRAPPED_PREFIX.encode())


def ip_version(file: Elf) -> int | None:
    """The packed version of the GPU that it was compiled for. Early releases do not record it."""
    # `.note.intelgt.metrics` has the type of a note, but not the form.
    for section in file.named(_NOTES_SECTION):
        for note in file.notes_of(section):
            if (note.owner.lower(), note.type) == _IP_VERSION_NOTE:
                (version,) = unpack(_WORD, note.data, 0, "the note of the IP version")
                return int(version) or None
    return None


def code_names(file: Elf) -> list[str]:
    """The names of the kernels that have a section of code."""
    return [name.removeprefix(_CODE_PREFIX) for name in file.names if name.startswith(_CODE_PREFIX)]


def source(file: Elf) -> memoryview | None:
    """The SPIR-V that one of ocloc's ELF files keeps."""
    return next(map(file.contents, file.of_type(_SHT_SPIRV)), None)
