"""A progress bar on a terminal, for work that lasts."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from kabi.api.progress import reporting_to

_QUIET_SECONDS = 0.5
_REFRESH_SECONDS = 0.1


@contextmanager
def progress_bar() -> Iterator[None]:
    """Shows how far the scans inside have come.

    The caller's own thread draws it, since a second one would rule out forking workers.
    """
    bar: Any = None
    due = time.monotonic() + _QUIET_SECONDS

    def report(share: float) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        due = time.monotonic() + _REFRESH_SECONDS
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)
            stack.enter_context(bar).add_task("reading")
        bar.update(bar.task_ids[0], completed=share, total=1, refresh=True)

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.enter_context(reporting_to(report))
        yield
