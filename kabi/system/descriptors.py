"""Paths that stand for an open file descriptor, such as /dev/stdout and /dev/fd/3."""

# Unlike pathlib's tests, those of os.path never raise.
# ruff: noqa: PTH114, PTH115, PTH118, PTH119, PTH120

import os
import re
from typing import NamedTuple

_STANDARD_OUTPUT = 1
# As many as Linux follows.
_MOST_LINKS = 40
# On Linux /dev/fd is a link into /proc, and elsewhere a folder of its own.
_DESCRIPTOR = re.compile(r"(?:/dev|(?P<process>/proc/\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})")


class Descriptor(NamedTuple):
    number: int
    # False for one of another process.
    is_ours: bool


def named_by(path: str) -> Descriptor | None:
    """The descriptor that a path leads to, if any.

    Links are followed one by one, since the last would lead past the descriptor to the file that it has open.
    """
    for _ in range(_MOST_LINKS):
        folder = os.path.realpath(os.path.dirname(path))
        path = os.path.join(folder, os.path.basename(path))
        if match := _DESCRIPTOR.fullmatch(path):
            is_ours = match["process"] in (None, os.path.realpath("/proc/self"))
            return Descriptor(int(match["number"]), is_ours)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def is_standard_output(path: str) -> bool:
    return named_by(path) == Descriptor(_STANDARD_OUTPUT, is_ours=True)


def is_open_for_writing(number: int) -> bool:
    try:
        os.write(number, b"")
    except OSError:
        return False
    return True
