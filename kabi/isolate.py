"""Runs a function in a child process, so that a crash or a hang costs one result and not the program."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# A fresh interpreter, because a fork copies locks and multiprocessing's spawn imports the caller's script.
_CHILD = "import sys; sys.path[:] = sys.argv[1:]; from kabi.isolate import _serve; _serve()"
_MOST_TIMEOUTS = 2
_SECONDS_TO_END = 2
# Follows the last answer that a child gave.
_ENDED = object()
_STDOUT = 1
_STDERR = 2


@dataclass(frozen=True)
class Crash:
    """Stands for the result of a call that did not return."""

    reason: str
    timed_out: bool = False
    log: str = ""


class Unrunnable(Exception):
    """Foreign code that cannot be run here, which is no verdict on it."""


def run_each(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    seconds: float,
    environment: Mapping[str, str] | None = None,
) -> list[Result | Crash]:
    """One result for each item. A child serves items until it dies; then a new one takes the rest."""
    results: list[Result | Crash] = []
    while len(results) < len(items):
        remaining = items[len(results) :]
        timeouts = [result for result in results if isinstance(result, Crash) and result.timed_out]
        if len(timeouts) >= _MOST_TIMEOUTS:
            results.extend(Crash("not run, after earlier calls did not end") for _ in remaining)
        else:
            results.extend(_run_child(function, remaining, seconds, environment))
    return results


def _run_child(
    function: Callable[[Item], Result], items: Sequence[Item], seconds: float, environment: Mapping[str, str] | None
) -> Iterator[Any]:
    """The answers of one child. If it dies or hangs, a Crash is the last of them."""
    with tempfile.TemporaryFile() as work, tempfile.TemporaryFile() as log:
        pickle.dump((function, list(items)), work)
        work.seek(0)
        command = [sys.executable, "-c", _CHILD, *sys.path]
        with subprocess.Popen(command, stdin=work, stdout=subprocess.PIPE, stderr=log, env=environment) as child:
            answers: queue.SimpleQueue[object] = queue.SimpleQueue()
            reader = threading.Thread(target=_read_answers, args=(child.stdout, answers), daemon=True)
            reader.start()
            try:
                for _ in items:
                    answer = answers.get(timeout=seconds)
                    if answer is _ENDED:
                        yield _death(child.wait(seconds), log)
                        return
                    yield answer
                # It may end by itself, and run its exit handlers, but a runtime's may hang.
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_SECONDS_TO_END)
            except (queue.Empty, subprocess.TimeoutExpired):
                yield Crash(f"no answer within {seconds:g} seconds", timed_out=True)
            finally:
                child.kill()
                reader.join(seconds)


def _read_answers(stream: IO[bytes], answers: "queue.SimpleQueue[object]") -> None:
    """Queues each answer until the stream ends. A thread does this, since a read from a pipe has no timeout."""
    try:
        while True:
            answers.put(pickle.load(stream))
    except (EOFError, pickle.UnpicklingError):
        answers.put(_ENDED)


def _death(status: int, log: IO[bytes]) -> Crash:
    """How a child ended, with the last line that it printed."""
    log.seek(0)
    text = log.read().decode(errors="replace")
    how = f"killed by {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"
    lines = text.strip().splitlines()
    reason = f"{how}: {lines[-1]}" if lines else how
    return Crash(reason, log=text)


def _serve() -> None:
    """Runs in the child: reads the work from stdin, and answers item by item."""
    # Answers get a descriptor of their own, so that nothing the function prints can corrupt them.
    answers = os.fdopen(os.dup(_STDOUT), "wb")
    os.dup2(_STDERR, _STDOUT)
    function, items = pickle.load(sys.stdin.buffer)
    for item in items:
        pickle.dump(function(item), answers)
        answers.flush()
