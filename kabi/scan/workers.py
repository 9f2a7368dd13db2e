"""Maps a function over pieces of work, on several processors when there is enough of it."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# In bytes of input: below the first, starting workers costs more than it saves.
_WORTH_SHARING = 24 << 20
_BATCH = 8 << 20
_LARGEST_BATCH = 128 << 20
_MOST_WORKERS = 8

# True while there are workers, here and in them, so that neither starts more.
_is_sharing = False


def _processors() -> int:
    # A fork is safe only while there is one thread.
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_WORKERS)


def ordered_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    sizes: Sequence[int],
    groups: Sequence[int | None],
    lost: Callable[[Item], Result],
) -> Iterator[Result]:
    """The result for each item, in order. `lost` stands in for the results of a worker that died.

    Neighbours in one group stay with one worker where they can, since they repeat each other's kernels.
    """
    if sum(sizes) >= _WORTH_SHARING and not _is_sharing:
        batches = [items[batch] for batch in _batches(sizes, groups)]
        workers = min(_processors(), len(batches))
        if workers > 1:
            return _in_workers(function, batches, workers, lost)
    return map(function, items)


@contextmanager
def meanwhile(work: Callable[[], Result], size: int) -> Iterator[Callable[[], Result]]:
    """Gives a function that returns the work's result. Beside `size` bytes of other work, a worker may start on it."""
    if size < _WORTH_SHARING or _is_sharing or _processors() == 1:
        yield work
        return
    from kabi.scan.pool import Pool

    def result() -> Result:
        found = pool.result(0)
        return work() if found is None else found

    with closing(Pool(lambda _: work(), 1, 1)) as pool:
        pool.start()
        yield result


def _batches(sizes: Sequence[int], groups: Sequence[int | None]) -> Iterator[slice]:
    start = 0
    total = 0
    for index, size in enumerate(sizes):
        is_in_group = index > 0 and groups[index] is not None and groups[index] == groups[index - 1]
        if total >= (_LARGEST_BATCH if is_in_group else _BATCH):
            yield slice(start, index)
            start = index
            total = 0
        total += size
    yield slice(start, len(sizes))


def _in_workers(
    function: Callable[[Item], Result], batches: list[Sequence[Item]], workers: int, lost: Callable[[Item], Result]
) -> Iterator[Result]:
    from kabi.scan.pool import Pool

    def run(index: int) -> list[Result]:
        return [function(item) for item in batches[index]]

    global _is_sharing
    _is_sharing = True
    try:
        with closing(Pool(run, len(batches), workers)) as pool:
            for index, batch in enumerate(batches):
                results = pool.result(index)
                yield from map(lost, batch) if results is None else results
    finally:
        _is_sharing = False
