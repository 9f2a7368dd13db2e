"""Maps a function over pieces of work, on several processors when there is enough of it."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from kabi.model.errors import KabiError

Item = TypeVar("Item")
Result = TypeVar("Result")

# In bytes of input: below the first, starting workers costs more than it saves.
_WORTH_SHARING = 24 << 20
_BATCH = 8 << 20
_LARGEST_BATCH = 128 << 20
_MOST_WORKERS = 8
_BATCHES_AHEAD = 6
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3

# What a worker inherits through fork, so that mapped files and closures need not be sent to it.
_inherited: tuple[Callable[[Any], Any], Sequence[Any]] | None = None


def _processors() -> int:
    # A fork is safe only while there is one thread; and a worker starts no workers of its own.
    if sys.platform != "linux" or threading.active_count() > 1 or _inherited is not None:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)


def ordered_map(
    function: Callable[[Item], Result], items: Sequence[Item], sizes: Sequence[int], groups: Sequence[int | None]
) -> Iterator[Result]:
    """The result for each item, in order.

    Neighbours in one group stay with one worker where they can, since they repeat each other's kernels.
    """
    if sum(sizes) >= _WORTH_SHARING:
        batches = list(_batches(sizes, groups))
        workers = min(_processors(), len(batches))
        if workers > 1:
            return _in_workers(function, items, batches, workers)
    return map(function, items)


def _batches(sizes: Sequence[int], groups: Sequence[int | None]) -> Iterator[range]:
    start = 0
    total = 0
    for index, size in enumerate(sizes):
        is_in_group = index > 0 and groups[index] is not None and groups[index] == groups[index - 1]
        if total >= (_LARGEST_BATCH if is_in_group else _BATCH):
            yield range(start, index)
            start = index
            total = 0
        total += size
    yield range(start, len(sizes))


def _in_workers(
    function: Callable[[Item], Result], items: Sequence[Item], batches: list[range], workers: int
) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    sys.stdout.flush()
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (function, items))
    waiting: deque[Future[list[Result]]] = deque()
    try:
        for batch in batches:
            with _interrupts_deferred():
                waiting.append(pool.submit(_run, batch))
            if len(waiting) > _BATCHES_AHEAD * workers:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenProcessPool:
        raise KabiError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        if waiting:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """A worker inherits the mask as it is forked, so the terminal's Ctrl-C reaches only its parent."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(function: Callable[[Any], Any], items: Sequence[Any]) -> None:
    global _inherited
    _inherited = function, items
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _keep_freed_memory()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _keep_freed_memory() -> None:
    """glibc would hand each decompressed image back to the kernel, and fault the next one in page by page."""
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)
        mallopt(_M_MMAP_THRESHOLD, 16 << 20)


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(batch: range) -> list[Any]:
    assert _inherited
    function, items = _inherited
    return [function(items[index]) for index in batch]
