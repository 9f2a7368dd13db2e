"""The files of `tests/data/sizes`."""

import tarfile
from functools import cache

from tests.support import DATA


@cache
def samples():
    with tarfile.open(DATA / "sizes/samples.tar.xz") as archive:
        return {each.name.removeprefix("./"): archive.extractfile(each).read() for each in archive if each.isfile()}


def written(path, name=None):
    """Writes the sample of the path's name, or another, at the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(samples()[name or path.name])
    return path
