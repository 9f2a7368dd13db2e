"""What only some machines can do."""

import ctypes
import os
import platform
import sys
from typing import BinaryIO

from kabi.model.errors import KabiError, Unreadable

# Of Linux on x86-64.
_SYS_MEMFD_CREATE = 319
_MFD_CLOEXEC = 1


def require_linux_x86_64(what: str) -> None:
    """Raises, naming `what`, on any other machine."""
    if sys.platform != "linux" or platform.machine() != "x86_64":
        raise KabiError(f"{what} needs Linux on x86-64, and this is {platform.system()} on {platform.machine()}")


def memory_file(name: bytes) -> BinaryIO:
    """Opens a new file that exists only in memory, on Linux on x86-64."""
    # Pythons that are built for an old glibc, as conda's are, have no os.memfd_create.
    libc = ctypes.CDLL(None, use_errno=True)
    descriptor = libc.syscall(_SYS_MEMFD_CREATE, name, _MFD_CLOEXEC)
    if descriptor < 0:
        raise Unreadable(f"cannot make a file in memory: {os.strerror(ctypes.get_errno())}")
    return os.fdopen(descriptor, "r+b")
