"""What went wrong, and where."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

NO_MEMORY = "there is not enough memory"


@dataclass(slots=True, frozen=True)
class Problem:
    """A part of the input that could not be read or converted."""

    path: str | None
    where: str | None
    message: str

    def __str__(self) -> str:
        return ": ".join(part for part in (self.path, self.where, self.message) if part)


class KabiError(Exception):
    """An input that kabi cannot use. `problem` has the file, the place and the cause."""

    def __init__(self, message: str, where: str | None = None, path: str | None = None) -> None:
        super().__init__(message, where, path)
        self.problem = Problem(path, where, message)

    def __str__(self) -> str:
        return str(self.problem)

    def at(self, where: str | None = None, path: str | None = None) -> Problem:
        """The problem as seen from the container that holds its place."""
        inner = self.problem
        return Problem(inner.path or path, nested(where, inner.where), inner.message)


def nested(*places: str | None) -> str | None:
    """One place from several, outermost first."""
    return ", ".join(filter(None, places)) or None


@contextmanager
def located(where: str | None = None, path: str | None = None) -> Iterator[None]:
    """Adds an outer place to any error raised inside, and turns the system's errors into ours."""
    try:
        yield
    except KabiError as error:
        problem = error.at(where, path)
        raise KabiError(problem.message, problem.where, problem.path) from None
    except OSError as error:
        raise KabiError(error.strerror or str(error), where, path) from None
    except MemoryError:
        raise KabiError(NO_MEMORY, where, path) from None


@contextmanager
def collected(problems: list[Problem], where: str | None = None, path: str | None = None) -> Iterator[None]:
    """Records an error raised inside, so that the rest of the input is still read."""
    try:
        with located(where, path):
            yield
    except KabiError as error:
        problems.append(error.problem)
