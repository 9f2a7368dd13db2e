"""Runs the user's program as if kabi were not there."""

import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from kabi.model.errors import located

# The terminal sends these to the program too, so kabi only has to outlive them.
# By name, so that this can be imported on Windows, which lacks some.
_FROM_THE_TERMINAL = ("SIGINT", "SIGQUIT")
_PASSED_ON = ("SIGTERM", "SIGHUP")


def run_transparently(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Runs the program to its end, and returns its status: negative for a signal."""
    with located(path=command[0]):
        program = subprocess.Popen(command, env=environment, close_fds=False)

    def handle(number: int, _frame: object) -> None:
        if signal.Signals(number).name in _PASSED_ON:
            program.send_signal(number)

    with ExitStack() as restoring:
        # Only the main thread may set a handler.
        if threading.current_thread() is threading.main_thread():
            for name in _FROM_THE_TERMINAL + _PASSED_ON:
                number = signal.Signals[name]
                previous = signal.signal(number, handle)
                restoring.callback(signal.signal, number, previous)
        return program.wait()
