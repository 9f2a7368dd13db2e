"""The dispatch packet, the hidden arguments, and the number of groups that a library reads from them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kabi.abi.device import hsa
from kabi.abi.device.hsa import COUNTERS, Dispatch, Triple
from kabi.formats.ir.module import Module
from kabi.jit.plan import GroupQueries
from kabi.model.results import Case
from kabi.suites import runner
from kabi.suites.runner import Judges, Planned

_LARGEST = (1 << 32) - 1
_GRIDS: list[tuple[Triple, Triple]] = [
    ((100, 1, 1), (64, 1, 1)),
    ((128, 48, 6), (64, 8, 2)),
    ((1, 1, 1), (1, 1, 1)),
    ((3, 65, 1025), (4, 64, 1)),
    ((1000, 700, 30), (16, 9, 7)),
    ((_LARGEST, _LARGEST - 1, _LARGEST - 62), (1024, 1, 1)),
    ((_LARGEST - 1023, _LARGEST, _LARGEST), (2, 2, 255)),
]
_PROBED_GLOBAL = (_LARGEST, 700, 30)
_PROBED_LOCAL = (64, 9, 7)
# Where device code looks for each field, as an offset and bits, and what it must find for the probed grid.
_PACKET = {"setup": (2, 16, [3]), "workgroup_size": (4, 16, [64, 9, 7]), "grid_size": (12, 32, [_LARGEST, 700, 30])}
_HIDDEN = {
    "block_count": (0, 32, [67108863, 77, 4]),
    "group_size": (12, 16, [64, 9, 7]),
    "remainder": (18, 16, [63, 7, 2]),
    "global_offset": (40, 64, [11, 12, 13]),
    "grid_dims": (64, 16, [3]),
    "hostcall_buffer": (80, 64, [14]),
    "queue_ptr": (200, 64, [15]),
}
_HIDDEN_V4 = {"global_offset": (0, 64, [11, 12, 13]), "hostcall_buffer": (24, 64, [14])}
_COUNTS = {"up": [67108864, 78, 5, 1], "down": [67108863, 77, 4, 1]}


class _Function(NamedTuple):
    """A library's function, and the model of what it returns for a dimension."""

    symbol: str
    result: str
    dimensions: int
    code_object_version: int
    model: Callable[[Dispatch, int], int]


def _last_size(launch: Dispatch, axis: int) -> int:
    return hsa.local_size(launch, axis, COUNTERS["ockl-v5"].num_groups(launch, axis) - 1)


_FUNCTIONS = [
    _Function("_Z14get_num_groupsj", "i64", 4, 5, COUNTERS["libclc"].num_groups),
    _Function("__ockl_get_num_groups", "i64", 4, 4, COUNTERS["ockl-v4"].num_groups),
    _Function("__ockl_get_num_groups", "i64", 4, 5, COUNTERS["ockl-v5"].num_groups),
    _Function("__ockl_get_local_size", "i64", 3, 4, _last_size),
    _Function("__ockl_get_local_size", "i64", 3, 5, _last_size),
    _Function("omp_get_num_teams", "i32", 1, 5, COUNTERS["openmp-22"].num_groups),
]


def run(judges: Judges) -> list[Case]:
    launch = hsa.dispatch(_PROBED_GLOBAL, _PROBED_LOCAL)
    cases = runner.run("groups", list(_offsets(launch)))
    for counter in COUNTERS.values():
        counted = [counter.num_groups(launch, axis) for axis in range(4)]
        name = f"counts near 2^32: {counter.library}"
        cases.append(runner.verdict("groups", name, "model", _COUNTS[counter.rounds], counted))
    for path, module in judges.device_libs.items():
        cases += _against(path, module)
    return cases


def _offsets(launch: Dispatch) -> Iterator[Planned]:
    others = {"global_offset": (11, 12, 13), "hostcall_buffer": 14}
    structs = [
        ("the dispatch packet", launch.packet, 64, _PACKET),
        ("hidden arguments of version 5", launch.hidden.model_copy(update={**others, "queue_ptr": 15}), 256, _HIDDEN),
        ("hidden arguments of version 4", hsa.HiddenArgsV4.model_validate(others), 56, _HIDDEN_V4),
    ]
    for title, struct, size, fields in structs:
        places = {}
        expected = {"size": size}
        for name, (offset, bits, values) in fields.items():
            for index, value in enumerate(values):
                key = f"{name}[{index}]"
                places[key] = (offset + index * bits // 8, bits)
                expected[key] = value
        work = (struct.pack(), places)
        yield Planned(f"fields at their offsets: {title}", "kabi.jit.signatures:read_at", work, expected)


def _against(path: str, module: Module) -> list[Case]:
    defined = [function for function in _FUNCTIONS if _defines(module, function.symbol)]
    if not defined:
        return []
    code = runner.rehosted("groups", path, [function.symbol for function in defined])
    if isinstance(code, Case):
        return [code]
    grids = _grids(module)
    return runner.run("groups", [_plan(code, function, grids) for function in defined], path)


def _defines(module: Module, symbol: str) -> bool:
    return symbol in module.functions and bool(module.functions[symbol].body)


def _grids(module: Module) -> dict[str, tuple[Triple, Triple]]:
    """The grids that the module's processor can have, by name."""
    # A CUDA grid counts blocks, so it has no partial one.
    allows_partial = not module.processor.startswith("nvptx")
    grids = {}
    for whole, local in _GRIDS:
        has_partial = any(size % group for size, group in zip(whole, local, strict=True))
        if allows_partial or not has_partial:
            grids[f"{_spelled(whole)} in {_spelled(local)}"] = (whole, local)
    return grids


def _spelled(sizes: Triple) -> str:
    return "x".join(map(str, sizes))


def _plan(code: str, function: _Function, grids: dict[str, tuple[Triple, Triple]]) -> Planned:
    expected = {}
    for name, (whole, local) in grids.items():
        launch = hsa.dispatch(whole, local)
        expected[name] = [function.model(launch, axis) for axis in range(function.dimensions)]
    work = GroupQueries(
        code=code,
        symbol=function.symbol,
        result=function.result,
        takes_dimension=function.dimensions > 1,
        dimensions=function.dimensions,
        code_object_version=function.code_object_version,
        grids=grids,
    )
    name = function.symbol.replace("_Z14get_num_groupsj", "get_num_groups")
    title = f"{name}, code object {function.code_object_version}"
    return Planned(title, "kabi.jit.device:query_groups", work, expected)
