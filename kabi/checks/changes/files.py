"""Which binary of a new release is which of the old one."""

import re
from collections.abc import Iterable, Iterator

from kabi.checks.changes.pairing import unique_pairs
from kabi.model.binary import Binary

# The hash that auditwheel adds to a library's name, or one number of a version.
_HASH_OR_NUMBER = re.compile(r"-[0-9a-f]{8}\b|[-.]?v?\d+")


def libraries_by_name(root: str, files: Iterable[Binary]) -> dict[str, Binary]:
    """The binaries that have device code or a problem, by their paths inside the root.

    An archive is one library, whichever member a kernel is in.
    """
    libraries: dict[str, Binary] = {}
    for file in files:
        if not file.images and not file.problems:
            continue
        path = file.archive or file.path
        name = path.removeprefix(root).lstrip("!/")
        library = libraries.setdefault(name, Binary(path))
        library.images += file.images
        library.problems += file.problems
    return libraries


def paired_libraries(old: dict[str, Binary], new: dict[str, Binary]) -> Iterator[tuple[Binary, Binary]]:
    """Each library with its successor. One that only one release has is paired with an empty binary.

    Libraries pair by path, then by the path without versions and hashes, then by the file's own name.
    """
    # Those that are still unpaired.
    before = dict(old)
    after = dict(new)
    if len(before) == len(after) == 1:
        (was,) = before.values()
        (now,) = after.values()
        yield was, now
        return

    for key in (_as_it_is, _unversioned, _unversioned_file_name):
        old_keys = {name: key(name) for name in before}
        new_keys = {name: key(name) for name in after}
        for old_name, new_name in unique_pairs(old_keys, new_keys).items():
            yield before.pop(old_name), after.pop(new_name)
    for removed in before.values():
        yield removed, Binary(removed.path)
    for added in after.values():
        yield Binary(added.path), added


def _as_it_is(name: str) -> str:
    return name


def _unversioned(name: str) -> str:
    return _HASH_OR_NUMBER.sub("", name)


def _unversioned_file_name(name: str) -> str:
    return _unversioned(re.split("[!/]", name)[-1])
