"""Forked workers that need nothing but a pair of sockets each.

The standard library's pools need semaphores in /dev/shm and threads of their own, and lose all their work with one
worker. Here, whatever no worker can be started for is done by the caller.
"""

import ctypes
import gc
import multiprocessing
import os
import pickle
import selectors
import signal
import socket
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from multiprocessing.process import BaseProcess
from types import SimpleNamespace
from typing import Any, Generic, NamedTuple, TypeVar

Result = TypeVar("Result")

# For each worker, how many results may wait for an earlier one.
_AHEAD = 6
# A worker has its next job at hand while its last result is on the way.
_QUEUED = 2
_PR_SET_PDEATHSIG = 1
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


class _Worker(NamedTuple):
    process: BaseProcess
    jobs: list[int]


class _Bug(NamedTuple):
    """An exception that a job raised, which is raised again in the caller."""

    error: Exception


class _Connection:
    """One end of a socket that carries pickles.

    That of `multiprocessing` copies a message three times more, and a library's JSON has a hundred megabytes.
    """

    def __init__(self, end: socket.socket) -> None:
        self._socket = end
        # A larger buffer could take in the next message, which `_readable` would then miss.
        self._reader = end.makefile("rb", buffering=1)

    def send(self, message: object) -> None:
        # Nothing is sent unless all of it can be pickled.
        pieces: list[bytes] = []
        pickle.dump(message, SimpleNamespace(write=pieces.append))
        for piece in pieces:
            self._socket.sendall(piece)

    def receive(self) -> Any:
        return pickle.load(self._reader)

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._reader.close()
        self._socket.close()


class Pool(Generic[Result]):
    """Runs the jobs 0 to `count` - 1. Workers inherit `run`, so mapped files and closures need not be sent."""

    def __init__(self, run: Callable[[int], Result], count: int, size: int) -> None:
        self._run = run
        self._size = size
        self._waiting = list(reversed(range(count)))
        self._workers: dict[_Connection, _Worker] = {}
        self._results: dict[int, Result | None] = {}

    def start(self) -> None:
        """Sets the first job going, before its result is asked for."""
        self._start_workers()
        self._hand_out(0)

    def result(self, job: int) -> Result | None:
        """The job's result, or None if its worker died. Jobs are asked for in order."""
        while job not in self._results:
            self._start_workers()
            if not self._workers:
                return self._run(self._waiting.pop())
            self._hand_out(job + _AHEAD * self._size)
            for connection in _readable(self._workers):
                self._receive(connection)
        return self._results.pop(job)

    def close(self) -> None:
        for connection in list(self._workers):
            self._dismiss(connection)

    def _start_workers(self) -> None:
        # A worker of another pool may have no children.
        if multiprocessing.current_process().daemon:
            return
        while len(self._workers) < self._size:
            try:
                self._start_worker()
            except OSError:
                self._size = len(self._workers)

    def _start_worker(self) -> None:
        sys.stdout.flush()
        ours, theirs = map(_Connection, socket.socketpair())
        process = multiprocessing.get_context("fork").Process(
            target=_serve, args=(self._run, theirs, os.getpid()), daemon=True
        )
        with closing(theirs), _interrupts_deferred():
            process.start()
            self._workers[ours] = _Worker(process, [])

    def _hand_out(self, limit: int) -> None:
        for queued in range(_QUEUED):
            for connection, worker in self._workers.items():
                # The last jobs go to whoever is free first.
                is_spare = not queued or len(self._waiting) > self._size
                if len(worker.jobs) <= queued and is_spare and self._waiting and self._waiting[-1] <= limit:
                    self._send(connection, worker)

    def _send(self, connection: _Connection, worker: _Worker) -> None:
        try:
            connection.send(self._waiting[-1])
        except OSError:
            # The worker has died, which the next receive finds.
            return
        worker.jobs.append(self._waiting.pop())

    def _receive(self, connection: _Connection) -> None:
        jobs = self._workers[connection].jobs
        try:
            result = connection.receive()
        except (EOFError, OSError, pickle.UnpicklingError):
            self._dismiss(connection)
            if jobs:
                self._results[jobs[0]] = None
            else:
                # It died without any work, and so may the next.
                self._size -= 1
            self._waiting = sorted([*self._waiting, *jobs[1:]], reverse=True)
            return
        if isinstance(result, _Bug):
            raise result.error
        self._results[jobs.pop(0)] = result

    def _dismiss(self, connection: _Connection) -> None:
        process = self._workers.pop(connection).process
        process.kill()
        process.join()
        connection.close()


def _readable(connections: Iterable[_Connection]) -> list[_Connection]:
    """Waits until some of the connections have a message, or have ended."""
    with selectors.PollSelector() as selector:
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ, data=connection)
        return [key.data for key, _ in selector.select()]


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """A worker inherits the mask as it is forked, so the terminal's Ctrl-C reaches only its parent."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(run: Callable[[int], object], connection: _Connection, parent: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    libc = ctypes.CDLL(None)
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    _keep_freed_memory(libc)
    # Collecting the parent's objects would write to them, and so copy each page that they are on.
    gc.freeze()
    # The parent may have ended before that signal was asked for.
    while os.getppid() == parent:
        job = connection.receive()
        try:
            connection.send(run(job))
        except Exception as error:
            import traceback

            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            connection.send(_Bug(error))


def _keep_freed_memory(libc: ctypes.CDLL) -> None:
    """glibc would hand each decompressed image back to the kernel, and fault the next one in page by page."""
    if mallopt := getattr(libc, "mallopt", None):
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        # The most that glibc accepts.
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
