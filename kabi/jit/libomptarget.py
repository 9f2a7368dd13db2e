"""Launches a probe kernel through a real libomptarget, on its host plugin. Meant for a child process."""

import ctypes
import os
import resource
from functools import cache
from struct import Struct
from typing import Any

from llvmlite import ir

from kabi.abi.openmp.kernel_args import STRUCTS, KernelArgsV0
from kabi.abi.openmp.versions import NO_TEAMS
from kabi.isolate import Unrunnable
from kabi.jit import shared_object
from kabi.jit.memory import LaunchInMemory, words
from kabi.jit.plan import ALL_ONES, NOTHING, Probe, RealRun, value_name
from kabi.jit.probes import emit_probe

# The region's id, its name, a size and flags. Every release takes this 32-byte form.
_ENTRY = Struct("<4Q")
# An image's start and end, and those of its entries.
_IMAGE = Struct("<4Q")
# The number of images, their address, and the start and end of the entries.
_DESCRIPTOR = Struct("<4Q")
_LAST_RELEASE_TO_NEED_REQUIRES = 18
_REQUIRES_NOTHING = 1
_NO_LOCATION = 0
_FIRST_DEVICE = 0
_ANY_THREADS = 0

# The runtime keeps pointers to all that is registered with it.
_kept: list[Any] = []


@cache
def _load(path: str, release: int) -> ctypes.CDLL:
    # A refusal aborts the process, and should leave no core file.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    beside = (os.path.join(os.path.dirname(path), name) for name in ("libomp.so.5", "libomp.so"))
    libomp = next(filter(os.path.exists, beside), "libomp.so.5")
    try:
        # 15 and 16 use libomp without naming it.
        ctypes.CDLL(libomp, ctypes.RTLD_GLOBAL)
        runtime = ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
    except OSError as error:
        # The library's own failure, if it has one, says more than libomp's.
        try:
            ctypes.CDLL(path)
        except OSError as own:
            raise Unrunnable(f"it cannot be loaded here: {own}") from None
        raise Unrunnable(f"it cannot be loaded here: {error}") from None
    if release <= _LAST_RELEASE_TO_NEED_REQUIRES:
        runtime["__tgt_register_requires"](ctypes.c_int64(_REQUIRES_NOTHING))
    return runtime


def _held(data: bytes) -> int:
    """The address of a NUL-terminated copy that lives as long as the process."""
    buffer = ctypes.create_string_buffer(data, len(data) + 1)
    _kept.append(buffer)
    return ctypes.addressof(buffer)


def _image_entry(name: str) -> str:
    """A kernel's entry in the image's own table, as IR. Releases up to 15 need that table."""
    return (
        f'@{name}.name = private constant [{len(name) + 1} x i8] c"{name}\\00"\n'
        f"@{name}.entry = global {{ptr, ptr, i64, i64}} {{ptr @{name}, ptr @{name}.name, i64 0, i64 0}}, "
        'section "omp_offloading_entries", align 8\n'
    )


def _descriptor(image: bytes, entries: bytes) -> int:
    """The address of what `__tgt_register_lib` takes, for one image."""
    image_start = _held(image)
    entries_start = _held(entries)
    entries_end = entries_start + len(entries)
    images = _held(_IMAGE.pack(image_start, image_start + len(image), entries_start, entries_end))
    return _held(_DESCRIPTOR.pack(1, images, entries_start, entries_end))


@cache
def _register(runtime: ctypes.CDLL, probes: tuple[Probe, ...]) -> tuple[dict[Probe, int], Any]:
    """Each probe's region id, and where they all report. One image holds them, since 18 loads no later one."""
    module = ir.Module()
    report = words([NOTHING] * (1 + max(probe.own for probe in probes)))
    regions = {probe: _held(b"\0") for probe in probes}
    host_entries = b""
    image_entries = ""
    for index, probe in enumerate(probes):
        name = f"probe{index}"
        emit_probe(module, probe, ctypes.addressof(report), name)
        host_entries += _ENTRY.pack(regions[probe], _held(name.encode()), 0, 0)
        image_entries += _image_entry(name)
    image = shared_object.link(f"{module}\n{image_entries}")
    runtime["__tgt_register_lib"](ctypes.c_void_p(_descriptor(image, host_entries)))
    return regions, report


def with_device(path: str, release: int) -> ctypes.CDLL:
    """The runtime, with an image registered: it has no device before that."""
    runtime = _load(path, release)
    _register(runtime, (Probe(0, "none", "parameters"),))
    if runtime["omp_get_num_devices"]() < 1:
        raise Unrunnable("it has no device; the runtime may lack its host plugin")
    return runtime


def launch(work: RealRun) -> list[str]:
    """What the probe's parameters received."""
    runtime = _load(work.path, work.release)
    regions, report = _register(runtime, work.all_probes)
    region = regions[work.probe]
    report[:] = [NOTHING] * len(report)
    memory = LaunchInMemory(work.launch)
    if isinstance(memory.struct, KernelArgsV0):
        function = runtime["__tgt_target_mapper"]
        arguments = [region, *memory.struct.model_dump().values()]
    else:
        function = runtime["__tgt_target_kernel"]
        # Some releases read and write past a version 1 struct.
        packed = memory.struct.pack().ljust(STRUCTS[max(STRUCTS)].size(), b"\0")
        arguments = [NO_TEAMS, _ANY_THREADS, region, _held(packed)]
    status = function(*map(ctypes.c_void_p, [_NO_LOCATION, _FIRST_DEVICE, *arguments]))
    if status != 0:
        raise Unrunnable("no device took the probe's image; the runtime may lack its host plugin")
    # Without a reduction, the launch environment is all-ones.
    return ["dyn_ptr" if value == ALL_ONES else value_name(value) for value in report[: work.probe.own]]
