"""The registers, shared memory and stack of a cubin's kernels, as ptxas reports them."""

from functools import lru_cache

from kabi.formats import elf
from kabi.formats.elf import Elf
from kabi.images import cubin_records
from kabi.images.kernels import KERNELS_CACHED
from kabi.model.binary import Resources

# The type of a section of shared memory until the link makes it SHT_NOBITS.
_SHT_CUDA_SHARED = 0x7000000A
_SHARED_PREFIX = b".nv.shared."
# The driver keeps these bytes of each block's shared memory. From this SM on, a linked section counts them.
_RESERVED_SHARED = 1024
_FIRST_SM_COUNTING_RESERVED = 90
_UNBOUNDED_STACK = 0xFFFFFFFF

# Registers, shared bytes and stack bytes as recorded. As a cache's key, a bare tuple is hashed in C.
Usage = tuple[int | None, int, int | None]


class UsageTable:
    """What a cubin records about its kernels outside their own `.nv.info` sections."""

    def __init__(self, file: Elf, sm: int, module_records: memoryview) -> None:
        self._registers, self._stacks = cubin_records.registers_and_stacks(module_records)
        self._shared = _static_shared(file, sm)

    def of(self, symbol_index: int, code_section: int) -> Usage:
        return self._registers.get(symbol_index), self._shared.get(code_section, 0), self._stacks.get(symbol_index)


@lru_cache(maxsize=KERNELS_CACHED)
def resources_of(usage: Usage) -> Resources:
    """One record for all kernels that take the same, so that it is built and encoded once."""
    registers, shared, stack = usage
    return Resources(registers, shared, None if stack == _UNBOUNDED_STACK else stack)


def _static_shared(file: Elf, sm: int) -> dict[int, int]:
    """The bytes of shared variables, by the section of the kernel's code."""
    counts_reserved = sm >= _FIRST_SM_COUNTING_RESERVED and file.type != elf.ET_REL
    reserved = _RESERVED_SHARED if counts_reserved else 0
    names = file.name_table
    sizes = {}
    for section in file.of_type(elf.SHT_NOBITS) + file.of_type(_SHT_CUDA_SHARED):
        if names[section.name_offset : section.name_offset + len(_SHARED_PREFIX)] == _SHARED_PREFIX:
            sizes[section.info] = section.size - reserved if section.size >= reserved else section.size
    return sizes
