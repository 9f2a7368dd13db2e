"""The shared memory, after a program was killed while it wrote or has written over it."""

import struct

import pytest

import kabi
from kabi.abi.openmp.kernel_args import STRUCTS, KernelArgsV1
from kabi.jit.tracer import layout
from kabi.jit.tracer.native import calls
from kabi.jit.words import WORD, fields_of
from tests.traced import KEPT, NOTES_SIZE, memory_after, program_that_writes


def read_with(field, value):
    """The trace of three launches, after one word of the second's event has been changed."""
    data = bytearray(memory_after("program.launch(3)"))
    struct.pack_into(
        "<q", data, NOTES_SIZE + layout.EVENT_SIZE + WORD * list(fields_of(layout.Event)).index(field), value
    )
    with program_that_writes(bytes(data)):
        return kabi.trace("program", max_launches=KEPT)


def test_sound_memory_is_not_cut():
    trace = read_with("thread", 7)
    assert ([launch.sequence for launch in trace.launches], trace.launches[1].thread, trace.cut) == ([0, 1, 2], 7, None)


@pytest.mark.parametrize(
    ("field", "value"),
    [("stamp", 0), ("process", 1), ("body", -2), ("body_size", 1), ("body_size", 1 << 40), ("added", -2)],
)
def test_a_damaged_event_is_left_out_and_cuts_the_trace(field, value):
    trace = read_with(field, value)
    assert [launch.sequence for launch in trace.launches] == [0, 2]
    assert (trace.cut, trace.counts) == (kabi.Cut(launches=1, data_calls=0, whole_from=0, whole_until=1), {"axpy": 3})


def test_the_tracer_copies_the_struct_as_the_model_lays_it_out():
    last = list(STRUCTS[max(STRUCTS)].members().values())[-1]
    assert (KernelArgsV1.size(), last.offset + last.size) == (calls.SHORT_STRUCT_SIZE, calls.STRUCT_SIZE)
