"""The objects of `tests/data/dwarf`, and a fatbin whose kernels have the names of their functions."""

import tarfile
from functools import cache

from tests.support import DATA
from tests.writers import fatbin, ptx

FLAVOURS = ["v2", "v3", "v4", "v5", "v5-64bit", "v4-types", "v5-types"]
_PTX_ENTRY = 1
_PTX = ptx("boxed(.param .align 8 .b8 box[32], .param .u32 n)", "shaped(.param .u64 p, .param .b8 s[16])")
FATBIN = fatbin((_PTX_ENTRY, 80, _PTX, 0, 0))


@cache
def sample(name):
    with tarfile.open(DATA / "dwarf/samples.tar.xz") as archive:
        return archive.extractfile(f"{name}.o").read()
