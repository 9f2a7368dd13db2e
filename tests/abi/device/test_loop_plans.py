"""Whole loops: which threads are listed, and which iterations are lost, repeated or run in excess."""

import pytest

from kabi.abi.device import loop_plans
from kabi.abi.device.static_loops import GENERATIONS, EntryPoint, Loop
from kabi.model.errors import KabiError


def loop(num_iters, kind="distribute_for", generation="C", blocks=2, threads=3, **options):
    return Loop(kind, GENERATIONS[generation], num_iters, blocks, threads, **options)


def plan(loop, groups=None, last=None):
    return loop_plans.plan(EntryPoint(loop.kind, "4u"), loop, groups or loop.blocks, last or loop.num_threads)


def faults(plan):
    return {name: getattr(plan, name) for name in ("lost", "repeated", "beyond") if getattr(plan, name)}


def shares(plan):
    return {(work.block, work.thread): list(work.iterations) for work in plan.threads}


def test_a_sound_loop():
    found = plan(loop(8))
    assert found.entry_point == "__kmpc_distribute_for_static_loop_4u"
    assert (found.generation, found.iterations) == ("C", 8)
    assert shares(found) == {(0, 0): [0, 6], (0, 1): [1, 7], (0, 2): [2], (1, 0): [3], (1, 1): [4], (1, 2): [5]}
    assert (found.lost, found.repeated, found.beyond) == ([], [], [])


def test_a_plain_share_takes_no_memory():
    assert plan(loop(600)).threads[0].iterations == range(0, 600, 6)


def test_too_few_threads_for_one_iteration_each():
    assert faults(plan(loop(10, one_iteration_per_thread=True))) == {"lost": [6, 7, 8, 9]}


def test_generation_a_runs_past_the_end():
    assert faults(plan(loop(10, generation="A"))) == {"beyond": [10]}


def test_an_excess_iteration_that_is_not_run_is_not_lost():
    assert faults(plan(loop(2, "for", "A", thread_chunk=2))) == {"lost": [0, 1]}


def test_chunks_lose_and_repeat():
    found = plan(loop(24, block_chunk=6, thread_chunk=2))
    assert shares(found)[1, 2] == [8, 9, 22, 23]
    assert faults(found) == {"lost": [4, 5, 10, 11, 12, 13, 18, 19], "repeated": [1, 2, 7, 8, 15, 16, 21, 22]}


def test_three_blocks_repeat_a_for_loop():
    assert faults(plan(loop(4, "for", blocks=3))) == {"repeated": [0, 1, 2, 3]}


def test_a_partial_group_that_the_runtime_does_not_count():
    found = plan(loop(8), groups=3, last=1)
    assert list(shares(found))[-2:] == [(1, 2), (2, 0)]
    assert faults(found) == {"repeated": [6]}


def test_only_main_threads_call_distribute():
    assert shares(plan(loop(5, "distribute"))) == {(0, 0): [0, 2, 4], (1, 0): [1, 3]}


@pytest.mark.parametrize(("limit", "listed"), [(9, 9), (8, 4)])
def test_idle_threads_are_listed_only_in_a_small_grid(limit, listed, monkeypatch):
    monkeypatch.setattr(loop_plans, "_IDLE_LISTED_UP_TO", limit)
    found = plan(loop(4, blocks=3))
    assert len(found.threads) == listed
    assert faults(found) == {}


def test_a_huge_grid_lists_only_its_busy_threads():
    assert shares(plan(loop(2, blocks=2**31, threads=1024))) == {(0, 0): [0], (0, 1): [1]}


@pytest.mark.parametrize(
    ("sized", "work"),
    [
        pytest.param(loop(5, "for"), 10, id="each block lists every iteration"),
        pytest.param(loop(100), 6, id="every thread is busy"),
        pytest.param(loop(9, blocks=50, block_chunk=2), 12, id="four blocks have a whole chunk"),
        pytest.param(loop(100, "distribute", blocks=5), 5, id="one thread a block"),
    ],
)
def test_the_limit_on_a_plan(sized, work, monkeypatch):
    monkeypatch.setattr(loop_plans, "_MAX_WORK", work)
    assert plan(sized).threads
    monkeypatch.setattr(loop_plans, "_MAX_WORK", work - 1)
    with pytest.raises(KabiError, match=f"more than {work - 1} threads or iterations"):
        plan(sized)


@pytest.mark.parametrize(
    ("noted", "groups", "words"),
    [
        (loop(9, "for"), 2, "each block runs all of it"),
        (loop(9), 3, "it strides by 2, although 3 run"),
        (loop(9, generation="A", one_iteration_per_thread=True), 2, "generation A has no one-iteration mode"),
        (loop(9, generation="B", one_iteration_per_thread=True), 2, "in generation B, the oversubscription globals"),
    ],
)
def test_a_note(noted, groups, words):
    (note,) = loop_plans.notes(noted, groups)
    assert words in note


@pytest.mark.parametrize(
    ("plain", "groups"),
    [
        (loop(9, "for"), 1),
        (loop(9, generation="A"), 2),
        (loop(9, generation="B"), 2),
        (loop(9, one_iteration_per_thread=True), 2),
    ],
)
def test_no_note(plain, groups):
    assert list(loop_plans.notes(plain, groups)) == []
