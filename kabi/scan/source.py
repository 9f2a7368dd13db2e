"""The bytes behind a path."""

import mmap
import os
import stat
import sys

STANDARD_INPUT = "-"


def open_bytes(path: str) -> memoryview:
    """A regular file is mapped, so that only the pages that are read cost anything."""
    if path == STANDARD_INPUT:
        return memoryview(sys.stdin.buffer.read())
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return memoryview(file.read())


def release(data: memoryview) -> None:
    """Hands back the pages of a mapped file. They are read again if they are needed again."""
    if isinstance(data.obj, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.obj.madvise(mmap.MADV_DONTNEED)
