"""The tracer's shared memory as one short string of bytes, which a test can damage and have kabi read."""

import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import kabi
from kabi.jit.tracer import layout
from kabi.jit.tracer.reading import read
from tests.programs import python_with_program

KEPT = 4
NOTES_SIZE = layout.FLIGHT_SIZE + 1024
EVENTS_SIZE = KEPT * layout.EVENT_SIZE
_PARTS_SIZE = 1536


def _pieces(memory):
    yield slice(0, NOTES_SIZE)
    for area in memory.areas:
        yield slice(area.events, area.events + EVENTS_SIZE)
        yield slice(area.parts, area.parts + _PARTS_SIZE)


@cache
def memory_after(script):
    """What a real tracer writes for a script of `python_with_program`."""

    def copy_and_read(memory, status):
        copies.extend(bytes(memory.view[piece]) for piece in _pieces(memory))
        return read(memory, status)

    copies = []
    with tempfile.TemporaryDirectory() as folder, patch("kabi.api.trace.read", copy_and_read):
        kabi.trace(python_with_program(Path(folder), script), max_launches=KEPT)
    return b"".join(copies)


@contextmanager
def program_that_writes(data):
    """Stands in for a program and its tracer."""

    def write_and_read(memory, status):
        rest = data
        for piece in _pieces(memory):
            written, rest = rest[: piece.stop - piece.start], rest[piece.stop - piece.start :]
            memory.view[piece.start : piece.start + len(written)] = written
        return read(memory, status)

    with patch("kabi.api.trace.read", write_and_read), patch("kabi.api.trace.run_transparently", return_value=0):
        yield
