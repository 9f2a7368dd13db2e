"""Where some bytes lie: a chain of typed steps down from an input. It becomes text only when it is shown."""

from itertools import takewhile
from typing import NamedTuple

from kabi.formats.cursor import at
from kabi.model.errors import KabiError, Problem
from kabi.model.registered import Position


class Member(NamedTuple):
    """A file in a package."""

    name: str
    # The members of a static library are one library to a linker.
    is_in_library: bool = False


class Section(NamedTuple):
    """A named part of a binary."""

    name: str


class Offset(NamedTuple):
    """A distance from the start of the step before."""

    bytes: int


class Inside(NamedTuple):
    """The contents of a container or of compressed data, in which offsets start again."""

    what: str


Step = Section | Offset | Inside


class Place(NamedTuple):
    """A file on disk, the members that lead to a binary in it, and the steps within that binary."""

    file: str
    members: tuple[Member, ...] = ()
    steps: tuple[Step, ...] = ()
    # How many wrappings, such as compression, were taken off the file. They are no part of its name.
    wrappings: int = 0

    def unwrapped(self) -> "Place":
        return Place(self.file, self.members, wrappings=self.wrappings + 1)

    def member(self, name: str, *, is_in_library: bool = False) -> "Place":
        return Place(self.file, (*self.members, Member(name, is_in_library)))

    def section(self, name: str) -> "Place":
        return self._with(self.steps, Section(name))

    def in_section(self, name: str, offset: int) -> "Place":
        return Place(self.file, self.members, (*self.steps, Section(name), Offset(offset)))

    def after(self, offset: int) -> "Place":
        if self.steps and isinstance(last := self.steps[-1], Offset):
            return self._with(self.steps[:-1], Offset(last.bytes + offset))
        return self._with(self.steps, Offset(offset))

    def inside(self, what: str) -> "Place":
        return self._with(self.steps, Inside(what))

    def _with(self, steps: tuple[Step, ...], last: Step) -> "Place":
        return Place(self.file, self.members, (*steps, last))

    @property
    def depth(self) -> int:
        """How many packages lie around a file, or how many containers around a part of one."""
        if self.steps:
            return sum(isinstance(step, Inside) for step in self.steps)
        return max(len(self.members), self.wrappings)

    @property
    def path(self) -> str:
        return "!".join([self.file, *(member.name for member in self.members)])

    @property
    def library(self) -> str | None:
        """The path of the outermost static library that this lies in."""
        for index, member in enumerate(self.members):
            if member.is_in_library:
                return Place(self.file, self.members[:index]).path
        return None

    @property
    def package(self) -> str | None:
        """The path of the innermost archive around this file. A static library is a file, and no package."""
        outside_libraries = list(takewhile(lambda member: not member.is_in_library, self.members))
        if not outside_libraries:
            return None
        return Place(self.file, tuple(outside_libraries[:-1])).path

    @property
    def where(self) -> str | None:
        """The steps within the binary, as text."""
        return ", ".join(map(_shown, self.steps)) or None

    @property
    def position(self) -> Position | None:
        """The section that this lies in, and how far into it."""
        match self.steps:
            case (Section(name), Offset(offset), *_):
                return Position(name, offset)
        return None

    def problem(self, error: KabiError) -> Problem:
        """An error that was raised about the bytes here."""
        return error.at(self.where, self.path)


def _shown(step: Step) -> str:
    if isinstance(step, Offset):
        return at(step.bytes)
    return step.name if isinstance(step, Section) else step.what
