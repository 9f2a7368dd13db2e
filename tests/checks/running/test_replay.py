"""Processes, threads, cut traces, loops and the bytes moved."""

import random
from dataclasses import replace

import pytest

from kabi.checks.running import replay
from kabi.checks.running.device import Device
from kabi.checks.running.loops import Stretch
from kabi.model.run import Cut, Moved
from tests.checks.running.runs import (
    PID,
    PROCESS,
    SIZE,
    A,
    B,
    arg,
    begin,
    codes,
    end,
    hashed,
    judged,
    launch,
    memory,
    pointer,
    update,
)

ENTER = begin(arg("to"), contents=hashed(1))
EXIT = end(arg())
CHANGED = launch(arg("to"), contents=hashed(2))


def test_a_fork_inherits_mappings_and_does_not_leak_them():
    child = replace(PROCESS, pid=8, since=1, forked_from=PID)
    calls = [ENTER, EXIT, launch(pointer(), pid=8)]
    assert codes(*calls, processes=[PROCESS, child]) == []
    assert codes(*calls, processes=[PROCESS, replace(child, since=2)]) == ["unmapped-pointer"]


def test_an_exec_begins_with_an_empty_table():
    processes = [replace(PROCESS, exited=None), replace(PROCESS, since=1)]
    assert codes(ENTER, launch(pointer()), processes=processes) == ["unmapped-pointer"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (launch(pointer()), launch(arg("to"))),
        (launch(pointer()), ENTER),
        (EXIT, ENTER),
    ],
)
def test_no_finding_rests_on_the_order_of_overlapping_calls(first, second):
    assert codes(first, replace(second, thread=2))
    verdicts = judged(replace(first, overlaps_until=1), replace(second, thread=2))
    assert (verdicts.findings, verdicts.moved) == ([], Moved())
    assert "several threads" in verdicts.caveats[0]


def test_an_update_that_overlaps_a_launch_may_have_come_first():
    fresh = update(arg("to"), contents=hashed(2), thread=2)
    assert codes(ENTER, CHANGED, fresh, EXIT) == ["stale-copy"]
    assert codes(ENTER, replace(CHANGED, overlaps_until=2), fresh, EXIT) == []


def test_threads_with_a_device_each_race_only_in_what_comes_back():
    def judged_beside(other):
        return codes(ENTER, replace(CHANGED, overlaps_until=2), replace(other, thread=2), EXIT)

    assert judged_beside(launch(arg("to"), device=1)) == ["stale-copy"]
    assert judged_beside(launch(arg("from"), device=1)) == []
    assert judged_beside(launch(arg("to"), device=0)) == []


def test_overlapping_calls_hide_nothing_that_any_order_shows():
    both = (pointer(), pointer(B, name="q"))
    assert codes(ENTER, launch(*both, overlaps_until=2), launch(*both, thread=2)) == [
        "unmapped-pointer",
        "leaked-mapping",
    ]


@pytest.mark.parametrize(
    ("calls", "cut", "found"),
    [
        ([ENTER, CHANGED], Cut(launches=1, data_calls=1, whole_from=0, whole_until=2), ["stale-copy"]),
        ([ENTER, CHANGED], Cut(launches=0, data_calls=1, whole_from=0, whole_until=1), []),
        ([ENTER, launch(arg("from")), EXIT], Cut(launches=1, data_calls=0, whole_from=0, whole_until=2), []),
        ([ENTER, CHANGED], Cut(launches=1, data_calls=0, whole_from=1, whole_until=2), ["leaked-mapping"]),
        ([launch(), launch(pointer())], Cut(launches=1, data_calls=1, whole_from=1, whole_until=2), []),
        ([launch(), launch(pointer())], Cut(launches=0, data_calls=0, memory_calls=1, whole_from=0, whole_until=1), []),
    ],
)
def test_a_cut_trace_gives_only_what_it_proves_and_says_so(calls, cut, found):
    verdicts = judged(*calls, cut=cut)
    assert [finding.code for finding in verdicts.findings] == found
    assert ("the trace lacks" in verdicts.gaps[0], verdicts.moved) == (True, Moved())


def test_an_entry_without_an_address_ends_the_replay():
    verdicts = judged(begin(arg("to", ptr=None)), launch(pointer()))
    assert (verdicts.findings, len(verdicts.gaps)) == ([], 1)


def test_the_bytes_moved():
    calls = [ENTER, update(arg("from", size=8)), launch(arg("to private", B, 12)), end(arg("from", size=100))]
    assert judged(*calls).moved == Moved(SIZE + 12, 108)


@pytest.mark.parametrize(
    "call",
    [
        launch(arg("to private", A, 12), arg("to private", B, 5)),
        update(arg("to non_contig")),
        memory("copy", B, 8),
        launch(arg("to"), ran_on=None),
    ],
)
def test_bytes_that_a_replay_cannot_know(call):
    assert judged(call).moved == Moved()


def random_call(choices):
    ptr = choices.choice((A, B))
    entry = choices.choice([pointer(ptr), *(arg(words, ptr) for words in ("to", "from", "always to", "delete"))])
    contents = hashed(choices.randrange(2), choices.randrange(2), ptr)
    return choices.choice((launch, launch, begin, end, update))(entry, contents=contents)


@pytest.mark.parametrize("seed", range(40))
def test_counting_a_loops_rounds_equals_walking_them(seed, monkeypatch):
    choices = random.Random(seed)
    calls = []
    for _ in range(4):
        calls += [random_call(choices) for _ in range(choices.randint(1, 5))] * choices.choice((1, 40))
    counted = judged(*calls)
    monkeypatch.setattr(replay, "stretches", lambda steps: [Stretch(steps, 1)])
    assert counted == judged(*calls)


def test_a_loop_whose_values_and_results_change_is_not_walked(monkeypatch):
    walked = []
    end_of = Device.end
    monkeypatch.setattr(Device, "end", lambda *arguments: walked.append(end_of(*arguments)))
    loop = [launch(arg("literal", step, 4), arg("tofrom"), contents=hashed(step, step + 1)) for step in range(1000)]
    assert judged(*loop).moved == Moved(1000 * SIZE, 1000 * SIZE)
    assert len(walked) < 10


def test_repeats_are_counted_in_each_process():
    again = launch(arg("to"), contents=hashed(1))
    processes = [PROCESS, replace(PROCESS, pid=8)]
    assert codes(*[again, replace(again, pid=8)] * 8, processes=processes) == []


@pytest.mark.parametrize("release", [22, 23])
def test_an_array_of_many_structs_with_a_mapper(release):
    count = 5000
    member_of_first = 1 << 48
    added = [arg(size=16 * count)]
    for index in range(count):
        struct = A + 16 * index
        added.append(arg(ptr=struct, size=16, map_type=0x3 | member_of_first))
        added.append(arg(ptr=B + 32 * index, size=32, base=struct + 8, map_type=0x13 | member_of_first))
    verdicts = judged(launch(arg("tofrom", added=tuple(added))), processes=[replace(PROCESS, runtime=release)])
    assert (verdicts.findings, verdicts.moved) == ([], Moved(56 * count, 48 * count))
