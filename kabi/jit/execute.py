"""Runs a launch through the launcher, into a probe kernel. Meant for a child process."""

import ctypes
from typing import Any

from llvmlite import ir

from kabi.abi.openmp.kernel_args import KernelArgsV0
from kabi.jit import launcher
from kabi.jit.engine import Compiled
from kabi.jit.memory import LaunchInMemory, words
from kabi.jit.plan import NOTHING, Run, value_name
from kabi.jit.probes import emit_probe


def run_launch(run: Run) -> dict[str, object]:
    """The label and the count that the launcher found, and the value that each parameter received."""
    memory = LaunchInMemory(run.launch)
    struct = memory.struct
    # The launcher may add one value of its own.
    room = max(len(run.launch.args or ()) + 1, len(run.probe.roles))
    scratch = words([NOTHING] * (launcher.VALUES + room))
    # A kernel that takes more values than were passed finds "nothing" behind the spare pointers.
    nothing = words([NOTHING])
    pointers = words([ctypes.addressof(nothing)] * room)
    report = words([NOTHING] * room)

    module = ir.Module()
    kernel = emit_probe(module, run.probe, ctypes.addressof(report))
    launcher.emit_launcher(module, type(struct), run.runtime, kernel, run.probe.form)
    compiled = Compiled(module)

    arguments: list[Any] = [scratch, pointers]
    if isinstance(struct, KernelArgsV0):
        arguments += struct.model_dump().values()
    else:
        arguments.append(struct.pack())
    launch = compiled.function("launch", *[ctypes.c_void_p] * len(arguments))
    launch(*arguments)
    received = dict(zip(run.probe.roles, map(value_name, report), strict=False))
    return {"label": scratch[launcher.LABEL], "passed": scratch[launcher.COUNT], **received}
