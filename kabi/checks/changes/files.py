"""Which binary of a new release is which of the old one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kabi.checks.changes.pairing import unique_pairs
from kabi.checks.identity import with_versions_masked, without_versions
from kabi.model.binary import Binary, Image
from kabi.model.errors import Problem

_NUMBER = re.compile(r"[-.]?v?\d+")


def libraries_by_name(root: str, files: Iterable[Binary]) -> dict[str, Binary]:
    """The binaries that have device code or a problem, by their paths inside the root.

    An archive is one library, whichever member a kernel is in.
    """
    libraries: dict[str, Binary] = {}
    unit_counts: Counter[str] = Counter()
    for file in files:
        images = [image for image in file.images if not _is_marker(image)]
        if not images and not file.problems:
            continue
        path = file.archive or file.path
        name = path.removeprefix(root).lstrip("!/")
        library = libraries.setdefault(name, Binary(path))
        # Each member numbers its own units.
        first_unit = unit_counts[name]
        library.images += [replace(image, unit=first_unit + image.unit) for image in images]
        unit_counts[name] += max((image.unit + 1 for image in file.images), default=0)
        library.problems += file.problems
    return libraries


def _is_marker(image: Image) -> bool:
    """Whether the image only shows that a file was compiled with -fsycl. It serves no GPU, so it is no target."""
    return image.is_sycl and image.kernels == []


def paired_libraries(old: dict[str, Binary], new: dict[str, Binary]) -> Iterator[tuple[Binary, Binary]]:
    """Each library with its successor. One that only one release has is paired with an empty binary.

    That binary has the problems of whatever was not read and may hold the library.

    Libraries pair by path, then by the path without versions and hashes, then without any number, then by
    the file's own name.
    """
    # Those that are still unpaired.
    before = dict(old)
    after = dict(new)
    if len(before) == len(after) == 1:
        (was,) = before.values()
        (now,) = after.values()
        yield was, now
        return

    by_path = (_as_it_is, with_versions_masked, without_versions, _unversioned)
    for key in (*by_path, _bare_file_name, _unversioned_file_name):
        old_keys = {name: key(name) for name in before}
        new_keys = {name: key(name) for name in after}
        for old_name, new_name in unique_pairs(old_keys, new_keys).items():
            yield before.pop(old_name), after.pop(new_name)
    for name, removed in before.items():
        yield removed, Binary(removed.path, problems=_hiding(name, new, unpaired=after))
    for name, added in after.items():
        yield Binary(added.path, problems=_hiding(name, old, unpaired=before)), added


def _hiding(name: str, release: dict[str, Binary], unpaired: dict[str, Binary]) -> list[Problem]:
    """The problems of a release that may be why it seems to lack a library.

    They are those of a package or folder around the library's place, and of unread files that only this release has.
    """
    problems = []
    for other_name, other in release.items():
        if not other.images and (other_name in unpaired or _lies_in(name, other_name)):
            problems += other.problems
    return problems


def _lies_in(name: str, outer: str) -> bool:
    if not outer:
        return True
    outer = _unversioned(outer)
    return _unversioned(name).startswith((f"{outer}!", f"{outer}/"))


def _as_it_is(name: str) -> str:
    return name


def _unversioned(name: str) -> str:
    return _NUMBER.sub("", without_versions(name))


def _bare_file_name(name: str) -> str:
    return without_versions(_file_name(name))


def _unversioned_file_name(name: str) -> str:
    return _unversioned(_file_name(name))


def _file_name(name: str) -> str:
    return re.split("[!/]", name)[-1]
