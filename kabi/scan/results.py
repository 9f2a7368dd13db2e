"""A scan as its callers see it: one binary after another, each with what was made of its images."""

# pathlib would respell what the user typed.
# ruff: noqa: PTH112

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Generic, NamedTuple

from kabi.model.binary import Binary
from kabi.model.errors import Problem, error_of, located
from kabi.model.paths import with_slashes
from kabi.scan.content import Deferred, InMemory
from kabi.scan.events import Begun, Digest, Digested, Event, Occupied, Sized, Unread
from kabi.scan.kinds import Context
from kabi.scan.node import Node, Setting
from kabi.scan.packages.folder import folder_at
from kabi.scan.place import Place
from kabi.scan.progress import Progress, listener
from kabi.scan.question import Question, Seen
from kabi.scan.reading import Digester
from kabi.scan.source import STANDARD_INPUT, open_bytes
from kabi.scan.table import TABLE
from kabi.scan.walk import Walk


class Scanned(NamedTuple, Generic[Digest]):
    """A binary without its images. Its problems are complete once `digests` has been used up."""

    binary: Binary
    digests: Iterable[Digest]


def is_binary_input(data: memoryview) -> bool:
    """Whether the bytes are a binary or hold binaries. Anything else could only be an args file."""
    return TABLE.recognised(data, Setting.INPUT).recognises is not None


def input_at(path: str) -> Node:
    path = with_slashes(path)
    if path != STANDARD_INPUT and os.path.isdir(path):
        return folder_at(path)
    return Node(Place(path), Setting.INPUT, Deferred(partial(open_bytes, path, is_binary_input)), 0)


def input_of(path: str, data: memoryview) -> Node:
    """Bytes that have already been read from the path."""
    return Node(Place(with_slashes(path)), Setting.INPUT, InMemory(data), len(data))


class Scan(Generic[Digest]):
    """The binaries of some inputs, one at a time, so that a large result need never be held whole.

    If the only input cannot be read at all, that is raised before the first binary. Of several, the first such is
    kept as `error`.
    """

    def __init__(self, inputs: Sequence[Node], question: Question, digest: Digester[Digest]) -> None:
        self._inputs = inputs
        self._question = question
        self._walk = Walk(Context(question, TABLE), digest)
        self._seen = Seen()
        self._next: Binary | None = None
        self.error: Problem | None = None
        # If the question asks for sizes: the bytes of the files so far, with packages unpacked and without.
        self.total = 0
        self.on_disk = 0

    def __iter__(self) -> Iterator[Scanned[Digest]]:
        events = self._events()
        # Nothing but the question's own notes comes before the first binary.
        list(self._digests(Binary(""), events))
        while binary := self._next:
            digests = self._digests(binary, events)
            yield Scanned(binary, digests)
            list(digests)

    def check_matched(self) -> None:
        """Raises if the whole scan met none of the kernels or targets that were asked for."""
        with located(path=self._inputs[0].place.path if len(self._inputs) == 1 else None):
            self._question.check_matched(self._seen)

    def _events(self) -> Iterator[Event]:
        progress = Progress(listener.get())
        for index, node in enumerate(self._inputs):
            folder = node.place.path if node.setting is Setting.FOLDER else None
            for event in self._walk.visit(node, progress.part(index, 1, len(self._inputs))):
                if isinstance(event, Unread) and event.is_whole and event.place == node.place:
                    self._note_unreadable(event.problem)
                if isinstance(event, Begun):
                    event.binary.package = event.place.package or folder
                yield event

    def _note_unreadable(self, problem: Problem) -> None:
        if len(self._inputs) == 1:
            raise error_of(problem)
        self.error = self.error or problem

    def _digests(self, binary: Binary, events: Iterator[Event]) -> Iterator[Digest]:
        """Takes the events that belong to the binary, and leaves the one after it in `_next`."""
        self._next = None
        for event in events:
            if isinstance(event, Digested):
                yield event.digest
            elif isinstance(event, Problem):
                binary.problems.append(event)
            elif isinstance(event, Seen):
                self._seen.update(event)
            elif isinstance(event, Occupied):
                binary.device_bytes += event.size
            elif isinstance(event, Sized):
                self.total += event.unpacked
                self.on_disk += event.on_disk
            elif isinstance(event, Unread):
                self._next = Binary(event.place.path, problems=[event.problem], archive=event.place.library)
                return
            elif isinstance(event, Begun):
                self._question.narrow_launches(event.binary, self._seen)
                self._next = event.binary
                return
