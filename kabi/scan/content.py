"""The bytes of a node, loaded on demand."""

from collections.abc import Callable
from typing import Protocol

from kabi.scan.source import release

# Enough for the comment on top of a PTX or IR file.
HEAD_SIZE = 1 << 15


class Content(Protocol):
    def head(self) -> memoryview:
        """The first bytes, by which a file is recognised without being unpacked."""

    def whole(self) -> memoryview: ...

    def release(self) -> None:
        """Hands back the memory that can be had again from a file."""

    def close(self) -> None:
        """Lets go of what was loaded. The walk has left the node."""


class InMemory:
    """Bytes that are at hand, or mapped."""

    __slots__ = ("_data",)

    def __init__(self, data: memoryview) -> None:
        self._data = data

    def head(self) -> memoryview:
        return self._data[:HEAD_SIZE]

    def whole(self) -> memoryview:
        return self._data

    def release(self) -> None:
        release(self._data)

    def close(self) -> None:
        pass


class Deferred:
    """Bytes that a function makes when they are first needed."""

    __slots__ = ("_data", "_load", "_peek")

    def __init__(self, load: Callable[[], memoryview], peek: Callable[[], memoryview] | None = None) -> None:
        self._load = load
        self._peek = peek
        self._data: memoryview | None = None

    def head(self) -> memoryview:
        return self._peek() if self._peek else self.whole()[:HEAD_SIZE]

    def whole(self) -> memoryview:
        if self._data is None:
            self._data = self._load()
        return self._data

    def release(self) -> None:
        if self._data is not None:
            release(self._data)

    def close(self) -> None:
        self._data = None
