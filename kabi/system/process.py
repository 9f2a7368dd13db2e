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
    handlers = dict.fromkeys((signal.SIGINT, signal.SIGQUIT), lambda *_: None)
    handlers |= dict.fromkeys((signal.SIGTERM, signal.SIGHUP), lambda number, _: program.send_signal(number))
    with ExitStack() as restoring:
        for number, handler in handlers.items() if threading.current_thread() is threading.main_thread() else ():
            restoring.callback(signal.signal, number, signal.signal(number, handler))
        return program.wait()
