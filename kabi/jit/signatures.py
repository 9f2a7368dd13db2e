"""Calls through a signature, and reads at an offset, in JIT-compiled code. Meant for a child process."""

import ctypes
import os
from collections.abc import Sequence

from llvmlite import ir

from kabi.abi.device import openacc
from kabi.isolate import Unrunnable
from kabi.jit.builder import I32, I64, POINTER, Builder
from kabi.jit.engine import Compiled
from kabi.jit.memory import words
from kabi.jit.plan import NOTHING, SignatureCall

# Lets a struct that is too short be read all the same.
_SPARE_BYTES = bytes(256)


def _type(name: str) -> ir.Type:
    return POINTER if name == "ptr" else ir.IntType(int(name[1:]))


def _constant(builder: Builder, type: str, value: int) -> ir.Value:
    return builder.inttoptr(I64(value), POINTER) if type == "ptr" else _type(type)(value)


def _call(address: int, arguments: Sequence[tuple[str, int]], result: ir.Type) -> int:
    """Calls an address with these types, whatever the callee declares: as a link with opaque pointers would."""
    module = ir.Module()
    report = words([0])
    builder = Builder(module, "caller", [POINTER])
    declared = ir.Function(module, ir.FunctionType(result, [_type(type) for type, _ in arguments]), "callee")
    returned = builder.call(declared, [_constant(builder, type, value) for type, value in arguments])
    if not isinstance(result, ir.VoidType):
        builder.set_word(builder.function.args[0], 0, returned)
    builder.ret_void()
    compiled = Compiled(module, {"callee": address})
    compiled.function("caller", ctypes.c_void_p)(report)
    return int(report[0])


def call_through(work: SignatureCall) -> dict[str, object]:
    """What each parameter of the callee receives from a caller that was compiled apart from it."""
    module = ir.Module()
    report = words([NOTHING] * len(work.parameters))
    builder = Builder(module, "probe", [_type(type) for type in work.parameters.values()])
    for index, value in enumerate(builder.function.args):
        builder.set_word(builder.inttoptr(I64(ctypes.addressof(report)), POINTER), index, value)
    builder.ret_void()
    callee = Compiled(module)
    _call(callee.address("probe"), work.arguments, ir.VoidType())
    return {name: hex(value) for name, value in zip(work.parameters, report, strict=True)}


def read_at(work: tuple[bytes, dict[str, tuple[int, int]]]) -> dict[str, object]:
    """Loads each (offset, bits) from the bytes, as device code does."""
    data, places = work
    module = ir.Module()
    report = words([NOTHING] * len(places))
    builder = Builder(module, "read", [POINTER, POINTER])
    target, source = builder.function.args
    for index, (offset, bits) in enumerate(places.values()):
        builder.set_word(target, index, builder.integer_at(source, offset, bits))
    builder.ret_void()
    compiled = Compiled(module)
    compiled.function("read", ctypes.c_void_p, ctypes.c_char_p)(report, data + _SPARE_BYTES)
    return {"size": len(data), **dict(zip(places, report, strict=True))}


def ask_runtime(work: tuple[str, str, Sequence[int]]) -> dict[str, object]:
    """A real OpenACC runtime's answers on this host. The argument's type is i32, i64, or ptr for Fortran's."""
    path, type, numbers = work
    try:
        library = ctypes.CDLL(os.path.abspath(path))
    except OSError as error:
        raise Unrunnable(f"it cannot be loaded here: {error}") from None
    function = library[openacc.FORTRAN_FUNCTION if type == "ptr" else openacc.FUNCTION]
    address = ctypes.cast(function, ctypes.c_void_p).value or 0
    answers: dict[str, object] = {}
    for number in numbers:
        cell = ctypes.c_int32(number)
        argument = ctypes.addressof(cell) if type == "ptr" else number
        answers[str(number)] = bool(_call(address, [(type, argument)], I32))
    return answers
