"""What a GPU lets a launch ask for."""

from typing import NamedTuple

Extents = tuple[int, int, int]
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
    # Those of a block. None if a kernel's registers never make its block smaller.
    registers: int | None = None
    # The threads along one axis of a grid, where the runtime counts in threads.
    grid_threads: int | None = None
    # The blocks of a cluster that need no opt-in. None if the GPU has no clusters.
    portable_cluster: int | None = None
