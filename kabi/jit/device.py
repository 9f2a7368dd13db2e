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
_LEVEL, _ACTIVE_LEVEL = 4, 8
_MOST_RECORDED = 1000
CTYPES: dict[str | None, Any] = {
    "ptr": ctypes.c_void_p,
    "i8": ctypes.c_uint8,
    "i32": ctypes.c_uint32,
    "i64": ctypes.c_uint64,
}


class Device:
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
        self._buffers = [ctypes.create_string_buffer(struct.pack(), 256) for struct in (launch.packet, hidden)]
        for slot, buffer in zip(("packet", "hidden"), self._buffers, strict=True):
            self.set(slot, ctypes.addressof(buffer))
        for index, axis in enumerate("xyz"):
            self.set(f"size.{axis}", launch.packet.workgroup_size[index])
            self.set(f"count.{axis}", -(-launch.packet.grid_size[index] // launch.packet.workgroup_size[index]))
        self.set("warp", 32)
        self.set_word("__oclc_ABI_version", 100 * code_object_version)

    def check(self) -> None:
        missing = ctypes.c_char_p.from_address(self.compiled.address(UNSUPPORTED))
        if name := missing.value:
            missing.value = None
            raise Unrunnable(f"it calls {name.decode()}, which kabi cannot provide on this processor")


_device = lru_cache(maxsize=1)(Device)


def run_loops(work: LoopRuns) -> dict[str, object]:
    """For each loop, the iterations of each thread that calls the entry point."""
    device, entry, results = _device(work.code), ENTRY_POINTS[work.symbol], {}
    ran: list[int] = []
    body = ctypes.CFUNCTYPE(None, CTYPES[f"i{entry.bits}"], ctypes.c_void_p)(
        lambda index, _: ran.append(index) if len(ran) < _MOST_RECORDED else None
    )
    for name, (loop, work_items, group_size) in work.loops.items():
        signature = entry.signature(loop.generation)
        function = device.compiled.function(entry.symbol, *(CTYPES[type] for type in signature.values()))
        values = {"loc": None, "fn": ctypes.cast(body, ctypes.c_void_p), "arg": None, FLAG: work.flag}
        _prepare(device, loop, hsa.dispatch((work_items, 1, 1), (group_size, 1, 1)))
        threads = []
        for item in range(0, work_items, group_size if loop.kind == "distribute" else 1):
            device.set("block.x", item // group_size)
            device.set("thread.x", item % group_size)
            function(*(values[key] if key in values else getattr(loop, key) for key in signature))
            threads.append(ran.copy())
            ran.clear()
        device.check()
        results[name] = threads
    return dict(results)


def _prepare(device: Device, loop: Loop, launch: hsa.Dispatch) -> None:
    device.dispatch(launch)
    # The optimiser has assumed that only distribute is called outside a parallel region.
    for offset in (_LEVEL, _ACTIVE_LEVEL):
        device.set_word(_TEAM_STATE, int(loop.kind != "distribute"), offset)
    for name in OVERSUBSCRIPTION:
        device.set_word(name, int(loop.one_iteration_per_thread and loop.generation.switch != "parameter"))


def query_groups(work: GroupQueries) -> dict[str, object]:
    """What a function returns for each dimension, in the last group of each grid."""
    device, results = _device(work.code), {}
    parameters = [ctypes.c_uint32] * work.takes_dimension
    function = device.compiled.function(work.symbol, *parameters, result=CTYPES[work.result])
    for name, (whole, local) in work.grids.items():
        device.dispatch(hsa.dispatch(whole, local), work.code_object_version)
        for axis, size, group in zip("xyz", whole, local, strict=True):
            device.set(f"block.{axis}", (size - 1) // group)
        results[name] = [function(*[axis] * work.takes_dimension) for axis in range(work.dimensions)]
        device.check()
    return dict(results)
