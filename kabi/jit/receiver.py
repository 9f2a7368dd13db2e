"""Compiled code that reports all that a runtime is handed. Meant for a child process.

It reads by the layout that it is given, and knows nothing of the struct models that packed the bytes.
"""

import ctypes
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from llvmlite import ir

from kabi.jit.builder import I64, POINTER, Builder
from kabi.jit.engine import Compiled
from kabi.jit.memory import LaunchInMemory, words
from kabi.jit.plan import NOTHING, Handover, Layout, PackedStruct

# The arrays, in the order of the words that are reported for each entry.
_ARRAYS = ("map_types", "sizes", "bases", "ptrs", "names", "mappers")
# Lets a struct that is too short be read all the same.
_SPARE_BYTES = bytes(256)


def read_fields(struct: PackedStruct) -> dict[str, Any]:
    """The struct's size, and its members as compiled code finds them."""
    return {"size": len(struct.data), **_fields(struct)}


def receive(handover: Handover) -> dict[str, object]:
    """The kernel that a launch names, the struct's members, and each entry's six values."""
    memory = LaunchInMemory(handover.launch)
    struct = PackedStruct(memory.struct.pack(), handover.layout)
    fields = _fields(struct)
    report = words([NOTHING] * (1 + len(_ARRAYS) * fields["num_args"]))
    read_entries = _compiled(struct.layout).function("read_entries", ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
    read_entries(report, memory.region, struct.data + _SPARE_BYTES)

    def text_at(address: int) -> str | None:
        return memory.texts.get(address, hex(address)) if address else None

    reported = iter(report)
    received: dict[str, object] = {"kernel": text_at(next(reported))}
    received |= {name: value for name, value in fields.items() if name not in _ARRAYS}
    received["flags"] = hex(fields["flags"])
    for index in range(fields["num_args"]):
        map_type, size, base, ptr, name, mapper = islice(reported, len(_ARRAYS))
        received[f"entry {index}"] = {
            "map_type": hex(map_type),
            "size": size,
            "base": hex(base),
            "ptr": hex(ptr),
            "name": text_at(name),
            "mapper": hex(mapper),
        }
    return received


def _fields(struct: PackedStruct) -> dict[str, Any]:
    report = words([NOTHING] * sum(field.length for field in struct.layout))
    read = _compiled(struct.layout).function("read_fields", ctypes.c_void_p, ctypes.c_char_p)
    read(report, struct.data + _SPARE_BYTES)
    reported = iter(report)
    fields: dict[str, Any] = {}
    for field in struct.layout:
        values = list(islice(reported, field.length))
        fields[field.name] = values if field.length > 1 else values[0]
    return fields


@cache
def _compiled(layout: Layout) -> Compiled:
    module = ir.Module()
    _emit_field_reader(module, layout)
    _emit_entry_reader(module, layout)
    return Compiled(module)


def _scalars(layout: Layout) -> Iterator[tuple[int, int]]:
    """The offset and the bits of each integer in the struct."""
    for field in layout:
        for index in range(field.length):
            yield field.offset + index * field.bits // 8, field.bits


def _emit_field_reader(module: ir.Module, layout: Layout) -> None:
    """Emits `read_fields(report, struct)`, which stores each integer of the struct as a word."""
    builder = Builder(module, "read_fields", [POINTER, POINTER])
    report, struct = builder.function.args
    for index, (offset, bits) in enumerate(_scalars(layout)):
        builder.set_word(report, index, builder.integer_at(struct, offset, bits))
    builder.ret_void()


def _emit_entry_reader(module: ir.Module, layout: Layout) -> None:
    """Emits `read_entries(report, region, struct)`, which stores the region's id and then each entry's words."""
    builder = Builder(module, "read_entries", [POINTER, POINTER, POINTER])
    report, region, struct = builder.function.args
    members = {field.name: builder.integer_at(struct, field.offset, field.bits) for field in layout}
    builder.set_word(report, 0, region)
    rows = builder.word_address(report, 1)
    with builder.counting(builder.widened(members["num_args"])) as index:
        row = builder.word_address(rows, builder.mul(index, I64(len(_ARRAYS))))
        for column, name in enumerate(_ARRAYS):
            # A null array reads as an array of nulls.
            builder.set_word(row, column, I64(0))
            with builder.if_then(builder.icmp_unsigned("!=", members[name], I64(0))):
                array = builder.inttoptr(members[name], POINTER)
                builder.set_word(row, column, builder.word(array, index))
    builder.ret_void()
