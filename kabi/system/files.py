"""Writes a file whole or not at all."""

import os
import secrets
import shutil
import stat
from pathlib import Path

from kabi.model.errors import located


def write_atomically(path: str, data: bytes | memoryview) -> None:
    """Writes a file as editing it would: a symbolic link is followed, and the permissions are kept."""
    with located(path=path):
        if _is_special(Path(path)):
            Path(path).write_bytes(data)
        else:
            replace_file(Path(os.path.realpath(path)), data)


def _is_special(path: Path) -> bool:
    """Whether the path is something that cannot be replaced, such as a device or a pipe."""
    try:
        return not stat.S_ISREG(path.stat().st_mode)
    except FileNotFoundError:
        return False


def replace_file(target: Path, data: bytes | memoryview, durable: bool = True) -> None:
    """Puts a new file in the target's place in one step. A link there is replaced, not followed.

    `durable` waits for the disk, for data with no other copy.
    """
    temporary = target.with_name(f".kabi-{secrets.token_hex(8)}")
    try:
        with temporary.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
