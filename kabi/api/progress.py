"""How far the work has come."""

from collections.abc import Iterator
from contextlib import contextmanager

from kabi.scan.progress import Listener, listener


@contextmanager
def reporting_to(tell: Listener) -> Iterator[None]:
    """Has every scan inside report the share of its work that is done."""
    token = listener.set(tell)
    try:
        yield
    finally:
        listener.reset(token)
