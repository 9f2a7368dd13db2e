"""HSA geometry, against the offsets and group counts measured in the device libraries."""

import struct

import pytest

from kabi.abi.device import hsa

# Partial groups along x and z, and whole ones along y.
LAUNCH = ((100, 12, 7), (64, 4, 2))


def offsets(model, *names):
    return [model.members()[name].offset for name in names]


def test_sizes():
    assert [model.size() for model in (hsa.DispatchPacket, hsa.HiddenArgsV4, hsa.HiddenArgsV5)] == [64, 56, 256]


def test_offsets():
    assert offsets(hsa.DispatchPacket, "kernel_object", "kernarg_address", "completion_signal") == [32, 40, 56]
    assert offsets(hsa.HiddenArgsV4, "global_offset", "hostcall_buffer", "multigrid_sync_arg") == [0, 24, 48]
    assert offsets(hsa.HiddenArgsV5, "global_offset", "hostcall_buffer", "heap_v1") == [40, 80, 96]
    assert offsets(hsa.HiddenArgsV5, "dynamic_lds_size", "private_base", "queue_ptr") == [120, 192, 200]


def test_the_packet_counts_work_items():
    packet = hsa.dispatch(*LAUNCH).packet.pack()
    assert struct.unpack_from("<2xH3H2x3I", packet) == (3, 64, 4, 2, 100, 12, 7)


def test_the_hidden_block_counts_whole_groups():
    hidden = hsa.dispatch(*LAUNCH).hidden.pack()
    assert struct.unpack_from("<3I3H3H", hidden) == (1, 3, 3, 64, 4, 2, 36, 0, 1)


def test_both_hold_the_number_of_dimensions():
    launch = hsa.dispatch(*LAUNCH, dimensions=2)
    assert launch.packet.setup == 2
    assert struct.unpack_from("<H", launch.hidden.pack(), 64) == (2,)


@pytest.mark.parametrize(
    ("library", "groups"),
    [
        ("libclc", [2, 3, 4, 1]),
        ("libclc-23", [2, 3, 4, 1]),
        ("ockl-v4", [2, 3, 4, 1]),
        ("ockl-v5", [2, 3, 4, 1]),
        ("openmp-19", [1, 3, 3, 1]),
        ("openmp-22", [1, 3, 3, 1]),
    ],
)
def test_groups_along_each_axis_and_one_more(library, groups):
    launch = hsa.dispatch(*LAUNCH)
    assert [hsa.COUNTERS[library].num_groups(launch, axis) for axis in range(4)] == groups


def test_where_each_library_reads_the_grid():
    mixed = hsa.Dispatch(hsa.dispatch((640, 1, 1), (64, 1, 1)).packet, hsa.dispatch((96, 1, 1), (32, 1, 1)).hidden)
    counts = {library: counter.num_groups(mixed, 0) for library, counter in hsa.COUNTERS.items()}
    assert counts == {"libclc": 10, "ockl-v4": 10, "libclc-23": 3, "ockl-v5": 3, "openmp-22": 3, "openmp-19": 20}


def test_the_largest_grid():
    launch = hsa.dispatch((2**32 - 1, 1, 1), (1024, 1, 1))
    assert hsa.COUNTERS["libclc"].num_groups(launch, 0) == 2**22


def test_the_last_group_has_the_remainder():
    launch = hsa.dispatch(*LAUNCH)
    assert [hsa.local_size(launch, 0, group) for group in range(2)] == [64, 36]
    assert [hsa.local_size(launch, 2, group) for group in range(4)] == [2, 2, 2, 1]
