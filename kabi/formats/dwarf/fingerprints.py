"""Digests that show two images to be alike, at a small part of the cost of reading their DWARF."""

from hashlib import sha1

from kabi.formats.dwarf.sections import USED, short_name
from kabi.formats.elf import ET_REL, Elf


def of_image(file: Elf) -> bytes:
    """Stands for all of an image but its line tables, locations and ranges, which are often half of it."""
    digest = sha1(usedforsecurity=False)
    start = 0
    for section, name in zip(file.sections, file.names, strict=True):
        if short_name(name) not in (None, *USED) and section.offset >= start:
            digest.update(file.data[start : section.offset])
            start = section.offset + len(file.contents(section))
    digest.update(file.data[start:])
    return digest.digest()


def of_entries(file: Elf) -> bytes:
    """Stands for what an image's DWARF says. Copies for kindred targets often differ only in their code."""
    if file.type == ET_REL:
        # Its relocations and symbols have a say too.
        return of_image(file)
    digest = sha1(usedforsecurity=False)
    for section, name in zip(file.sections, file.names, strict=True):
        if short_name(name) in USED:
            digest.update(f"{name} {section.size}".encode())
            digest.update(file.contents(section))
    return digest.digest()
