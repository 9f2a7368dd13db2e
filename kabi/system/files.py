"""Writes a file whole or not at all."""

import os
import secrets
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from kabi.model.errors import located


def write_atomically(path: str, data: bytes | memoryview) -> None:
    """Follows a symbolic link and keeps the permissions, as editing the file would."""
    with located(path=path):
        with suppress(FileNotFoundError):
            # A device or a pipe cannot be replaced.
            if not stat.S_ISREG(Path(path).stat().st_mode):
                Path(path).write_bytes(data)
                return
        replace_file(Path(os.path.realpath(path)), data)


def replace_file(target: Path, data: bytes | memoryview, durable: bool = True) -> None:
    """A link at the target is replaced, not followed. `durable` waits for the disk, for data with no other copy."""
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
