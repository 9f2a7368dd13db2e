"""A whole static loop: each thread's share, and the iterations that are lost or repeated."""

import re
from collections.abc import Iterator

from kabi.abi.device.static_loops import EntryPoint, Loop
from kabi.model.errors import KabiError
from kabi.model.grid import LoopPlan, ThreadWork
from kabi.model.limits import MAX_ITERATIONS

# Each block repeats a for loop, and small chunks start many more threads than there are iterations.
_MAX_WORK = 3 * MAX_ITERATIONS
# In a larger grid, threads with nothing to do are not listed.
_IDLE_LISTED_UP_TO = 1 << 16
_AT_MOST_TWO = bytes([1, *[2] * 255])


def _threads(loop: Loop, groups: int, last: int) -> Iterator[tuple[int, int]]:
    """Only a block's main thread calls distribute."""
    lists_idle = groups * loop.num_threads <= _IDLE_LISTED_UP_TO
    for block in range(groups):
        size = 1 if loop.kind == "distribute" else last if block == groups - 1 else loop.num_threads
        busy = min(size, loop.end - block * loop.block_step)
        if busy <= 0 and not lists_idle:
            return
        yield from ((block, thread) for thread in range(size if lists_idle else busy))


def _check_size(loop: Loop, groups: int) -> None:
    if loop.kind == "for":
        work = groups * loop.end
    else:
        work = min(groups, loop.end // loop.block_step) * (1 if loop.kind == "distribute" else loop.num_threads)
    if work > _MAX_WORK:
        raise KabiError(f"the plan would list more than {_MAX_WORK:,} threads or iterations, which is kabi's limit")


def plan(entry: EntryPoint, loop: Loop, groups: int, last: int) -> LoopPlan:
    _check_size(loop, groups)
    runs, threads = bytearray(loop.end), []
    for block, thread in _threads(loop, groups, last):
        strands = loop.strands(block, thread)
        for strand in strands:
            places = slice(strand.start, strand.stop, strand.step)
            runs[places] = runs[places].translate(_AT_MOST_TWO)
        threads.append(ThreadWork(block, thread, strands[0] if len(strands) == 1 else loop.iterations(block, thread)))

    def having(pattern: bytes, start: int, end: int) -> list[int]:
        return [index for run in re.compile(pattern).finditer(runs, start, end) for index in range(*run.span())]

    lost, repeated = having(rb"\x00+", 0, loop.num_iters), having(rb"\x02+", 0, loop.end)
    beyond = having(rb"[^\x00]+", loop.num_iters, loop.end)
    return LoopPlan(entry.symbol, loop.generation.name, loop.num_iters, threads, lost, repeated, beyond)


def notes(loop: Loop, groups: int) -> Iterator[str]:
    if loop.kind == "for" and groups > 1:
        yield "a for loop is shared within a block, so each block runs all of it"
    elif loop.kind != "for" and groups != loop.blocks:
        yield f"the runtime counts only whole groups: it strides by {loop.blocks}, although {groups} run"
    if loop.one_iteration_per_thread and loop.generation.switch == "nothing":
        yield f"generation {loop.generation.name} has no one-iteration mode"
    if loop.one_iteration_per_thread and loop.generation.switch == "globals":
        yield f"in generation {loop.generation.name}, the oversubscription globals switch the one-iteration mode on"
