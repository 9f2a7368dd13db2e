"""The bytes of a node, loaded on demand."""

from collections.abc import Callable
from typing import Protocol

from kabi.formats.streams import Readable, Stream, View, check_member_size, release

# Enough for the comment on top of a PTX or IR file, and for the magic of a disc image.
HEAD_SIZE = 36 << 10


class Content(Protocol):
    def head(self) -> memoryview:
        """At least the first HEAD_SIZE bytes, by which a file is recognised without being unpacked."""

    def whole(self) -> memoryview: ...

    def stream(self) -> Stream:
        """The bytes from the start, without holding them. It can be asked for once, and in place of `whole`."""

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
        return self._data

    def whole(self) -> memoryview:
        return self._data

    def stream(self) -> Stream:
        return Stream(View(self._data))

    def release(self) -> None:
        release(self._data)

    def close(self) -> None:
        pass


class Deferred:
    """Bytes that a function maps or makes when they are first needed."""

    __slots__ = ("_data", "_load")

    def __init__(self, load: Callable[[], memoryview]) -> None:
        self._load = load
        self._data: memoryview | None = None

    def head(self) -> memoryview:
        return self.whole()

    def whole(self) -> memoryview:
        if self._data is None:
            self._data = self._load()
        return self._data

    def stream(self) -> Stream:
        return Stream(View(self.whole()))

    def release(self) -> None:
        if self._data is not None:
            release(self._data)

    def close(self) -> None:
        self._data = None


class Streamed:
    """Bytes that have to be unpacked, from the front. `size` is what their package states, if it does."""

    __slots__ = ("_data", "_head", "_open", "_rest", "_size")

    def __init__(self, open: Callable[[], Readable], size: int = 0) -> None:
        self._open = open
        self._size = size
        self._rest: Stream | None = None
        self._head = b""
        self._data: memoryview | None = None

    def head(self) -> memoryview:
        if self._rest is None:
            self._rest = Stream(self._open())
            self._head = self._rest.read(HEAD_SIZE)
        return memoryview(self._head)

    def whole(self) -> memoryview:
        if self._data is None:
            check_member_size(self._size)
            data = bytearray()
            for block in self.stream().blocks():
                data += block
                check_member_size(len(data))
            self._data = memoryview(data)
        return self._data

    def stream(self) -> Stream:
        self.head()
        assert self._rest
        return Stream(self._rest, self._head)

    def release(self) -> None:
        pass

    def close(self) -> None:
        self._rest = None
        self._head = b""
        self._data = None
