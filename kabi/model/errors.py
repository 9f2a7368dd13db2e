"""What went wrong, and where."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from kabi.model.codec import OPTIONAL, PRIVATE
from kabi.model.missing import missing_library

NO_MEMORY = "there is not enough memory"
ProblemKind = Literal["damaged", "unsupported", "elsewhere", "placeholder", "unreadable", "limit", "nothing"]


@dataclass(slots=True, frozen=True)
class Problem:
    """A part of the input that could not be read, converted or judged."""

    path: str | None
    where: str | None
    message: str
    # None where the fault is not the input's, as with bad usage.
    kind: ProblemKind | None = None
    # True once `--ignore` has accepted it. It is still listed, but no longer sets the exit status.
    ignored: bool | None = field(default=None, metadata=OPTIONAL)
    # The reason that the configuration gives for that.
    reason: str | None = field(default=None, metadata=OPTIONAL, repr=False)
    # The GPU, if it is about one alone.
    arch: str | None = field(default=None, metadata=PRIVATE, repr=False, compare=False)

    def __str__(self) -> str:
        return ": ".join(part for part in (self.path, self.where, self.message) if part)

    def at(self, where: str | None = None, path: str | None = None) -> "Problem":
        """The problem as seen from the container that holds its place."""
        return replace(self, path=self.path or path, where=nested(where, self.where))


class KabiError(Exception):
    """An input that kabi cannot use. `problem` has the file, the place, the cause and its kind."""

    _kind: ClassVar[ProblemKind | None] = None

    def __init__(self, message: str, where: str | None = None, path: str | None = None) -> None:
        super().__init__(message, where, path)
        self.problem = Problem(path, where, message, self._kind)

    def __str__(self) -> str:
        return str(self.problem)

    def at(self, where: str | None = None, path: str | None = None) -> Problem:
        """The problem as seen from the container that holds its place."""
        return self.problem.at(where, path)


class Damaged(KabiError):
    """Bytes that contradict their format."""

    _kind = "damaged"


class Unsupported(KabiError):
    """Input that is sound, as far as kabi can tell, but that it cannot read."""

    _kind = "unsupported"


class Elsewhere(KabiError):
    """The code is in another file."""

    _kind = "elsewhere"


class Placeholder(KabiError):
    """A file with no content, where a binary should be."""

    _kind = "placeholder"


class Unreadable(KabiError):
    """The system refused."""

    _kind = "unreadable"


class PastLimit(KabiError):
    """Input past one of kabi's limits."""

    _kind = "limit"


_ERRORS: dict[ProblemKind | None, type[KabiError]] = {
    error._kind: error for error in (Damaged, Unsupported, Elsewhere, Placeholder, Unreadable, PastLimit)
}


def error_of(problem: Problem) -> KabiError:
    """The error that stands for a problem."""
    error = _ERRORS.get(problem.kind, KabiError)(problem.message, problem.where, problem.path)
    error.problem = problem
    return error


def nested(*places: str | None) -> str | None:
    """One place from several, outermost first."""
    return ", ".join(filter(None, places)) or None


# These two are classes, as contextlib's own are, since each image is read inside several and a generator costs more.
class located:
    """Adds an outer place to any error raised inside, and turns the system's errors into ours."""

    __slots__ = ("_path", "_where")

    def __init__(self, where: str | None = None, path: str | None = None) -> None:
        self._where = where
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if error is not None and (problem := _problem_of(error, self._where, self._path)):
            raise error_of(problem) from None


class collected:
    """Records an error raised inside, so that the rest of the input is still read."""

    __slots__ = ("_path", "_problems", "_where")

    def __init__(self, problems: list[Problem], where: str | None = None, path: str | None = None) -> None:
        self._problems = problems
        self._where = where
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool | None:
        if error is not None and (problem := _problem_of(error, self._where, self._path)):
            self._problems.append(problem)
            return True
        return None


def _problem_of(error: BaseException, where: str | None, path: str | None) -> Problem | None:
    """None for an error that says nothing about the input."""
    if isinstance(error, KabiError):
        return error.at(where, path)
    if isinstance(error, OSError):
        return Unreadable(error.strerror or str(error), where, path).problem
    if isinstance(error, MemoryError):
        return Unreadable(NO_MEMORY, where, path).problem
    if isinstance(error, ImportError) and (message := missing_library(error)):
        return Unsupported(message, where, path).problem
    return None
