"""Kernels that write down what they receive, one for each convention."""

from llvmlite import ir

from kabi.jit.builder import I64, POINTER, Builder
from kabi.jit.plan import Probe


def emit_probe(module: ir.Module, probe: Probe, report: int, name: str = "kernel") -> ir.Function:
    """Emits a kernel that stores its own parameters at the address `report`, in order, and then its dyn_ptr."""
    count = len(probe.roles)
    builder = Builder(module, name, [I64] * count if probe.form == "parameters" else [POINTER])
    builder.function.attributes.add("noinline")
    values = list(builder.function.args)
    if probe.form != "parameters":
        values = [builder.word(values[0], index) for index in range(count)]
    if probe.form == "pointers":
        values = [builder.word(builder.inttoptr(address, POINTER), 0) for address in values]
    if probe.dyn_ptr == "first":
        values = [*values[1:], values[0]]
    target = builder.inttoptr(I64(report), POINTER)
    for index, value in enumerate(values):
        builder.set_word(target, index, value)
    builder.ret_void()
    return builder.function
