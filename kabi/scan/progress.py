"""Who is told how far a scan has come."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

# Takes the share of the work that is done, from 0 to 1.
Listener = Callable[[float], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Progress(NamedTuple):
    """The stretch of the whole work that one node stands for."""

    tell: Listener | None = None
    start: float = 0.0
    width: float = 1.0

    def part(self, done: int, size: int, total: int) -> "Progress":
        scale = self.width / max(total, 1)
        return Progress(self.tell, self.start + scale * done, scale * size)

    def silent(self) -> "Progress":
        """For work that a worker may do, which must not draw on the terminal."""
        return _SILENT

    def report(self, done: int, total: int) -> None:
        if self.tell:
            self.tell(self.part(done, 0, total).start)


_SILENT = Progress()
