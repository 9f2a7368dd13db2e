"""The bytes behind a path."""

import mmap
import os
import stat
import sys
from collections.abc import Callable
from typing import BinaryIO

from kabi.model.errors import PastLimit
from kabi.model.limits import MAX_ARGS_FILE

STANDARD_INPUT = "-"
_BLOCK = 1 << 20
Recogniser = Callable[[memoryview], bool]


def open_bytes(path: str, is_binary: Recogniser = lambda _: True) -> memoryview:
    """A regular file is mapped, so that only the pages that are read cost anything.

    What does not start as a binary could only be an args file, and is held to that limit.
    """
    if path == STANDARD_INPUT:
        return _drained(sys.stdin.buffer, is_binary)
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or not status.st_size:
            return _drained(file, is_binary)
        if status.st_size > MAX_ARGS_FILE:
            _require(is_binary, file.read(_BLOCK))
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _drained(stream: BinaryIO, is_binary: Recogniser) -> memoryview:
    data = bytearray()
    while block := stream.read(_BLOCK):
        if len(data) <= MAX_ARGS_FILE < len(data) + len(block):
            _require(is_binary, data[:_BLOCK])
        data += block
    return memoryview(data)


def _require(is_binary: Recogniser, head: bytes | bytearray) -> None:
    if not is_binary(memoryview(head)):
        raise PastLimit(
            f"this is no binary that kabi knows, and the limit for an args file is {MAX_ARGS_FILE >> 20} MiB"
        )
