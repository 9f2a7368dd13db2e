"""A kind of content, and the table in which the walk looks one up."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from kabi.model.errors import KabiError, error_of
from kabi.scan.content import HEAD_SIZE
from kabi.scan.events import Begun
from kabi.scan.node import Item, Node, Outcome, Read, Setting
from kabi.scan.question import Question

# COFF cuts a section's name to this many bytes.
_SHORT_NAME = 8
Recogniser = Callable[[memoryview], object]


class Reading(Enum):
    """What opening a node costs, and so how the walk treats what it gives."""

    # It reads only headers, so it is opened at once, and its items are shared out along with its parent's.
    HEADERS = auto()
    # Its items can be visited in any order, and by any worker.
    ANY_ORDER = auto()
    # It can be read only once, front to back. Each item is done with before the next is asked for.
    IN_ORDER = auto()


class Container(NamedTuple):
    """How a container of images is found among other bytes."""

    magic: bytes
    # The length of the one that starts the data. It raises if the headers are damaged.
    measure: Callable[[memoryview], int]
    # The sections that hold it, and whether their code still needs a device link.
    sections: dict[str, bool | None]
    # About how many bytes of work one of its bytes stands for.
    expansion: int = 1
    # Whether its like in one sequence are one unit between them.
    shares_unit: bool = False


class Context(NamedTuple):
    """What a kind may know of the walk."""

    question: Question
    table: "Table"


class Kind(NamedTuple):
    """One row of the table."""

    settings: tuple[Setting, ...]
    # None takes whatever no earlier row has.
    recognises: Recogniser | None
    open: Callable[[Node, Context], Iterable[Item]]
    reading: Reading = Reading.ANY_ORDER
    # Whether it can hold its own like, and so is held to the limit on depth.
    nests: bool = False
    # What a collection of files is called when it is shown.
    collection: str | None = None
    container: Container | None = None


def package_kind(
    settings: tuple[Setting, ...],
    recognises: Recogniser,
    open: Callable[[Node, Context], Iterable[Item]],
    title: str | None,
    reading: Reading = Reading.ANY_ORDER,
) -> Kind:
    return Kind(settings, recognises, open, reading, nests=True, collection=title)


def file_kind(
    settings: tuple[Setting, ...], recognises: Recogniser | None, read: Callable[[Node, Context], Outcome]
) -> Kind:
    """The row of a single file. Its type leaves `read` no way to pass one over: it gives an outcome, or raises."""

    def open(node: Node, context: Context) -> Iterator[Item]:
        outcome = read(node, context)
        if isinstance(outcome, Read):
            yield Begun(node.place, outcome.binary)
            yield from outcome.parts
            if outcome.meanwhile:
                yield outcome.meanwhile
        else:
            yield outcome

    return Kind(settings, recognises, open)


def container_kind(container: Container, open: Callable[[Node, Context], Iterable[Item]], reading: Reading) -> Kind:
    def recognises(data: memoryview) -> bool:
        return data[: len(container.magic)] == container.magic

    return Kind((Setting.CONTAINER,), recognises, open, reading, nests=True, container=container)


@contextmanager
def without_offset() -> Iterator[None]:
    """Drops the offset from an error about a container's headers, which is shown at the container's own."""
    try:
        yield
    except KabiError as error:
        raise error_of(replace(error.problem, where=None)) from None


class Table:
    """The kinds of content. The first row that fits a node has it."""

    def __init__(self, rows: Sequence[Kind]) -> None:
        self.rows = rows
        self._rows_for = {setting: [row for row in rows if setting in row.settings] for setting in Setting}
        self._containers = {row.container.magic: row.container for row in rows if row.container}
        self.magics = tuple(self._containers)
        self._any_magic = re.compile(b"|".join(map(re.escape, self.magics)))
        # The sections that hold containers, and whether their code still needs a device link.
        self.sections: dict[str, bool | None] = {}
        for container in self._containers.values():
            for name, relocatable in container.sections.items():
                self.sections[name] = relocatable
                self.sections[name[:_SHORT_NAME]] = relocatable

    def kind_of(self, node: Node) -> Kind:
        head = node.content.head()
        # A member is recognised alike whether it lies on disk or has to be unpacked.
        return self.recognised(head[:HEAD_SIZE] if node.setting is Setting.MEMBER else head, node.setting)

    def recognised(self, data: memoryview, setting: Setting) -> Kind:
        for row in self._rows_for[setting]:
            if row.recognises is None or row.recognises(data):
                return row
        raise AssertionError("each setting ends in a row that takes whatever is left")

    def container_at(self, data: memoryview) -> Container | None:
        """The container that the data starts with."""
        magic = self._any_magic.match(data)
        return self._containers[bytes(magic[0])] if magic else None

    def next_container(self, data: memoryview, start: int) -> int:
        """The offset of the next container's magic, or the end."""
        magic = self._any_magic.search(data, start)
        return magic.start() if magic else len(data)
