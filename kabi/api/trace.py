"""`trace`: what does this program really pass?"""

import mmap
import os
from collections.abc import Sequence

from kabi.api.inspect import StrPath
from kabi.jit import trace_buffer
from kabi.model.errors import KabiError
from kabi.model.limits import DEFAULT_TRACED
from kabi.model.results import Trace
from kabi.system.platforms import memory_file, require_linux_x86_64
from kabi.system.process import run_transparently

# The tracer counts in a signed 64-bit word.
_LARGEST_COUNT = (1 << 63) - 1


def trace(command: Sequence[StrPath], *, max_launches: int = DEFAULT_TRACED) -> Trace:
    """Runs a program, and records each OpenMP launch that it or its children make until it ends.

    The first `max_launches` are kept, and later ones only counted.
    """
    require_linux_x86_64("trace")
    if isinstance(command, str | os.PathLike):
        command = [command]
    words = [os.fspath(word) for word in command]
    if not words or not 0 <= max_launches <= _LARGEST_COUNT:
        raise KabiError("trace needs a program to run, and a number of launches to keep that is 0 or more")
    from kabi.jit.tracer import tracer

    with memory_file(b"kabi-trace") as shared, memory_file(b"kabi-tracer") as library:
        size = trace_buffer.capacity()
        shared.truncate(size)
        library.write(tracer(_path_of(shared.fileno()), size, max_launches))
        library.flush()
        preload = ":".join(filter(None, (os.environ.get("LD_PRELOAD"), _path_of(library.fileno()))))
        status = run_transparently(words, os.environ | {"LD_PRELOAD": preload})
        launches, counts = trace_buffer.read(memoryview(mmap.mmap(shared.fileno(), size)))
    return Trace(launches, counts, status)


def _path_of(descriptor: int) -> str:
    """A path through kabi's own process, which also serves children that close their descriptors."""
    return f"/proc/{os.getpid()}/fd/{descriptor}"
