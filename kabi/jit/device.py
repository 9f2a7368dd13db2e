"""Runs rehosted device code, one thread at a time. Meant for a child process."""

import ctypes
from functools import lru_cache
from typing import Any

from kabi.abi.device import hsa
from kabi.abi.device.static_loops import ENTRY_POINTS, FLAG, OVERSUBSCRIPTION, Loop
from kabi.isolate import Unrunnable
from kabi.jit.engine import Compiled
from kabi.jit.plan import GroupQueries, LoopRuns
from kabi.jit.rehost import REGISTERS, SLOTS, UNSUPPORTED

_TEAM_STATE = "_ZN4ompx5state9TeamStateE"
# The offsets of two members of the team's state.
_LEVEL = 4
_ACTIVE_LEVEL = 8
_WARP_SIZE = 32
# Room for the dispatch packet, or for the hidden arguments.
_BUFFER_SIZE = 256
_MOST_RECORDED = 1000
CTYPES: dict[str | None, Any] = {
    "ptr": ctypes.c_void_p,
    "i8": ctypes.c_uint8,
    "i32": ctypes.c_uint32,
    "i64": ctypes.c_uint64,
}


class Device:
    """Rehosted code, with the registers and the globals through which it sees its launch."""

    def __init__(self, code: str) -> None:
        self.compiled = Compiled(code)
        self._registers = (ctypes.c_uint64 * len(SLOTS)).from_address(self.compiled.address(REGISTERS))
        self._buffers: list[Any] = []

    def set_word(self, name: str, value: int, offset: int = 0) -> None:
        """Sets a 32-bit global, if the code has it."""
        if address := self.compiled.address(name):
            ctypes.c_uint32.from_address(address + offset).value = value

    def set(self, slot: str, value: int) -> None:
        self._registers[SLOTS.index(slot)] = value

    def dispatch(self, launch: hsa.Dispatch, code_object_version: int = 5) -> None:
        hidden = launch.hidden if code_object_version >= 5 else hsa.HiddenArgsV4()
        self._buffers.clear()
        for slot, struct in (("packet", launch.packet), ("hidden", hidden)):
            buffer = ctypes.create_string_buffer(struct.pack(), _BUFFER_SIZE)
            self._buffers.append(buffer)
            self.set(slot, ctypes.addressof(buffer))
        for axis, whole, group in zip("xyz", launch.packet.grid_size, launch.packet.workgroup_size, strict=True):
            self.set(f"size.{axis}", group)
            self.set(f"count.{axis}", (whole + group - 1) // group)
        self.set("warp", _WARP_SIZE)
        self.set_word("__oclc_ABI_version", 100 * code_object_version)

    def check(self) -> None:
        """Raises if the code has called something that only a GPU has."""
        missing = ctypes.c_char_p.from_address(self.compiled.address(UNSUPPORTED))
        if name := missing.value:
            missing.value = None
            raise Unrunnable(f"it calls {name.decode()}, which kabi cannot provide on this processor")


_device = lru_cache(maxsize=1)(Device)


def run_loops(work: LoopRuns) -> dict[str, object]:
    """For each loop, the iterations of each thread that calls the entry point."""
    device = _device(work.code)
    entry = ENTRY_POINTS[work.symbol]
    ran: list[int] = []

    def record(iteration: int, _: int | None) -> None:
        if len(ran) < _MOST_RECORDED:
            ran.append(iteration)

    body = ctypes.CFUNCTYPE(None, CTYPES[f"i{entry.bits}"], ctypes.c_void_p)(record)
    # The other parameters are named as the loop's fields are.
    fixed = {"loc": None, "fn": ctypes.cast(body, ctypes.c_void_p), "arg": None, FLAG: work.flag}
    results: dict[str, object] = {}
    for name, (loop, work_items, group_size) in work.loops.items():
        signature = entry.signature(loop.generation)
        function = device.compiled.function(entry.symbol, *(CTYPES[type] for type in signature.values()))
        arguments = [fixed[key] if key in fixed else getattr(loop, key) for key in signature]
        _prepare(device, loop, hsa.dispatch((work_items, 1, 1), (group_size, 1, 1)))
        # Only a block's first thread calls distribute.
        stride = group_size if loop.kind == "distribute" else 1
        threads = []
        for item in range(0, work_items, stride):
            device.set("block.x", item // group_size)
            device.set("thread.x", item % group_size)
            function(*arguments)
            threads.append(ran.copy())
            ran.clear()
        device.check()
        results[name] = threads
    return results


def _prepare(device: Device, loop: Loop, launch: hsa.Dispatch) -> None:
    device.dispatch(launch)
    # The optimiser has assumed that only distribute is called outside a parallel region.
    for offset in (_LEVEL, _ACTIVE_LEVEL):
        device.set_word(_TEAM_STATE, int(loop.kind != "distribute"), offset)
    for name in OVERSUBSCRIPTION:
        device.set_word(name, int(loop.one_iteration_per_thread and loop.generation.switch != "parameter"))


def query_groups(work: GroupQueries) -> dict[str, object]:
    """What a function returns for each dimension, in the last group of each grid."""
    device = _device(work.code)
    parameters = [ctypes.c_uint32] if work.takes_dimension else []
    function = device.compiled.function(work.symbol, *parameters, result=CTYPES[work.result])
    results: dict[str, object] = {}
    for name, (whole, local) in work.grids.items():
        device.dispatch(hsa.dispatch(whole, local), work.code_object_version)
        for axis, size, group in zip("xyz", whole, local, strict=True):
            device.set(f"block.{axis}", (size - 1) // group)
        if work.takes_dimension:
            results[name] = [function(dimension) for dimension in range(work.dimensions)]
        else:
            results[name] = [function()]
        device.check()
    return results
