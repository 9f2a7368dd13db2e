"""Runs the user's program as if kabi were not there."""

import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from kabi.model.errors import located


def run_transparently(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Returns its status, negative for a signal. kabi outlives a Ctrl-C, which the terminal sends to both."""
    with located(path=command[0]):
        program = subprocess.Popen(command, env=environment, close_fds=False)

    def handle(number: int, _: object) -> None:
        if number not in (signal.SIGINT, signal.SIGQUIT):
            program.send_signal(number)

    numbers = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP)
    with ExitStack() as restoring:
        for number in numbers if threading.current_thread() is threading.main_thread() else ():
            restoring.callback(signal.signal, number, signal.signal(number, handle))
        return program.wait()
