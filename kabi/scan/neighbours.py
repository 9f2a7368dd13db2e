"""Opens files that lie near a binary: in its own package, where that can be read again, and on the disk."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from kabi.formats import compressed_file, tar
from kabi.formats.entries import EntryType
from kabi.model.errors import located
from kabi.scan.content import Content, InMemory, Streamed
from kabi.scan.packages.listing import clean
from kabi.scan.packages.tape import content_of
from kabi.scan.packages.zips import is_zip
from kabi.scan.place import Place
from kabi.scan.source import open_bytes

# A tar is unpacked again for each file that looks into it.
_LARGEST_TAR = 32 << 20

Found = Iterator[tuple[PurePosixPath, memoryview]]


def neighbours(
    place: Place, paths_for: Callable[[PurePosixPath], Sequence[PurePosixPath]], *, in_tar: bool = True
) -> Found:
    """The files that exist of those that `paths_for` names. It is given the binary's absolute path in each tree."""
    on_disk = PurePosixPath(Path(place.file).resolve().as_posix())
    if len(place.members) == 1 and _is_file(on_disk):
        paths = paths_for(PurePosixPath("/", place.members[0].name))
        wanted = {clean(str(path)): path for path in paths}
        package = open_bytes(str(on_disk))
        if is_zip(package):
            yield from _in_zip(package, wanted)
        elif in_tar and len(package) <= _LARGEST_TAR:
            yield from _in_tar(package, wanted)
    for path in filter(_is_file, paths_for(on_disk)):
        with located(str(path)):
            data = open_bytes(str(path))
        yield path, data


def _is_file(path: PurePosixPath) -> bool:
    # Unlike pathlib's, these are simply false for a folder that may not be entered. A file of /proc has no size.
    return os.path.isfile(path) and os.path.getsize(path) > 0  # noqa: PTH113, PTH202


def _in_zip(package: memoryview, wanted: dict[str, PurePosixPath]) -> Found:
    from kabi.formats.zip import Zip, is_link

    archive = Zip(package)
    for member in archive.members:
        path = wanted.get(clean(member.filename))
        if path and not is_link(member):
            yield path, Streamed(partial(archive.open, member), member.file_size).whole()


def _in_tar(package: memoryview, wanted: dict[str, PurePosixPath]) -> Found:
    content: Content = InMemory(package)
    if method := compressed_file.method_of(package):
        content = Streamed(partial(compressed_file.Decompressed, method, content.stream()))
    if not tar.is_tar(content.head()):
        return
    for entry in tar.entries(content.stream()):
        path = wanted.get(clean(entry.name))
        if path and entry.type is EntryType.FILE:
            yield path, content_of(entry).whole()
