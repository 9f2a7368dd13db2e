"""Each rule on a fault and on its sound twins."""

from dataclasses import replace

import pytest

from kabi.model.run import Global, Moved
from tests.checks.records import AXPY, SCALE
from tests.checks.running.runs import (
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
    message,
    pointer,
    update,
)

KILLED = [replace(PROCESS, exited=False)]
ENTER = begin(arg("to"), contents=hashed(1))
EXIT = end(arg())
CHANGED = launch(arg("to"), contents=hashed(2))
WRITES = launch(arg("from"))


def test_launches_on_the_host_are_one_finding():
    calls = [begin(arg("to")), launch(pointer(B), ran_on="host"), launch(kernel=SCALE, ran_on="host")]
    text = message(*calls, processes=[replace(PROCESS, devices=0)])
    assert text.startswith("axpy, line 17; scale, line 30: 2 launches ran on the host.")
    assert codes(*calls, processes=[replace(PROCESS, devices=0)]) == ["ran-on-host"]


def test_asking_for_the_host_is_sound():
    assert codes(begin(arg("to"), device=2), launch(pointer(), device=2, ran_on="host")) == []


def test_a_mapping_that_grows():
    text = message(ENTER, launch(arg("to", size=SIZE + 4, name="a[0:n]"), ran_on=None), processes=KILLED)
    assert "'a[0:n]' (262,148 bytes) lies partly outside the 262,144 bytes that were mapped as 'a' at app.c:10" in text
    assert codes(ENTER, launch(arg("to", size=SIZE + 4, name="a[0:n]"), ran_on=None), processes=KILLED) == [
        "mapping-conflict"
    ]


@pytest.mark.parametrize("call", [begin, update, end])
def test_present_and_not_mapped(call):
    assert "enter data map(to: a)" in message(call(arg("to present"), returned=False), processes=KILLED)


def test_a_kernel_that_crashes_is_no_conflict():
    assert codes(ENTER, launch(arg("to", size=8), ran_on=None), processes=KILLED) == []


def test_a_call_that_returns_against_the_model_ends_the_replay():
    verdicts = judged(ENTER, launch(arg("to", size=SIZE + 4)), launch(pointer(B)))
    assert verdicts.findings == []
    assert "not judged from axpy, line 17 on" in verdicts.gaps[0]


def test_an_unmapped_pointer_is_told_once():
    text = message(*[launch(pointer(B + 8 * step)) for step in range(3)])
    assert "(3 times)" in text
    assert "map(tofrom: p[0:n])" in text


@pytest.mark.parametrize(
    "calls",
    [
        [launch(pointer(0))],
        [ENTER, launch(pointer(A + SIZE - 1)), EXIT],
        [launch(pointer(), arg("to"))],
        [begin(arg(ptr=A + 80, base=A)), launch(pointer()), end(arg(ptr=A + 80, base=A))],
        [memory("alloc", B, 64), launch(pointer(B + 8))],
        [memory("associate", B, 64), launch(pointer(B))],
        [launch(arg("to target_param", size=0, name="a[0:n]"))],
        [begin(arg("return_param")), launch(pointer(B)), end(arg("return_param"))],
    ],
)
def test_pointers_that_a_kernel_may_use(calls):
    assert codes(*calls) == []


@pytest.mark.parametrize(
    "calls",
    [
        [ENTER, launch(pointer(A + SIZE)), EXIT],
        [ENTER, launch(pointer(), device=1), EXIT],
        [ENTER, EXIT, launch(pointer())],
        [memory("alloc", B, 64), memory("free", B), launch(pointer(B))],
        [memory("associate", B, 64), memory("disassociate", B), launch(pointer(B))],
    ],
)
def test_pointers_that_it_may_not(calls):
    assert codes(*calls) == ["unmapped-pointer"]


@pytest.mark.parametrize("facts", [{"unified_memory": True}, {"globals": (Global(name="g", ptr=A, size=8),)}])
def test_memory_that_needs_no_clause(facts):
    assert codes(launch(pointer()), processes=[replace(PROCESS, **facts)]) == []


@pytest.mark.parametrize("entry", [arg("to"), pointer(name="a")])
def test_a_change_that_the_kernel_misses(entry):
    assert "target update to(a" in message(ENTER, launch(entry, contents=hashed(2)), EXIT)


@pytest.mark.parametrize(
    "calls",
    [
        [ENTER, launch(arg("to"), contents=hashed(1))],
        [ENTER, update(arg("to", size=4), contents=hashed(2)), CHANGED],
        [ENTER, update(arg("from"), contents=hashed(1, 2)), CHANGED],
        [ENTER, update(arg("from"), contents=hashed(1, 1), nowait=True), CHANGED],
        [ENTER, launch(arg("always to"), contents=hashed(2)), CHANGED],
        [ENTER, launch(arg("to"), contents=hashed(None))],
        [ENTER, memory("copy", B, 8), CHANGED],
        [begin(arg(), contents=hashed(1)), CHANGED],
    ],
)
def test_contents_that_may_be_current(calls):
    assert codes(*calls, EXIT) == []


def test_a_part_is_stale_only_if_that_part_changed():
    def uses_part(whole, part):
        return launch(arg("to", size=64), contents=hashed(whole) + hashed(part, size=64))

    assert codes(ENTER, uses_part(1, 5), uses_part(2, 6), EXIT) == ["stale-copy"]
    assert codes(ENTER, uses_part(1, 5), uses_part(2, 5), EXIT) == []
    unknown = judged(ENTER, uses_part(2, 6), EXIT)
    assert (unknown.findings, len(unknown.caveats)) == ([], 1)


@pytest.mark.parametrize(("member", "struct"), [("s.x", "s"), ("this->x[0:2]", "this[0:1]")])
def test_a_struct_is_named_after_its_members(member, struct):
    members = (arg("target_param", size=SIZE + 8, name=None), arg(size=8, name=member, map_type=1 << 48 | 1))
    text = message(ENTER, launch(*members, ran_on=None), processes=KILLED)
    assert f"map(to: {struct})" in text
    assert "with -g" not in text


def test_an_entry_without_a_name_takes_that_of_its_mapping():
    unnamed = launch(arg("to implicit", name=None), contents=hashed(2))
    assert "target update to(a)" in message(ENTER, unnamed, EXIT)
    assert "with -g" in message(begin(arg("to", name=None), contents=hashed(1)), unnamed, EXIT)


def test_a_result_that_is_dropped():
    assert "End it with map(from: a)" in message(ENTER, WRITES, EXIT)


@pytest.mark.parametrize(
    "calls",
    [
        [WRITES, end(arg("from"))],
        [WRITES, update(arg("from", size=8)), EXIT],
        [WRITES, launch(pointer()), EXIT],
        [launch(arg("tofrom implicit")), EXIT],
    ],
)
def test_results_that_are_fetched_or_not_wanted(calls):
    assert codes(ENTER, *calls) == []


def test_a_leak():
    text = message(ENTER, ENTER, EXIT)
    assert text.startswith("app.c:10: 'a' (262,144 bytes) was still on device 0")
    assert codes(ENTER, ENTER, end(arg("delete"))) == []
    assert codes(ENTER, processes=KILLED) == []


def test_what_the_runtime_leaves_by_itself_is_no_leak():
    assert codes(launch(arg("tofrom", added=(arg("tofrom"),)))) == []
    assert codes(launch(arg("to ptr_and_obj", base=B))) == []


def test_without_debug_information_a_finding_has_the_call_and_the_entry():
    text = message(launch(), begin(arg("literal"), arg("to", name=None), where=None))
    assert text.startswith("call 1 (target data or enter data): entry 1 (262,144 bytes)")
    assert "-g" in text


@pytest.mark.parametrize(("launches", "size", "found"), [(11, SIZE, True), (10, SIZE, False), (500, 1024, False)])
def test_repeated_transfers_need_ten_repeats_and_a_mebibyte(launches, size, found):
    again = launch(arg("to", size=size), contents=hashed(1, size=size))
    assert codes(*[again] * launches) == ["repeated-transfer"] * found


def test_changing_or_hoisted_data_is_no_repeat():
    assert codes(*[launch(arg("to"), contents=hashed(step % 2)) for step in range(50)]) == []
    assert codes(ENTER, *[launch(arg("to"), contents=hashed(1))] * 50, EXIT) == []


def test_a_runtime_that_chose_zero_copy_is_not_judged():
    verdicts = judged(ENTER, CHANGED, moved=Moved(0, 0))
    assert verdicts.findings == []
    assert "shares the host's memory" in verdicts.caveats[0]


def test_a_chosen_kernel_gets_its_own_findings():
    calls = [ENTER, launch(pointer()), launch(pointer(B), kernel=SCALE)]
    assert codes(*calls, wanted={AXPY}) == ["leaked-mapping"]
    assert codes(*calls, wanted={SCALE}) == ["unmapped-pointer"]


def test_an_array_that_is_reset_for_each_kernel_is_no_repeat():
    def loop(comes_back):
        return [launch(arg("tofrom"), contents=hashed(1, comes_back))] * 20

    assert codes(*loop(1)) == ["repeated-transfer"]
    assert codes(*loop(2)) == []


def test_the_host_may_fill_the_next_part_beside_a_nowait_kernel():
    part = update(arg("to", size=64), contents=hashed(1) + hashed(5, size=64))
    waited = launch(pointer(), contents=hashed(2))
    deferred = replace(waited, flags=1)
    assert codes(ENTER, part, deferred, EXIT) == []
    assert codes(ENTER, part, waited, EXIT) == ["stale-copy"]
    assert codes(ENTER, deferred, EXIT) == ["stale-copy"]
