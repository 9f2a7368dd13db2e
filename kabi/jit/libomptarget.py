"""Launches a probe kernel through a real libomptarget, on its host plugin. Meant for a child process."""

import ctypes
import os
import resource
from functools import cache
from struct import pack
from typing import Any

from llvmlite import ir

from kabi.abi.openmp.kernel_args import STRUCTS, KernelArgsV0
from kabi.isolate import Unrunnable
from kabi.jit import shared_object
from kabi.jit.memory import LaunchInMemory, words
from kabi.jit.plan import ALL_ONES, NOTHING, Probe, RealRun, value_name
from kabi.jit.probes import emit_probe

# The runtime keeps pointers to all that is registered with it.
_kept: list[Any] = []


@cache
def _load(path: str, release: int) -> ctypes.CDLL:
    # A refusal aborts the process, and should leave no core file.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    beside = (os.path.join(os.path.dirname(path), name) for name in ("libomp.so.5", "libomp.so"))
    try:
        # 15 and 16 use libomp without naming it.
        ctypes.CDLL(next(filter(os.path.exists, beside), "libomp.so.5"), ctypes.RTLD_GLOBAL)
        runtime = ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
    except OSError as error:
        # The library's own failure, if it has one, says more than libomp's.
        try:
            ctypes.CDLL(path)
        except OSError as own:
            raise Unrunnable(f"it cannot be loaded here: {own}") from None
        raise Unrunnable(f"it cannot be loaded here: {error}") from None
    if release <= 18:
        runtime["__tgt_register_requires"](ctypes.c_int64(1))
    return runtime


def _held(data: bytes) -> int:
    _kept.append(buffer := ctypes.create_string_buffer(data, len(data) + 1))
    return ctypes.addressof(buffer)


@cache
def _register(runtime: ctypes.CDLL, probes: tuple[Probe, ...]) -> tuple[dict[Probe, int], Any]:
    """Each probe's region id, and where they all report. One image holds them, since 18 loads no later one."""
    module, report = ir.Module(), words([NOTHING] * (1 + max(probe.own for probe in probes)))
    regions, entries, table = {probe: _held(b"\0") for probe in probes}, b"", ""
    for index, probe in enumerate(probes):
        name = f"probe{index}"
        emit_probe(module, probe, ctypes.addressof(report), name)
        # Every release takes the 32-byte form of an entry. Up to 15, the image needs a table of its own as well.
        entries += pack("<4Q", regions[probe], _held(name.encode()), 0, 0)
        table += (
            f'@{name}.name = private constant [{len(name) + 1} x i8] c"{name}\\00"\n'
            f"@{name}.entry = global {{ptr, ptr, i64, i64}} {{ptr @{name}, ptr @{name}.name, i64 0, i64 0}}, "
            'section "omp_offloading_entries", align 8\n'
        )
    image = shared_object.link(f"{module}\n{table}")
    start, first = _held(image), _held(entries)
    images = _held(pack("<4Q", start, start + len(image), first, first + len(entries)))
    runtime["__tgt_register_lib"](ctypes.c_void_p(_held(pack("<4Q", 1, images, first, first + len(entries)))))
    return regions, report


def launch(work: RealRun) -> list[str]:
    """What the probe's parameters received."""
    runtime = _load(work.path, work.release)
    regions, report = _register(runtime, work.all_probes)
    region, report[:] = regions[work.probe], [NOTHING] * len(report)
    memory = LaunchInMemory(work.launch)
    struct = memory.struct
    if isinstance(struct, KernelArgsV0):
        function, arguments = runtime["__tgt_target_mapper"], [region, *struct.model_dump().values()]
    else:
        # Some releases read and write past a version 1 struct.
        packed = _held(struct.pack().ljust(STRUCTS[max(STRUCTS)].size(), b"\0"))
        function, arguments = runtime["__tgt_target_kernel"], [0xFFFFFFFF, 0, region, packed]
    if function(*map(ctypes.c_void_p, [0, 0, *arguments])):
        raise Unrunnable("no device took the probe's image; the runtime may lack its host plugin")
    # Without a reduction, the launch environment is all-ones.
    return ["dyn_ptr" if value == ALL_ONES else value_name(value) for value in report[: work.probe.own]]
