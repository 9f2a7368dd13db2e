"""`grid`: how many groups, which hidden values, and which thread runs which iteration?"""

from collections.abc import Sequence
from math import prod

from kabi.abi.device import hsa, loop_plans, static_loops
from kabi.abi.device.static_loops import GENERATIONS, KINDS, EntryPoint, Generation, Loop
from kabi.model.errors import KabiError
from kabi.model.grid import Grid
from kabi.model.limits import MAX_ITERATIONS
from kabi.model.wording import listed

_LARGEST_GROUP = 1024
_AXES = "xyz"
# The hidden arguments that there is one of for each axis.
_HIDDEN_TRIPLES = ("block_count", "group_size", "remainder", "global_offset")
# The counter that agrees with the hardware, and the one that a static loop goes by.
_TRUE_COUNTER = "ockl-v5"
_LOOP_COUNTER = "openmp-22"


def grid(
    global_size: int | Sequence[int],
    local_size: int | Sequence[int],
    *,
    iterations: int | None = None,
    block_chunk: int = 0,
    thread_chunk: int = 0,
    one_iteration_per_thread: bool = False,
    entry_point: str = "distribute_for",
    generation: str | int = static_loops.NEWEST.name,
) -> Grid:
    """Describes an HSA grid of up to three dimensions, whose sizes count work-items.

    With `iterations`, it also works out a static loop. `generation` is A, B, C or an LLVM release.
    """
    global_sizes = _as_list(global_size)
    local_sizes = _as_list(local_size)
    whole = _triple(global_sizes, "global", packet_field="grid_size")
    local = _triple(local_sizes, "local", packet_field="workgroup_size")
    dimensions = max(len(global_sizes), len(local_sizes))
    result = _describe(hsa.dispatch(whole, local, dimensions))
    if prod(local) > _LARGEST_GROUP:
        result.notes.append(f"a group of {prod(local):,} work-items fits the packet, but GPUs allow {_LARGEST_GROUP:,}")
    if iterations is None:
        return result
    entry = _entry_point(entry_point)
    loop = Loop(
        kind=entry.kind,
        generation=_generation(generation),
        num_iters=iterations,
        blocks=result.num_groups[_LOOP_COUNTER][0],
        num_threads=local[0],
        block_chunk=block_chunk,
        thread_chunk=thread_chunk,
        one_iteration_per_thread=one_iteration_per_thread,
    )
    _check_loop(loop, whole)
    _check_chunk(entry, "block", block_chunk)
    _check_chunk(entry, "thread", thread_chunk)
    result.loop = loop_plans.plan(entry, loop, result.groups[0], result.last_group[0])
    result.notes += loop_plans.notes(loop, result.groups[0])
    return result


def _as_list(size: int | Sequence[int]) -> list[int]:
    return [size] if isinstance(size, int) else list(size)


def _triple(sizes: list[int], name: str, packet_field: str) -> hsa.Triple:
    """Fills the sizes up to three dimensions. Raises if the dispatch packet cannot hold them."""
    if not 1 <= len(sizes) <= len(_AXES):
        raise KabiError(f"the {name} size has {len(sizes)} dimensions, and a grid has one to three")
    bits = 8 * hsa.DispatchPacket.members()[packet_field].ctype.width
    largest = 2**bits - 1
    for size in sizes:
        if not 1 <= size <= largest:
            raise KabiError(f"a {name} size of {size} is not possible: its {bits}-bit field holds 1 to {largest:,}")
    x, y, z = sizes + [1] * (len(_AXES) - len(sizes))
    return x, y, z


def _describe(launch: hsa.Dispatch) -> Grid:
    """Returns the groups and hidden arguments of a dispatch."""
    axes = range(len(_AXES))
    counts = {}
    for name, counter in hsa.COUNTERS.items():
        counts[name] = tuple(counter.num_groups(launch, axis) for axis in axes)
    groups = counts[_TRUE_COUNTER]
    last_group = tuple(hsa.local_size(launch, axis, groups[axis] - 1) for axis in axes)
    return Grid(groups, last_group, _hidden(launch.hidden), counts, notes=[])


def _hidden(block: hsa.HiddenArgsV5) -> dict[str, int]:
    """Returns the values under the names that a code object's metadata gives them."""
    hidden = {}
    for name in _HIDDEN_TRIPLES:
        for axis, value in zip(_AXES, getattr(block, name), strict=True):
            hidden[f"hidden_{name}_{axis}"] = value
    hidden["hidden_grid_dims"] = block.grid_dims
    return hidden


def _entry_point(name: str) -> EntryPoint:
    entry = static_loops.entry_point(name)
    if entry is None:
        raise KabiError(f"there is no entry point {name!r}; give {listed(KINDS, 'or')}, or a whole symbol")
    return entry


def _generation(name: str | int) -> Generation:
    """Finds a generation by its letter, or by one of its LLVM releases."""
    word = str(name).strip().upper()
    for generation in GENERATIONS.values():
        if word == generation.name or word in map(str, generation.releases):
            return generation
    raise KabiError(f"there is no generation {name!r}; give {listed(GENERATIONS, 'or')}, or a release from 19 to 23")


def _check_loop(loop: Loop, whole: hsa.Triple) -> None:
    if not 0 <= loop.num_iters <= MAX_ITERATIONS:
        raise KabiError(f"the number of iterations must be from 0 to kabi's limit of {MAX_ITERATIONS:,}")
    if whole[1:] != (1, 1):
        raise KabiError("a static loop looks only at the first dimension, so give its grid in one")
    if whole[0] < loop.num_threads and loop.kind != "for":
        raise KabiError("the grid has no whole group, so the runtime counts 0 blocks and the loop never advances")


def _check_chunk(entry: EntryPoint, name: str, chunk: int) -> None:
    is_unsigned = entry.suffix.endswith("u")
    value_bits = entry.bits if is_unsigned else entry.bits - 1
    if not 0 <= chunk < 2**value_bits:
        raise KabiError(f"a {name} chunk of {chunk} does not fit the {entry.bits}-bit parameter of {entry.symbol}")
    if chunk and f"{name}_chunk" not in entry.signature(static_loops.NEWEST):
        raise KabiError(f"{entry.symbol} takes no {name} chunk")
