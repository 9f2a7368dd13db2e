"""Finds the separate debug file of an ELF file where a debugger would: by build id, and by debug link."""

import os
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from kabi.formats import elf
from kabi.formats.cursor import starts_with
from kabi.formats.dwarf.links import DebugLink, build_id, debug_link
from kabi.formats.dwarf.sections import has_dwarf
from kabi.formats.elf import Elf
from kabi.model.errors import Elsewhere, located
from kabi.scan.content import Streamed
from kabi.scan.packages.zips import is_zip
from kabi.scan.place import Place
from kabi.scan.source import open_bytes

_DEBUG_ROOT = "usr/lib/debug"
# The digits of a build id that name its folder.
_FOLDER_DIGITS = 2

# Gives the bytes of the file at an absolute path, if there is one.
_Opener = Callable[[PurePosixPath], memoryview | None]


def debug_file(place: Place, file: Elf) -> memoryview | None:
    """The file that holds this one's DWARF. It is an error if the file names one, and that is not to be had."""
    identity = build_id(file)
    link = debug_link(file)
    stale = None
    for path, data in _candidates(place, identity, link):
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
    for home, opener in _homes(place):
        for path in (home.parent / recorded.name, home.parent / recorded):
            data = opener(path)
            if data is not None and starts_with(data, elf.MAGIC):
                yield data


def _candidates(
    place: Place, identity: str | None, link: DebugLink | None
) -> Iterator[tuple[PurePosixPath, memoryview]]:
    if not identity and not link:
        return
    for home, opener in _homes(place):
        for path in _paths(home, identity, link):
            with located(str(path)):
                data = None if path == home else opener(path)
            if data is not None:
                yield path, data


def _homes(place: Place) -> Iterator[tuple[PurePosixPath, _Opener]]:
    """The file's path in each tree to search: its own package, if that can be read in any order, and the disk."""
    on_disk = PurePosixPath(Path(place.file).resolve())
    if len(place.members) == 1 and (package := _from_disk(on_disk)) and is_zip(package):
        yield PurePosixPath("/", place.members[0].name), _zip_opener(package)
    yield on_disk, _from_disk


def _paths(home: PurePosixPath, identity: str | None, link: DebugLink | None) -> Iterator[PurePosixPath]:
    """Any folder above the file may be the root of an unpacked package, with a /usr/lib/debug of its own."""
    name = PurePosixPath(link.name).name if link else None
    if name:
        yield home.parent / name
        yield home.parent / ".debug" / name
    for root in home.parents:
        if identity:
            yield root / _DEBUG_ROOT / ".build-id" / identity[:_FOLDER_DIGITS] / f"{identity[_FOLDER_DIGITS:]}.debug"
        if name:
            yield root / _DEBUG_ROOT / home.parent.relative_to(root) / name


def _from_disk(path: PurePosixPath) -> memoryview | None:
    # Unlike pathlib's, this test is simply false for a folder that may not be entered.
    return open_bytes(str(path)) if os.path.isfile(path) else None  # noqa: PTH113


def _zip_opener(package: memoryview) -> _Opener:
    from kabi.formats.zip import Zip

    archive = Zip(package)
    members = {PurePosixPath("/", member.filename): member for member in archive.members}

    def opened(path: PurePosixPath) -> memoryview | None:
        member = members.get(path)
        if member is None:
            return None
        return Streamed(lambda: archive.open(member), member.file_size).whole()

    return opened


def _belongs(data: memoryview, identity: str | None, link: DebugLink | None) -> bool:
    """Build ids decide where both files have one, since tools that compress a debug file change its checksum."""
    if not starts_with(data, elf.MAGIC):
        return False
    if identity and (other := build_id(Elf(data))):
        return other == identity
    return link is not None and zlib.crc32(data) == link.checksum
