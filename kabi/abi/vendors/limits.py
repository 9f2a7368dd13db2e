"""What a GPU lets a launch ask for."""

from typing import NamedTuple

from kabi.model.shape import Extents, spelled

KIB = 1024


class Limits(NamedTuple):
    """One GPU's limits. They hold for any image that it runs, also one that was built for an older GPU."""

    # In a block: all of them, and along each axis.
    threads: int
    block: Extents
    # In blocks.
    grid: Extents
    # Static and dynamic bytes of a block together, or None if kabi does not know.
    shared: int | None
    # Above this the host must opt in. None if it never has to.
    shared_by_default: int | None = None
    # Those of a block, where its threads share them.
    registers: int | None = None
    # The threads along one axis of a grid, where the runtime counts in threads.
    grid_threads: int | None = None
    # The blocks of a cluster that need no opt-in. None if the GPU has no clusters.
    portable_cluster: int | None = None
    # The most that the driver's compiler gives one thread, where that can make a block smaller.
    thread_registers: int | None = None
    # False if the runtime starts a kernel with another block than the one that it was compiled for.
    enforces_required_block: bool = True

    def rows(self) -> list[tuple[str, str]]:
        """The limits as labelled facts, for `explain`."""
        shared = "not known" if self.shared is None else f"{self.shared:,} bytes"
        if self.shared_by_default:
            shared += f"; above {self.shared_by_default:,} the host must opt in"
        grid = f"{self.grid_threads:,} threads along each axis" if self.grid_threads else f"{spelled(self.grid)} blocks"
        rows = [
            ("largest block", f"{self.threads:,} threads, within {spelled(self.block)}"),
            ("largest grid", grid),
            ("shared memory a block", shared),
        ]
        if self.registers:
            rows.append(("registers a block", f"{self.registers:,}"))
        if self.portable_cluster:
            rows.append(("largest cluster", f"{self.portable_cluster} blocks, unless the host opts in"))
        return rows


class ParameterSpace(NamedTuple):
    """The bytes that a kernel's parameters may take, and a sentence on how to get more, if there is a way."""

    size: int
    advice: str = ""
