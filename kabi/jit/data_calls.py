"""Makes data calls to a real libomptarget, and reports what it says it did. Meant for a child process."""

import ctypes
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from kabi.abi.openmp.bits import ATTACH, PTR_AND_OBJ
from kabi.jit.libomptarget import with_device
from kabi.jit.memory import words
from kabi.jit.plan import ARENA_SIZE, WORD, DataStep, Outcome, RealDataCalls
from kabi.model.launch import Arg

_DEVICE = 0
_STDERR = 2
_COPY = re.compile(rb"Copying data from (host|device) to .*?Size=(\d+)")
_MAPPER = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 6)
# Mappings outlive their case, so no later one may get the same addresses.
_arenas: list[object] = []


def run(work: RealDataCalls) -> list[Outcome]:
    """The outcome of each call. The bytes are those of the runtime's log, which LIBOMPTARGET_INFO must turn on."""
    runtime = with_device(work.path, work.release)
    arena = words([0] * (ARENA_SIZE // WORD))
    _arenas.append(arena)
    origin = ctypes.addressof(arena)
    outcomes = []
    for step in work.steps:
        with _captured_stderr() as log:
            _call(runtime, origin, step)
            log.seek(0)
            copies = _COPY.findall(log.read())
        to_device = sum(int(size) for source, size in copies if source == b"host")
        from_device = sum(int(size) for source, size in copies if source == b"device")
        is_present = runtime["omp_target_is_present"]
        mapped = [at for at in range(0, ARENA_SIZE, WORD) if is_present(ctypes.c_void_p(origin + at), _DEVICE)]
        outcomes.append(Outcome(to_device, from_device, tuple(mapped)))
    return outcomes


@contextmanager
def _captured_stderr() -> Iterator[IO[bytes]]:
    saved = os.dup(_STDERR)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), _STDERR)
        try:
            yield log
        finally:
            os.dup2(saved, _STDERR)
            os.close(saved)


def _call(runtime: ctypes.CDLL, origin: int, step: DataStep) -> None:
    rows = [_row(origin, arg) for arg in step.args]
    if step.call == "associate":
        ((_, start, size, _),) = rows
        allocate = runtime["omp_target_alloc"]
        allocate.restype = ctypes.c_void_p
        memory = allocate(ctypes.c_size_t(size), _DEVICE)
        runtime["omp_target_associate_ptr"](*map(ctypes.c_void_p, (start, memory, size, 0, _DEVICE)))
        return
    mappers = [_mapper(runtime, origin, arg.added) if arg.added else None for arg in step.args]
    addresses = words([ctypes.cast(mapper, ctypes.c_void_p).value or 0 if mapper else 0 for mapper in mappers])
    arrays = [words(column) for column in zip(*rows, strict=True)]
    function = runtime[f"__tgt_target_data_{step.call}_mapper"]
    function(None, ctypes.c_int64(_DEVICE), len(rows), *arrays, None, addresses)


def _row(origin: int, arg: Arg) -> tuple[int, int, int, int]:
    """An entry's base, start, size and map type. Where the base is a pointer's address, that pointer is set."""
    base = origin + (arg.base or 0)
    start = origin + (arg.ptr or 0)
    map_type = arg.map_type or 0
    if map_type & (PTR_AND_OBJ | ATTACH):
        ctypes.c_uint64.from_address(base).value = start
    return base, start, arg.size or 0, map_type


def _mapper(runtime: ctypes.CDLL, origin: int, added: tuple[Arg, ...]) -> "ctypes._FuncPointer":
    def push(handle: int, *_: object) -> None:
        for arg in added:
            runtime["__tgt_push_mapper_component"](*map(ctypes.c_void_p, (handle, *_row(origin, arg), 0)))

    return _MAPPER(push)
