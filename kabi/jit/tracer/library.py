"""The tracer as a file. Compiling it takes longer than many a traced run, so it is kept in the user's cache."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from kabi.jit.tracer.layout import MEMORY_PATH
from kabi.system.files import replace_file

_PACKAGE = Path(__file__).parents[2]
# All that goes into the library.
_SOURCES = (
    "jit/tracer/native/*.py",
    "jit/tracer/hooks.py",
    "jit/tracer/layout.py",
    "jit/words/*.py",
    "jit/shared_object.py",
    "jit/elf_writer.py",
    "abi/openmp/bits.py",
    "host/openmp/entry_points.py",
    "model/limits.py",
)
_DIGEST_SIZE = hashlib.sha256().digest_size


def tracer(memory_path: str) -> bytes:
    """The shared library, for the shared memory at a path."""
    return _library().replace(MEMORY_PATH, memory_path.encode().ljust(len(MEMORY_PATH), b"\0"))


def _library() -> bytes:
    sources = b"".join(path.read_bytes() for pattern in _SOURCES for path in sorted(_PACKAGE.glob(pattern)))
    folder = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    path = Path(folder, "kabi", f"tracer-{hashlib.sha256(sources).hexdigest()[:16]}")
    if library := _cached(path):
        return library
    from kabi.jit.tracer.hooks import build

    library = build()
    if path.is_absolute():
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(path, hashlib.sha256(library).digest() + library, durable=False)
    return library


def _cached(path: Path) -> bytes | None:
    """It will run inside the user's program, so it must be whole and the user's own."""
    with suppress(OSError), path.open("rb") as file:
        digest, library = file.read(_DIGEST_SIZE), file.read()
        if os.fstat(file.fileno()).st_uid == os.geteuid() and hashlib.sha256(library).digest() == digest:
            return library
    return None
