"""Writes a result without destroying what surrounds it: a log's earlier lines, a file's owner, mode and links."""

import errno
import os
import secrets
import shutil
import stat
import sys
from io import FileIO
from pathlib import Path

from kabi.model.errors import Unreadable
from kabi.system import descriptors

Bytes = bytes | memoryview
_OWNER_ONLY = 0o600
_AS_THE_UMASK_ALLOWS = 0o666
# Why a new file cannot stand in for an old one that may still be writable: its folder is closed or read-only,
# its owner is not ours to give or has no number in this namespace, or it is a mount point.
_IRREPLACEABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EINVAL, errno.ENOTSUP, errno.EBUSY, errno.EXDEV)


def write_atomically(path: str, data: Bytes) -> None:
    """Writes a file as editing it would, so a symbolic link is followed. A stream is written through."""
    try:
        _write(path, data)
    except BrokenPipeError:
        # A reader that has had enough is no failure to report.
        raise
    except OSError as error:
        raise Unreadable(error.strerror or str(error), path=path) from None


def _write(path: str, data: Bytes) -> None:
    # Resolving the path would drop the slash, and write a file of the folder's name.
    if path.endswith(("/", os.sep)):
        raise Unreadable("this names a folder; give the name of a file", path=path)
    descriptor = descriptors.named_by(path)
    if descriptor is None:
        replace_file(_followed(path), data)
    elif descriptor.is_ours:
        # Opening it anew would lose the position that the shell and other writers share.
        with FileIO(descriptor.number, "w", closefd=False) as stream:
            _write_all(stream, data)
    else:
        _append(Path(path), data)


def _followed(path: str) -> Path:
    """Where the path's links lead, which need not exist yet. Raises if they go round in a loop."""
    try:
        return Path(os.path.realpath(path, strict=True))
    except FileNotFoundError:
        return Path(os.path.realpath(path))


def is_writable(path: str) -> bool:
    """Whether `write_atomically` can be expected to succeed."""
    descriptor = descriptors.named_by(path)
    if descriptor and descriptor.is_ours:
        return descriptors.is_open_for_writing(descriptor.number)
    if os.access(path, os.F_OK):
        return os.access(path, os.W_OK)
    if path.endswith(("/", os.sep)):
        return False
    folder = Path(os.path.realpath(path)).parent
    return os.access(folder, os.W_OK) and folder.is_dir()


def replace_file(target: Path, data: Bytes, durable: bool = True) -> None:
    """Gives the target new contents, in one step unless that would cost it its owner or its hard links.

    A symbolic link there is replaced, not followed. `durable` waits for the disk, for data with no other copy.
    """
    old = _status(target)
    if old is None or stat.S_ISLNK(old.st_mode):
        _swap(target, data, None, durable)
    elif not stat.S_ISREG(old.st_mode):
        _append(target, data)
    elif old.st_nlink > 1:
        _overwrite(target, data, durable)
    elif sys.platform == "win32" and not old.st_mode & stat.S_IWUSR:
        # Windows would neither replace it nor remove the new file, which is read-only too.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    else:
        try:
            _swap(target, data, old, durable)
        except OSError as error:
            if error.errno not in _IRREPLACEABLE:
                raise
            _overwrite(target, data, durable)


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except FileNotFoundError:
        return None


def _append(path: Path, data: Bytes) -> None:
    with FileIO(path, "a") as stream:
        _write_all(stream, data)


def _swap(target: Path, data: Bytes, old: os.stat_result | None, durable: bool) -> None:
    """Writes a new file beside the target, and renames it."""
    temporary = target.with_name(f".kabi-{secrets.token_hex(8)}")
    # The old file may be private, so nobody else reads the new one until it has the old one's mode.
    mode = _OWNER_ONLY if old else _AS_THE_UMASK_ALLOWS
    file = FileIO(temporary, "x", opener=lambda name, flags: os.open(name, flags, mode))
    try:
        with file:
            _write_all(file, data)
            if old:
                _inherit(temporary, target, old)
            if durable:
                os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def _inherit(heir: Path, target: Path, old: os.stat_result) -> None:
    """Copies the owner, the mode and the extended attributes, which hold access lists."""
    new = heir.stat()
    # A change of owner clears the set-user-ID bit, so it comes first.
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        os.chown(heir, old.st_uid, old.st_gid)
    shutil.copystat(target, heir)
    # That copied the times too, and make must see a change.
    os.utime(heir)


def _overwrite(target: Path, data: Bytes, durable: bool) -> None:
    """Writes into the file itself. After a failure or an interruption, the old contents are put back."""
    with FileIO(target, "r+") as file:
        old_size = os.fstat(file.fileno()).st_size
        with target.open("rb") as reader:
            covered = reader.read(len(data))
        try:
            _write_all(file, data)
            if durable:
                os.fsync(file.fileno())
        except BaseException:
            written = file.tell()
            file.truncate(old_size)
            file.seek(0)
            _write_all(file, covered[:written])
            raise
        file.truncate(len(data))


def _write_all(file: FileIO, data: Bytes) -> None:
    rest = memoryview(data)
    while rest:
        written = os.write(file.fileno(), rest)
        rest = rest[written:]
