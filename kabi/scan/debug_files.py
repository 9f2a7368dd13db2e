"""Finds the separate debug file of an ELF file where a debugger would: by build id, and by debug link."""

import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from kabi.formats import elf
from kabi.formats.cursor import starts_with
from kabi.formats.dwarf.links import DebugLink, build_id, debug_link
from kabi.formats.dwarf.sections import has_dwarf
from kabi.formats.elf import Elf
from kabi.model.errors import Elsewhere, located
from kabi.scan.neighbours import neighbours
from kabi.scan.place import Place

_DEBUG_ROOT = "usr/lib/debug"
# The digits of a build id that name its folder.
_FOLDER_DIGITS = 2
# A package's member can claim any number of folders, and each would cost a path as long as its own.
_DEEPEST_ROOT = 64


def debug_file(place: Place, file: Elf) -> memoryview | None:
    """The file that holds this one's DWARF. It is an error if the file names one, and that is not to be had."""
    identity = build_id(file)
    link = debug_link(file)
    if not identity and not link:
        return None
    stale = None
    for path, data in neighbours(place, partial(_paths, identity, link)):
        with located(str(path)):
            if not _belongs(data, identity, link):
                stale = stale or path
            elif has_dwarf(data):
                return data
    if stale:
        raise Elsewhere(f"{stale} belongs to another build")
    if link and place.members:
        raise Elsewhere(f"it is in {link.name}; if the package has that file, check it unpacked")
    if link:
        raise Elsewhere(f"it is in {link.name}, which was not found")
    return None


def split_files(place: Place, recorded: PurePosixPath) -> Iterator[memoryview]:
    """The files that may be a .dwo file: one of its name beside the binary, and the one where the compiler left it."""
    # There is one for each unit, which is too many to unpack a tar for.
    found = neighbours(place, lambda home: [home.parent / recorded.name, home.parent / recorded], in_tar=False)
    return (data for _, data in found if starts_with(data, elf.MAGIC))


def _paths(identity: str | None, link: DebugLink | None, home: PurePosixPath) -> list[PurePosixPath]:
    """Any folder above the file may be the root of an unpacked package, with a /usr/lib/debug of its own."""
    name = PurePosixPath(link.name).name if link else None
    paths = [home.parent / name, home.parent / ".debug" / name] if name else []
    for root in home.parents[-_DEEPEST_ROOT:]:
        debug = root / _DEBUG_ROOT
        if identity:
            paths.append(debug / ".build-id" / identity[:_FOLDER_DIGITS] / f"{identity[_FOLDER_DIGITS:]}.debug")
        if name:
            paths.append(debug / home.parent.relative_to(root) / name)
    return [path for path in paths if path != home]


def _belongs(data: memoryview, identity: str | None, link: DebugLink | None) -> bool:
    """Build ids decide where both files have one, since tools that compress a debug file change its checksum."""
    if not starts_with(data, elf.MAGIC):
        return False
    if identity and (other := build_id(Elf(data))):
        return other == identity
    return link is not None and zlib.crc32(data) == link.checksum
