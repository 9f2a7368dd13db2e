"""What code can need of a GPU and its machine, beyond an image that fits."""

from collections.abc import Sequence
from typing import NamedTuple

from kabi.model.binary import Image, Kernel
from kabi.model.terms import Severity


class Workload(NamedTuple):
    """What one library would run on one GPU."""

    # The images that the driver picks.
    images: Sequence[Image]
    # Whether its host code says `omp requires unified_shared_memory`.
    requires_unified_memory: bool


class Shortfall(NamedTuple):
    """A feature that the GPU lacks, or may lack."""

    feature: str
    severity: Severity
    # What happens and what to do, worded to follow the kernels' names, or "it".
    consequence: str
    # Empty if the whole library needs it.
    kernels: Sequence[Kernel] = ()
