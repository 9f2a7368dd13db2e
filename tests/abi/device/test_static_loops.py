"""Signatures and schedules, against what the device runtimes of LLVM 19 to 22 were measured to do."""

from itertools import product

import pytest

from kabi.abi.device.static_loops import ENTRY_POINTS, GENERATIONS, EntryPoint, Loop, entry_point


def shares(kind, num_iters, generation="C", **options):
    """The iterations of each thread of 2 blocks of 3."""
    loop = Loop(kind, GENERATIONS[generation], num_iters, blocks=2, num_threads=3, **options)
    return [loop.iterations(block, thread) for block, thread in product(range(2), range(3))]


def test_there_are_twelve_entry_points():
    assert len(ENTRY_POINTS) == 12
    assert ENTRY_POINTS["__kmpc_distribute_for_static_loop_8u"] == ("distribute_for", "8u")


@pytest.mark.parametrize(("kind", "count"), [("for", 3), ("distribute", 2), ("distribute_for", 4)])
@pytest.mark.parametrize(("suffix", "type"), [("4", "i32"), ("4u", "i32"), ("8", "i64"), ("8u", "i64")])
def test_the_types_tell_the_generation(kind, count, suffix, type):
    def generations(*types):
        return [generation.name for generation in EntryPoint(kind, suffix).generations(types)]

    old = ["ptr"] * 3 + [type] * count
    assert generations(*old) == ["A", "B"]
    assert generations(*old, "i8") == ["C"]
    assert generations(*old, type) == []


def test_the_names_of_the_parameters():
    names = " ".join(EntryPoint("distribute_for", "4").signature(GENERATIONS["C"]))
    assert names == "loc fn arg num_iters num_threads block_chunk thread_chunk one_iteration_per_thread"


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("__kmpc_for_static_loop_8", ("for", "8")),
        ("distribute", ("distribute", "4u")),
        ("distribute-for", ("distribute_for", "4u")),
        (" Distribute For ", ("distribute_for", "4u")),
        ("parallel", None),
    ],
)
def test_an_entry_point_by_name(name, entry):
    assert entry_point(name) == entry


@pytest.mark.parametrize("chunks", [{}, {"block_chunk": 3, "thread_chunk": 1}])
@pytest.mark.parametrize("generation", "BC")
def test_the_plain_path(generation, chunks):
    assert shares("distribute_for", 10, generation, **chunks) == [[0, 6], [1, 7], [2, 8], [3, 9], [4], [5]]


def test_generation_a_runs_one_more():
    assert shares("distribute_for", 10, "A")[4] == [4, 10]
    assert shares("distribute_for", 0, "A") == [[0], [], [], [], [], []]


def test_the_chunked_path():
    first_block = [[0, 1, 14, 15], [1, 2, 15, 16], [2, 3, 16, 17]]
    second_block = [[6, 7, 20, 21], [7, 8, 21, 22], [8, 9, 22, 23]]
    assert shares("distribute_for", 24, block_chunk=6, thread_chunk=2) == first_block + second_block


def test_a_block_chunk_alone_takes_the_chunked_path():
    assert shares("distribute_for", 8, block_chunk=2) == [[0, 5], [1, 6], [], [2, 7], [3], []]


def test_a_thread_chunk_is_cut_to_what_the_block_has_left():
    assert shares("distribute_for", 10, thread_chunk=2) == [[0, 1, 8, 9], [1, 8], [], [3, 4], [4], []]


@pytest.mark.parametrize("generation", "BC")
def test_one_iteration_per_thread(generation):
    def once(num_iters, **chunks):
        return shares("distribute_for", num_iters, generation, one_iteration_per_thread=True, **chunks)

    assert once(10) == [[0], [1], [2], [3], [4], [5]]
    assert once(4) == [[0], [1], [2], [3], [], []]
    assert once(24, block_chunk=6, thread_chunk=2) == [[0], [1], [2], [6], [7], [8]]
    assert once(10, thread_chunk=2) == [[0], [1], [], [3], [4], []]


def test_generation_a_has_no_one_iteration_mode():
    assert shares("distribute_for", 10, "A", one_iteration_per_thread=True)[0] == [0, 6]


@pytest.mark.parametrize("thread_chunk", [0, 1])
def test_each_block_runs_all_of_a_for_loop(thread_chunk):
    assert shares("for", 7, thread_chunk=thread_chunk) == [[0, 3, 6], [1, 4], [2, 5]] * 2


@pytest.mark.parametrize("block_chunk", [0, 1])
def test_distribute_goes_by_the_block_alone(block_chunk):
    assert shares("distribute", 5, block_chunk=block_chunk) == [[0, 2, 4]] * 3 + [[1, 3]] * 3


@pytest.mark.parametrize(("kind", "chunk"), [("for", "thread_chunk"), ("distribute", "block_chunk")])
def test_a_chunk_that_runs_nothing(kind, chunk):
    assert shares(kind, 10, **{chunk: 2}) == [[]] * 6
