"""`grid`: how many groups, which hidden values, and which thread runs which iteration?"""

from collections.abc import Iterator, Sequence
from math import prod

from kabi.abi.device import hsa, loop_plans, static_loops
from kabi.abi.device.static_loops import GENERATIONS, KINDS, EntryPoint, Generation, Loop
from kabi.model.errors import KabiError
from kabi.model.grid import Grid
from kabi.model.limits import MAX_ITERATIONS
from kabi.model.wording import listed

_LARGEST_GROUP = 1024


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
    sizes = [[size] if isinstance(size, int) else list(size) for size in (global_size, local_size)]
    members = hsa.DispatchPacket.members()
    whole = _triple(sizes[0], "global", 8 * members["grid_size"].ctype.width)
    local = _triple(sizes[1], "local", 8 * members["workgroup_size"].ctype.width)
    launch = hsa.dispatch(whole, local, max(map(len, sizes)))
    counts = {
        key: tuple(counter.num_groups(launch, axis) for axis in range(3)) for key, counter in hsa.COUNTERS.items()
    }
    groups = counts["ockl-v5"]
    last = tuple(hsa.local_size(launch, axis, groups[axis] - 1) for axis in range(3))
    result = Grid(groups, last, dict(_hidden(launch.hidden)), counts, [])
    if prod(local) > _LARGEST_GROUP:
        result.notes.append(f"a group of {prod(local):,} work-items fits the packet, but GPUs allow {_LARGEST_GROUP:,}")
    if iterations is not None:
        entry, era = _entry_point(entry_point), _generation(generation)
        _check_loop(entry, whole, local, iterations, {"block": block_chunk, "thread": thread_chunk})
        blocks = counts["openmp-22"][0]
        loop = Loop(entry.kind, era, iterations, blocks, local[0], block_chunk, thread_chunk, one_iteration_per_thread)
        result.loop = loop_plans.plan(entry, loop, groups[0], last[0])
        result.notes += loop_plans.notes(loop, groups[0])
    return result


def _triple(sizes: list[int], name: str, bits: int) -> hsa.Triple:
    if not 1 <= len(sizes) <= 3:
        raise KabiError(f"the {name} size has {len(sizes)} dimensions, and a grid has one to three")
    for size in sizes:
        if not 0 < size < 1 << bits:
            raise KabiError(f"a {name} size of {size} is not possible: its {bits}-bit field holds 1 to {2**bits - 1:,}")
    x, y, z = [*sizes, 1, 1][:3]
    return x, y, z


def _hidden(block: hsa.HiddenArgsV5) -> Iterator[tuple[str, int]]:
    for name in ("block_count", "group_size", "remainder", "global_offset"):
        yield from ((f"hidden_{name}_{axis}", value) for axis, value in zip("xyz", getattr(block, name), strict=True))
    yield "hidden_grid_dims", block.grid_dims


def _entry_point(name: str) -> EntryPoint:
    entry = static_loops.entry_point(name)
    if entry is None:
        raise KabiError(f"there is no entry point {name!r}; give {listed(KINDS, 'or')}, or a whole symbol")
    return entry


def _generation(name: str | int) -> Generation:
    for generation in GENERATIONS.values():
        if str(name).strip().upper() in (generation.name, *map(str, generation.releases)):
            return generation
    raise KabiError(f"there is no generation {name!r}; give {listed(GENERATIONS, 'or')}, or a release from 19 to 23")


def _check_loop(
    entry: EntryPoint, whole: hsa.Triple, local: hsa.Triple, iterations: int, chunks: dict[str, int]
) -> None:
    if not 0 <= iterations <= MAX_ITERATIONS:
        raise KabiError(f"the number of iterations must be from 0 to kabi's limit of {MAX_ITERATIONS:,}")
    if whole[1:] != (1, 1):
        raise KabiError("a static loop looks only at the first dimension, so give its grid in one")
    if whole[0] < local[0] and entry.kind != "for":
        raise KabiError("the grid has no whole group, so the runtime counts 0 blocks and the loop never advances")
    for name, chunk in chunks.items():
        if not 0 <= chunk < 1 << entry.bits - (not entry.suffix.endswith("u")):
            raise KabiError(f"a {name} chunk of {chunk} does not fit the {entry.bits}-bit parameter of {entry.symbol}")
        if chunk and f"{name}_chunk" not in entry.signature(static_loops.NEWEST):
            raise KabiError(f"{entry.symbol} takes no {name} chunk")
