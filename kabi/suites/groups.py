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
# Where device code looks, as (offset, bits), and what it must find for 4294967295 x 700 x 30 in 64 x 9 x 7.
_PROBED = (_LARGEST, 700, 30), (64, 9, 7)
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
    launch = hsa.dispatch(*_PROBED)
    cases = runner.run("groups", list(_offsets(launch)))
    for counter in COUNTERS.values():
        counted = [counter.num_groups(launch, axis) for axis in range(4)]
        cases.append(
            runner.verdict("groups", f"counts near 2^32: {counter.library}", "model", _COUNTS[counter.rounds], counted)
        )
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
        places, expected = {}, {"size": size}
        for name, (offset, bits, values) in fields.items():
            for index, value in enumerate(values):
                places[f"{name}[{index}]"], expected[f"{name}[{index}]"] = (offset + index * bits // 8, bits), value
        yield Planned(
            f"fields at their offsets: {title}", "kabi.jit.signatures:read_at", (struct.pack(), places), expected
        )


def _against(path: str, module: Module) -> list[Case]:
    defined = [each for each in _FUNCTIONS if each.symbol in module.functions and module.functions[each.symbol].body]
    code = runner.rehosted("groups", path, [function.symbol for function in defined]) if defined else None
    if not isinstance(code, str):
        return [code] if code else []
    # A CUDA grid counts blocks, so it has no partial one.
    is_whole = module.processor.startswith("nvptx")
    grids = {
        f"{'x'.join(map(str, whole))} in {'x'.join(map(str, local))}": (whole, local)
        for whole, local in _GRIDS
        if not is_whole or all(size % group == 0 for size, group in zip(whole, local, strict=True))
    }
    plans = []
    for symbol, result, dimensions, version, model in defined:
        expected = {
            name: [model(hsa.dispatch(*grid), axis) for axis in range(dimensions)] for name, grid in grids.items()
        }
        work = GroupQueries(code, symbol, result, dimensions > 1, dimensions, version, grids)
        name = symbol.replace("_Z14get_num_groupsj", "get_num_groups")
        plans.append(Planned(f"{name}, code object {version}", "kabi.jit.device:query_groups", work, expected))
    return runner.run("groups", plans, path)
