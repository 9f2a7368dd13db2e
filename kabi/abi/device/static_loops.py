"""The device runtime's `__kmpc_*_static_loop_*` entry points, and which thread runs which iteration."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["for", "distribute", "distribute_for"]
FLAG = "one_iteration_per_thread"
OVERSUBSCRIPTION = ("__omp_rtl_assume_teams_oversubscription", "__omp_rtl_assume_threads_oversubscription")
_COUNTS: dict[Kind, tuple[str, ...]] = {
    "for": ("num_iters", "num_threads", "thread_chunk"),
    "distribute": ("num_iters", "block_chunk"),
    "distribute_for": ("num_iters", "num_threads", "block_chunk", "thread_chunk"),
}
KINDS = tuple(_COUNTS)
# The bytes of a count, and "u" if it is unsigned.
_SUFFIXES = ("4", "4u", "8", "8u")


class Generation(NamedTuple):
    """The LLVM releases whose entry points have the same signatures and run the same iterations."""

    name: str
    releases: tuple[int, ...]
    # How many iterations are run beyond `num_iters`.
    surplus: int
    # What switches on the mode in which a thread runs one iteration at most.
    switch: Literal["nothing", "globals", "parameter"]


GENERATIONS = {
    "A": Generation("A", (19, 20), 1, "nothing"),
    "B": Generation("B", (21,), 0, "globals"),
    "C": Generation("C", (22, 23), 0, "parameter"),
}
NEWEST = GENERATIONS["C"]


class EntryPoint(NamedTuple):
    """One of the twelve functions."""

    kind: Kind
    suffix: str

    @property
    def symbol(self) -> str:
        return f"__kmpc_{self.kind}_static_loop_{self.suffix}"

    @property
    def bits(self) -> int:
        return 8 * int(self.suffix[0])

    def signature(self, generation: Generation) -> dict[str, str]:
        """Each parameter's name and IR type. The flag is one byte at every width."""
        counts = dict.fromkeys(_COUNTS[self.kind], f"i{self.bits}")
        flag = {FLAG: "i8"} if generation.switch == "parameter" else {}
        return {"loc": "ptr", "fn": "ptr", "arg": "ptr", **counts, **flag}

    def generations(self, types: tuple[str | None, ...]) -> list[Generation]:
        """The generations in which the entry point takes these types."""
        return [each for each in GENERATIONS.values() if tuple(self.signature(each).values()) == types]


_ENTRIES = [EntryPoint(kind, suffix) for kind in KINDS for suffix in _SUFFIXES]
ENTRY_POINTS = {entry.symbol: entry for entry in _ENTRIES}


def entry_point(name: str) -> EntryPoint | None:
    """The entry point that a symbol names. A kind alone means the width that flang uses most."""
    word = re.sub(r"[- ]", "_", name.strip().lower())
    return ENTRY_POINTS.get(word) or ENTRY_POINTS.get(f"__kmpc_{word}_static_loop_4u")


@dataclass(frozen=True)
class Loop:
    """One call's arguments, and the number of blocks that the runtime believes the grid to have."""

    kind: Kind
    generation: Generation
    num_iters: int
    blocks: int
    num_threads: int
    block_chunk: int = 0
    thread_chunk: int = 0
    one_iteration_per_thread: bool = False

    @property
    def end(self) -> int:
        """One past the last iteration that the runtime runs."""
        return self.num_iters + self.generation.surplus

    @property
    def block_step(self) -> int:
        """How far apart the first iterations of two neighbouring blocks are."""
        if self.kind == "for":
            return 0
        return self.block_chunk or self.callers_per_block

    @property
    def callers_per_block(self) -> int:
        """How many threads of a whole block take part. Only the main thread calls distribute."""
        return 1 if self.kind == "distribute" else self.num_threads

    def strands(self, block: int, thread: int) -> list[range]:
        """A thread's iterations, as one range for each place in its chunk."""
        if self.kind == "distribute":
            thread = 0
        first = block * self.block_step + thread
        width, stride = self._chunks_of(thread)
        if width == 0:
            return []
        if self.one_iteration_per_thread and self.generation.switch != "nothing":
            return [range(first, min(first + 1, self.end))]
        starts = range(first, min(first + width, self.end))
        return [range(start, self.end, stride) for start in starts]

    def _chunks_of(self, thread: int) -> tuple[int, int]:
        """How many iterations in a row a thread runs, and how far apart those runs start."""
        chunk = self.thread_chunk or 1
        # With a chunk above 1, the runtime's for and distribute run nothing at all.
        if self.kind == "for":
            return (1 if chunk == 1 else 0), self.num_threads
        if self.kind == "distribute":
            return (1 if self.block_step == 1 else 0), self.blocks
        grid_step = self.blocks * self.block_step
        if self.block_step == self.num_threads and chunk == 1:
            return 1, grid_step
        # Not OpenMP's schedule(static, chunk), and no partition: this is what the runtime's code does.
        left_in_block = max(0, self.block_step - thread * chunk)
        width = min(chunk, left_in_block)
        return width, grid_step + width

    def iterations(self, block: int, thread: int) -> list[int]:
        """A thread's iterations, in rising order."""
        return sorted(index for strand in self.strands(block, thread) for index in strand)
