"""What a tar, a cpio archive or a zip lists."""

from enum import Enum, auto
from typing import NamedTuple

from kabi.formats.streams import Readable


class EntryType(Enum):
    FILE = auto()
    FOLDER = auto()
    # Its target is relative to its own folder.
    SYMBOLIC_LINK = auto()
    # Its target is an earlier entry, named from the root.
    HARD_LINK = auto()
    # A device or a pipe.
    SPECIAL = auto()


class Entry(NamedTuple):
    name: str
    type: EntryType
    size: int = 0
    target: str = ""
    # A file's bytes, or where to read them before the next entry is asked for.
    data: memoryview | Readable | None = None
