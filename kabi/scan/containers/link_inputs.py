"""Tells the fatbins of -rdc objects from the one that was linked from them, where no section's name does."""

from kabi.formats import elf, fatbin
from kabi.formats.cursor import contains, starts_with, take
from kabi.formats.elf import Elf

# The magic of a fatbin's wrapper, and version 2, which only the result of a device link has.
_LINKED_WRAPPER = bytes.fromhex("b1436246 02000000")
_RELOCATABLE_OPTION = b"--compile-only"


def was_device_linked(file: memoryview) -> bool:
    return contains(file, _LINKED_WRAPPER)


def is_link_input(container: memoryview) -> bool:
    """Whether this is a fatbin whose code was compiled for a device link."""
    if not starts_with(container, fatbin.MAGIC):
        return False
    entries = list(fatbin.entries(container))
    for entry in entries:
        if cubin := _first_cubin(entry):
            return Elf(cubin).type == elf.ET_REL
    texts = [entry for entry in entries if entry.kind == fatbin.PTX]
    if texts:
        return _RELOCATABLE_OPTION in fatbin.options_of(container, texts[0])
    return all(entry.kind == fatbin.LTO_IR for entry in entries)


def _first_cubin(entry: fatbin.Entry) -> memoryview | None:
    if entry.kind == fatbin.CUBIN:
        return entry.payload()
    if entry.kind == fatbin.CONCATENATED:
        for member in fatbin.members(entry):
            if member.kind == fatbin.CUBIN:
                return take(entry.payload(), member.offset, member.size, f"the {member.arch} image")
    return None
