"""Who is told how far a scan has come."""

from collections.abc import Callable
from contextvars import ContextVar

# Takes the bytes done, and the bytes in all, of the file or collection that is being read.
Listener = Callable[[int, int], None]
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
