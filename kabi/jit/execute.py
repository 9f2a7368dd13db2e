"""Packs a launch, and runs it through JIT-compiled code. Meant for a child process."""

import ctypes
from collections.abc import Sequence
from typing import Any

from llvmlite import ir

from kabi.abi.openmp.kernel_args import ARRAYS, STRUCTS, KernelArgs, KernelArgsV0
from kabi.jit import launcher
from kabi.jit.engine import Compiled
from kabi.jit.plan import NOTHING, Run, value_name
from kabi.jit.probes import emit_probe
from kabi.model.launch import Launch

_WORD = ctypes.c_uint64


def words(values: Sequence[int]) -> "ctypes.Array[ctypes.c_uint64]":
    return (_WORD * len(values))(*values)


def in_memory(launch: Launch) -> tuple[KernelArgs, list[Any]]:
    """The launch's struct, and the arrays that it points at, which must outlive it."""
    struct, args = STRUCTS[launch.version or 0], launch.args or ()
    columns = ("bases", "ptrs", "sizes", "map_types") if args else ()
    arrays = {name: words([getattr(arg, ARRAYS[name]) or 0 for arg in args]) for name in columns}
    members = {"version": launch.version, "num_args": launch.num_args}
    members |= {name: ctypes.addressof(array) for name, array in arrays.items()}
    return struct(**{name: members[name] for name in struct.members() if name in members}), list(arrays.values())


def run_launch(run: Run) -> dict[str, object]:
    """The label and the count that the launcher found, and the value that each parameter received."""
    struct, _arrays = in_memory(run.launch)
    room = max(len(run.launch.args or ()) + 1, len(run.probe.roles))
    scratch, pointers = words([NOTHING] * (launcher.VALUES + room)), words([0] * room)
    report, module = words([NOTHING] * room), ir.Module()
    kernel = emit_probe(module, run.probe, ctypes.addressof(report))
    launcher.emit_launcher(module, type(struct), run.runtime, kernel, run.probe.form)
    arguments: list[Any] = [struct.pack()]
    if isinstance(struct, KernelArgsV0):
        arguments = list(struct.model_dump().values())
    compiled = Compiled(module)
    compiled.function("launch", *[ctypes.c_void_p] * (2 + len(arguments)))(scratch, pointers, *arguments)
    received = dict(zip(run.probe.roles, map(value_name, report), strict=False))
    return {"label": scratch[launcher.LABEL], "passed": scratch[launcher.COUNT], **received}


def read_fields(struct: KernelArgs) -> dict[str, object]:
    """The struct's members, as compiled code finds them in its packed bytes."""
    module, members = ir.Module(), struct.members().values()
    launcher.emit_field_reader(module, type(struct))
    report, compiled = words([NOTHING] * sum(member.ctype.count for member in members)), Compiled(module)
    compiled.function("read_fields", ctypes.c_void_p, ctypes.c_char_p)(report, struct.pack())
    scalars = iter(report)
    return {m.name: [next(scalars) for _ in m.scalar_offsets] if m.ctype.count > 1 else next(scalars) for m in members}
