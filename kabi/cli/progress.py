"""A progress bar on a terminal, for work that lasts."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from kabi.scan.progress import listener

_QUIET_SECONDS, _REFRESH_SECONDS = 0.5, 0.1


@contextmanager
def progress_bar() -> Iterator[None]:
    """Drawn by the caller's own thread, since a second one would rule out forking workers."""
    bar: Any = None
    due = time.monotonic() + _QUIET_SECONDS

    def report(done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        due = time.monotonic() + _REFRESH_SECONDS
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
            stack.enter_context(bar).add_task("reading")
        bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)

    with ExitStack() as stack:
        stack.callback(listener.reset, listener.set(report if sys.stderr.isatty() else None))
        yield
