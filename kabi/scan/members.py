"""What directories, wheels, zips and archives hold. Nothing is unpacked to disk."""

import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse, islice

from kabi import images
from kabi.formats import ar
from kabi.formats.cursor import contains, starts_with
from kabi.formats.ir import is_bitcode
from kabi.model.errors import KabiError, located
from kabi.scan.binaries import is_binary
from kabi.scan.source import open_bytes

_ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
# Enough for the comment on top of a PTX or IR file.
_HEAD = 1 << 15


@dataclass(frozen=True)
class Member:
    """`load` gives None for a file that is of no interest."""

    path: str
    size: int
    load: Callable[[], memoryview | None]


def collection_kind(data: memoryview) -> str | None:
    if starts_with(data, ar.MAGIC) or starts_with(data, ar.THIN_MAGIC):
        return "archive"
    return "zip archive" if any(starts_with(data, magic) for magic in _ZIP_MAGICS) else None


def _is_of_interest(data: memoryview) -> bool:
    head = data[:_HEAD]
    # Source code in other languages can start as IR does.
    if images.identify(head) == "llvm-ir" and not is_bitcode(head):
        return contains(head, b"\ntarget triple")
    return is_binary(head) or collection_kind(head) is not None


def _if_of_interest(data: memoryview) -> memoryview | None:
    return data if _is_of_interest(data) else None


def _failing(path: str, error: KabiError) -> Member:
    def fail() -> None:
        raise error

    return Member(path, 0, fail)


def in_collection(path: str, data: memoryview) -> Iterator[Member]:
    if collection_kind(data) == "zip archive":
        from kabi.formats.zip import Zip

        archive = Zip(data)
        for entry in archive.members:
            load = partial(archive.read, entry, _HEAD, _is_of_interest)
            yield Member(f"{path}!{entry.filename}", entry.file_size, load)
        return
    try:
        for name, member in ar.members(data):
            if member is None:
                raise KabiError("the members of a thin archive live elsewhere; inspect those files")
            yield Member(f"{path}!{name}", len(member), partial(_if_of_interest, member))
    except KabiError as error:
        yield _failing(path, error)


def in_directory(root: str) -> Iterator[Member]:
    """Each file once, under its own name if it has one here. Links to directories are not followed."""
    errors: list[OSError] = []
    seen, members = set(), []
    for path in sorted(_files_under(root, errors), key=lambda path: (os.path.islink(path), path)):
        try:
            status = os.stat(path)
        except OSError as error:
            # A link that leads nowhere holds no code.
            errors += [] if os.path.islink(path) else [error]
            continue
        if stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            members.append(Member(path, status.st_size, partial(_load_file, path)))
    yield from sorted(members, key=lambda member: member.path)
    yield from (_failing(str(error.filename), KabiError(error.strerror or str(error))) for error in errors)


def _files_under(root: str, errors: list[OSError]) -> Iterator[str]:
    """Up to Python 3.11, os.walk recurses, and a deep tree overflows the stack."""
    folders = [root]
    while folders:
        for folder, inner, names in islice(os.walk(folders.pop(), onerror=errors.append), 1):
            folders += filterfalse(os.path.islink, (os.path.join(folder, name) for name in inner))
            yield from (os.path.join(folder, name) for name in names)


def _load_file(path: str) -> memoryview | None:
    with located():
        return _if_of_interest(open_bytes(path))
