"""The files of `tests/data/duplicates`. In each folder, `new` has a wider struct than `old`."""

import tarfile
from functools import cache

from tests.support import DATA

BLEND = "_ZN2v25blendIfEEvPT_3Mix"


def sample(name):
    return _samples()[name]


@cache
def _samples():
    with tarfile.open(DATA / "duplicates/samples.tar.xz") as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
