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

# How often each iteration is run is a byte: 0, 1, or 2 for more than once. A loop may have ten million,
# so they are counted with `translate` and searched with patterns, which both run in C.
_ONE_MORE_RUN = bytes([1, *[2] * 255])
_NEVER_RUN = re.compile(rb"\x00+")
_RUN_AGAIN = re.compile(rb"\x02+")
_RUN_AT_ALL = re.compile(rb"[^\x00]+")


def plan(entry: EntryPoint, loop: Loop, groups: int, last: int) -> LoopPlan:
    """Shares a loop out over `groups` blocks, of which the last has `last` threads."""
    _check_size(loop, groups)
    run_counts = bytearray(loop.end)
    threads = []
    for block, thread in _threads(loop, groups, last):
        strands = loop.strands(block, thread)
        for strand in strands:
            places = slice(strand.start, strand.stop, strand.step)
            run_counts[places] = run_counts[places].translate(_ONE_MORE_RUN)
        # A single strand stays a range, which takes no memory however long it is.
        iterations = strands[0] if len(strands) == 1 else loop.iterations(block, thread)
        threads.append(ThreadWork(block, thread, iterations))
    lost = _indices(_NEVER_RUN.finditer(run_counts, 0, loop.num_iters))
    repeated = _indices(_RUN_AGAIN.finditer(run_counts))
    beyond = _indices(_RUN_AT_ALL.finditer(run_counts, loop.num_iters))
    return LoopPlan(entry.symbol, loop.generation.name, loop.num_iters, threads, lost, repeated, beyond)


def _indices(matches: Iterator[re.Match[bytes]]) -> list[int]:
    return [index for match in matches for index in range(match.start(), match.end())]


def _threads(loop: Loop, groups: int, last: int) -> Iterator[tuple[int, int]]:
    """The (block, thread) pairs that the plan lists."""
    lists_idle = groups * loop.num_threads <= _IDLE_LISTED_UP_TO
    for block in range(groups):
        is_last = block == groups - 1
        listed = last if is_last and loop.kind != "distribute" else loop.callers_per_block
        if not lists_idle:
            iterations_left = loop.end - block * loop.block_step
            listed = min(listed, iterations_left)
            if listed <= 0:
                return
        for thread in range(listed):
            yield block, thread


def _check_size(loop: Loop, groups: int) -> None:
    """Refuses a plan that would be too long to list."""
    if loop.kind == "for":
        work = groups * loop.end
    else:
        busy_blocks = min(groups, loop.end // loop.block_step)
        work = busy_blocks * loop.callers_per_block
    if work > _MAX_WORK:
        raise KabiError(f"the plan would list more than {_MAX_WORK:,} threads or iterations, which is kabi's limit")


def notes(loop: Loop, groups: int) -> Iterator[str]:
    """What may surprise the reader of a plan."""
    if loop.kind == "for" and groups > 1:
        yield "a for loop is shared within a block, so each block runs all of it"
    elif loop.kind != "for" and groups != loop.blocks:
        yield f"the runtime counts only whole groups: it strides by {loop.blocks}, although {groups} run"
    if loop.one_iteration_per_thread and loop.generation.switch == "nothing":
        yield f"generation {loop.generation.name} has no one-iteration mode"
    if loop.one_iteration_per_thread and loop.generation.switch == "globals":
        yield f"in generation {loop.generation.name}, the oversubscription globals switch the one-iteration mode on"
