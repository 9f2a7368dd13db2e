"""zebin, the ELF file in which Intel's compiler leaves machine code for one GPU."""

from struct import Struct

from kabi.formats import elf
from kabi.formats.cursor import contains, starts_with
from kabi.formats.elf import Elf
from kabi.model.errors import Damaged

INFO_SECTION = ".ze_info"
# A linker wraps OpenMP's modules in an ELF file for the same machine, with one such section for each.
WRAPPED_PREFIX = "__openmp_offload_spirv_"

_TYPE_AND_MACHINE = Struct("<16xHH")
# Early releases had types of their own, and the GPU's family in e_machine.
_OWN_TYPES = range(0xFF11, 0xFF14)


def is_zebin(data: memoryview) -> bool:
    """Whether the data starts as a zebin. It may be only the head of one."""
    if not starts_with(data, elf.MAGIC) or len(data) < _TYPE_AND_MACHINE.size:
        return False
    type, machine = _TYPE_AND_MACHINE.unpack_from(data)
    if machine != elf.EM_INTELGT:
        return type in _OWN_TYPES
    try:
        return not contains(Elf(data).name_table, WRAPPED_PREFIX.encode())
    except Damaged:
        return bool(type != elf.ET_DYN)
