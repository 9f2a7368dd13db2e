"""The limits that one kernel's launch passes on one GPU, and those that cannot be judged."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from math import prod
from typing import NamedTuple

from kabi.abi.vendors.limits import Limits
from kabi.abi.vendors.vendor import Target
from kabi.model.binary import Image, Kernel, Resources
from kabi.model.findings import Limit
from kabi.model.shape import Extents, Shape, spelled
from kabi.model.wording import counted

_AXES = "xyz"


class Effect(Enum):
    """What passing a limit leads to."""

    REFUSED = auto()
    NEEDS_OPT_IN = auto()
    # The runtime does not compare, and starts code that was compiled for another launch.
    UNCHECKED = auto()


class Excess(NamedTuple):
    """A limit that is passed. `cause` is a clause, and `remedy` is a sentence."""

    limit: Limit
    cause: str
    remedy: str
    effect: Effect = Effect.REFUSED


class Doubt(Enum):
    """Why a launch may yet be refused. The value says so to people."""

    REGISTERS = "the registers are not known until the code is compiled and linked for this GPU"
    STATIC_SHARED = "the static shared memory is not known until the code is compiled and linked for this GPU"
    BOUNDS = "kabi reads no launch bounds from code in this format"
    GPU_SHARED = "kabi does not know how much shared memory this GPU has"


def parameter_excess(kernel: Kernel, space: int) -> Excess | None:
    """The excess of a kernel whose parameters do not fit in `space` bytes, whatever its launch."""
    size = kernel.buffer_size
    if size is None:
        # Where an offset is unknown, the parameters take at least this.
        size = sum(param.size or 0 for param in kernel.params or ())
    if size <= space:
        return None
    cause = f"its parameters take {size:,} bytes where {space:,} are allowed, so its whole module does not load"
    return Excess(Limit("parameters", size, space), cause, "Pass the large ones by pointer.")


@dataclass(frozen=True)
class Trial:
    """One kernel of the image that a GPU picks, held to that GPU's limits."""

    kernel: Kernel
    image: Image
    gpu: Target
    limits: Limits

    def of(self, shape: Shape) -> Iterator[Excess | Doubt]:
        """All that speaks against the launch. It is accepted if there is nothing."""
        if shape.block:
            yield from self._block(shape.block)
        if shape.grid:
            yield from self._grid(shape.grid, shape.block or (1, 1, 1))
        if self.kernel.cluster:
            yield from self._cluster(self.kernel.cluster, shape.grid)
        yield from self._shared(shape.shared or 0)

    @property
    def _resources(self) -> Resources:
        """What the kernel takes at least. A device link adds what the functions that it calls take."""
        return self.kernel.resources or Resources(None, None, None)

    def _block(self, block: Extents) -> Iterator[Excess | Doubt]:
        required = self.kernel.required_threads
        if required and block != required:
            effect = Effect.REFUSED if self.limits.enforces_required_block else Effect.UNCHECKED
            cause = f"it was compiled for a block of exactly {spelled(required)}, not {spelled(block)}"
            remedy = f"Launch it with a block of {spelled(required)}."
            yield Excess(Limit("required-block", block, required), cause, remedy, effect)
            if effect is Effect.REFUSED:
                return
        yield from self._threads(prod(block))
        for axis, extent, most in zip(_AXES, block, self.limits.block, strict=True):
            if extent > most and most < self.limits.threads:
                cause = f"the block's {axis} is {extent:,}, and the GPU allows {most:,}"
                yield Excess(Limit("threads", extent, most), cause, "Put the long side on x.")

    def _threads(self, threads: int) -> Iterator[Excess | Doubt]:
        allowed = min(self.limits.threads, self.kernel.max_threads or self.limits.threads)
        by_registers = self.gpu.vendor.largest_block(self.gpu, self._resources)
        advice = f"Launch at most {min(allowed, by_registers or allowed):,}"
        if threads > allowed:
            if allowed < self.limits.threads:
                cause = f"the block has {threads:,} threads, and its launch bounds allow {allowed:,}"
                remedy = f"{advice}, or build it with larger bounds."
            else:
                cause = f"the block has {threads:,} threads, and the GPU allows {allowed:,}"
                remedy = f"{advice}."
            yield Excess(Limit("threads", threads, allowed), cause, remedy)
        if by_registers is not None and by_registers < min(threads, allowed):
            registers = self._resources.registers
            cause = f"the block has {threads:,} threads, and at {registers} registers each only {by_registers:,} fit"
            remedy = f"{advice}, or give it launch bounds so that the compiler uses fewer registers."
            yield Excess(Limit("registers", threads, by_registers), cause, remedy)
        if not self.gpu.vendor.knows_bounds_in(self.image):
            yield Doubt.BOUNDS
        elif self._may_lack_registers(threads):
            yield Doubt.REGISTERS

    def _may_lack_registers(self, threads: int) -> bool:
        """Whether the final count of registers is unknown, and could be too high for the block."""
        if self.limits.thread_registers is None:
            return False
        if self._resources.registers is not None and not self.image.relocatable:
            return False
        # The compiler keeps to the registers that a kernel's bounds leave it, unless the kernel names a count.
        has_bounds = self.kernel.max_threads or self.kernel.required_threads
        if has_bounds and not self.kernel.max_registers:
            return False
        hungriest = Resources(self.kernel.max_registers or self.limits.thread_registers, None, None)
        return threads > (self.gpu.vendor.largest_block(self.gpu, hungriest) or 0)

    def _grid(self, grid: Extents, block: Extents) -> Iterator[Excess]:
        for axis, extent, most, threads in zip(_AXES, grid, self.limits.grid, block, strict=True):
            if self.limits.grid_threads:
                most = min(most, self.limits.grid_threads // threads)
            if extent > most:
                cause = f"the grid's {axis} is {extent:,} blocks, and the GPU allows {most:,}"
                yield Excess(Limit("grid", extent, most), cause, "Use another axis, or let each block do more.")

    def _cluster(self, cluster: Extents, grid: Extents | None) -> Iterator[Excess]:
        if grid and any(extent % side for extent, side in zip(grid, cluster, strict=True) if side):
            x, y, z = (extent + -extent % (side or 1) for extent, side in zip(grid, cluster, strict=True))
            cause = f"a grid of {spelled(grid)} is no whole number of its clusters of {spelled(cluster)} blocks"
            yield Excess(Limit("cluster", grid, cluster), cause, f"Round the grid up to {spelled((x, y, z))}.")
        portable = self.limits.portable_cluster
        if portable and prod(cluster) > portable:
            cause = f"its cluster has {prod(cluster):,} blocks, and {portable} are allowed by default"
            remedy = self.gpu.vendor.opt_ins["cluster"]
            yield Excess(Limit("cluster", prod(cluster), portable), cause, remedy, Effect.NEEDS_OPT_IN)

    def _shared(self, dynamic: int) -> Iterator[Excess | Doubt]:
        static = self._resources.shared or 0
        is_final = self._resources.shared is not None and not self.image.relocatable
        most = self.limits.shared
        by_default = self.limits.shared_by_default
        if most is not None and static + dynamic > most:
            room = max(most - static, 0)
            cause = f"{_shared_words(static, dynamic)}, and the GPU gives a block {most:,}"
            less = "" if is_final else ", less any static ones that are not known yet"
            remedy = f"At most {room:,} dynamic bytes fit{less}." if static <= most else "Use less static memory."
            yield Excess(Limit("shared", dynamic, room), cause, remedy)
            return
        if not dynamic:
            return
        needs_opt_in = by_default is not None and static + dynamic > by_default
        if by_default is not None and needs_opt_in:
            cause = f"{_shared_words(static, dynamic)}, and a block gets {by_default:,} by default"
            if most is not None:
                cause += f" and {most:,} at most"
            remedy = self.gpu.vendor.opt_ins["shared"].format(dynamic=dynamic)
            yield Excess(Limit("shared", dynamic, max(by_default - static, 0)), cause, remedy, Effect.NEEDS_OPT_IN)
        if most is None and (needs_opt_in or by_default is None):
            yield Doubt.GPU_SHARED
        elif not is_final:
            yield Doubt.STATIC_SHARED


def _shared_words(static: int, dynamic: int) -> str:
    beside = f" beside its {static:,} static ones" if static else ""
    return f"it asks for {counted(dynamic, 'dynamic shared byte')}{beside}"
