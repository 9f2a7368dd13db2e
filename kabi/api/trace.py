"""`trace`: what does this program really pass and move?"""

import mmap
import os
from collections.abc import Sequence
from typing import Literal

from kabi.api.trace_verdicts import with_verdicts
from kabi.jit.tracer.library import tracer
from kabi.jit.tracer.memory import Memory, capacity
from kabi.jit.tracer.reading import read
from kabi.model.errors import KabiError
from kabi.model.limits import DEFAULT_TRACED
from kabi.model.results import Trace
from kabi.system.platforms import memory_file, require_linux_x86_64
from kabi.system.process import run_transparently

# The tracer counts in a signed 64-bit word.
_LARGEST_COUNT = (1 << 63) - 1


def trace(
    command: Sequence[str | os.PathLike[str]],
    *,
    max_launches: int = DEFAULT_TRACED,
    keep: Literal["first", "last"] = "first",
    hash_all: bool = False,
) -> Trace:
    """Runs a program, and records each OpenMP launch and data call that it or its children make until it ends.

    `max_launches` launches and as many data calls are kept, the first or the last, and the others only counted.
    `hash_all` also hashes the large host ranges that are otherwise left out to save time.
    """
    require_linux_x86_64("trace")
    if isinstance(command, str | os.PathLike):
        command = [command]
    words = [os.fspath(word) for word in command]
    if not words or not 0 <= max_launches <= _LARGEST_COUNT:
        raise KabiError("trace needs a program to run, and a number of launches to keep that is 0 or more")
    if keep not in ("first", "last"):
        raise KabiError(f"trace keeps the 'first' or the 'last' calls, not {keep!r}")
    with memory_file(b"kabi-trace") as shared, memory_file(b"kabi-tracer") as library:
        shared.truncate(capacity())
        view = memoryview(mmap.mmap(shared.fileno(), 0))
        memory = Memory(view, max_launches, keeps_last=keep == "last", hashes_all=hash_all)
        library.write(tracer(_path_of(shared.fileno())))
        library.flush()
        preload = ":".join(filter(None, (os.environ.get("LD_PRELOAD"), _path_of(library.fileno()))))
        status = run_transparently(words, os.environ | {"LD_PRELOAD": preload})
        recorded = read(memory, status)
    return with_verdicts(recorded, words[0])


def _path_of(descriptor: int) -> str:
    """A path through kabi's own process, which also serves children that close their descriptors."""
    return f"/proc/{os.getpid()}/fd/{descriptor}"
