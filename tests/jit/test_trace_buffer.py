"""The shared memory, after a program was killed while it wrote or has written over it."""

import mmap
import struct

import pytest

from kabi.abi.openmp.kernel_args import KernelArgsV3
from kabi.jit import trace_buffer
from kabi.jit.trace_buffer import HEADER_SIZE, KERNEL, KERNELS_END, LAUNCH

ALL_ONES = (1 << 64) - 1
LAUNCHED = KernelArgsV3(version=3, num_args=1, ptrs=1, sizes=1, map_types=1).pack() + struct.pack(
    "<5Q", 0, 16, 4, 35, 0
)
SIZE = LAUNCH.size + len(LAUNCHED)


def record(size=SIZE, is_complete=1):
    return LAUNCH.pack(size, is_complete, HEADER_SIZE, 4, 64) + LAUNCHED


def read(records, *, name_length=4, used=None):
    memory = mmap.mmap(-1, 2 * KERNELS_END)
    memory.write(struct.pack("<4Q", 2, used or 24, used or len(records), 0) + KERNEL.pack(2, name_length) + b"axpy")
    memory[KERNELS_END : KERNELS_END + len(records)] = records
    launches, counts = trace_buffer.read(memoryview(memory))
    return [(launch.kernel, [arg.size for arg in launch.args]) for launch in launches], counts


@pytest.mark.parametrize("unfinished", [bytes(SIZE), record(is_complete=0)], ids=["reserved", "begun"])
def test_an_unfinished_record_is_stepped_over(unfinished):
    assert read(record() + unfinished + record()) == (2 * [("axpy", [4])], {"axpy": 2})


@pytest.mark.parametrize("size", [1, 32 << 20, ALL_ONES])
def test_reading_ends_at_a_size_that_no_record_has(size):
    assert read(record() + record(size), used=ALL_ONES) == ([("axpy", [4])], {"axpy": 2})


def test_a_name_ends_at_its_first_zero():
    assert read(record(), name_length=ALL_ONES, used=ALL_ONES) == ([("axpy", [4])], {"axpy": 2})
