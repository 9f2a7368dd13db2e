"""Launches a probe kernel through a real libomptarget, on its host plugin. Meant for a child process."""

import ctypes
import itertools
import os
import resource
from functools import cache
from struct import pack
from typing import Any

from llvmlite import ir

from kabi.abi.kernel_args import STRUCTS, KernelArgsV0
from kabi.isolate import Unrunnable
from kabi.jit import shared_object
from kabi.jit.execute import in_memory, words
from kabi.jit.plan import ALL_ONES, NOTHING, RealRun, value_name
from kabi.jit.probes import emit_probe

_numbers = itertools.count()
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
    except OSError:
        try:
            ctypes.CDLL(path)
        except OSError as own:
            error = own
        raise Unrunnable(f"it cannot be loaded here: {error}") from None
    if release <= 18:
        runtime["__tgt_register_requires"](ctypes.c_int64(1))
    return runtime


def _held(data: bytes) -> int:
    _kept.append(buffer := ctypes.create_string_buffer(data, len(data) + 1))
    return ctypes.addressof(buffer)


def _register(runtime: ctypes.CDLL, work: RealRun, report: int) -> int:
    """Builds an image with the probe, and returns the id of its region."""
    module, name = ir.Module(), f"probe{next(_numbers)}"
    emit_probe(module, work.probe, report, name)
    # Runtimes up to 15 look for the kernel in a table inside the image.
    table = (
        f'@name = private constant [{len(name) + 1} x i8] c"{name}\\00"\n'
        f"@entry = global {{ptr, ptr, i64, i64}} {{ptr @{name}, ptr @name, i64 0, i64 0}}, "
        'section "omp_offloading_entries"\n'
    )
    image = shared_object.link(f"{module}\n{table}")
    region, start = _held(b"\0"), _held(image)
    # Every release takes the 32-byte form of an entry.
    entry = _held(pack("<4Q", region, _held(name.encode()), 0, 0))
    images = _held(pack("<4Q", start, start + len(image), entry, entry + 32))
    runtime["__tgt_register_lib"](ctypes.c_void_p(_held(pack("<4Q", 1, images, entry, entry + 32))))
    return region


def launch(work: RealRun) -> list[str]:
    """What the probe's parameters received."""
    runtime, report = _load(work.path, work.release), words([NOTHING] * (work.probe.own + 1))
    region = _register(runtime, work, ctypes.addressof(report))
    struct, _arrays = in_memory(work.launch)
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
