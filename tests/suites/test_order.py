import pytest

import kabi
from kabi.abi.c.layout import U32, U64, U32x3
from kabi.abi.openmp.kernel_args import STRUCTS, KernelArgsV1, KernelArgsV3
from kabi.suites import runner, structs


def test_every_case_passes_and_the_shift_shows(cli):
    outcome = cli("selftest", "order", "--json")
    cases = {case["name"]: case for case in outcome.json["cases"]}
    assert outcome.status == 0
    assert len(cases) > 100
    assert all(case["status"] == "passed" and case["expected"] == case["received"] for case in cases.values())
    shifted = cases["mismatch shows its shift: v3 arguments on a v4 kernel"]["received"]
    assert shifted == {"label": 3, "passed": 4, "p0": "dyn_ptr", "p1": "e0", "p2": "e1", "dyn_ptr": "e2"}


def test_the_struct_cases_hold_the_models_to_measured_offsets(monkeypatch):
    class Swapped(KernelArgsV1):
        flags: U64
        thread_limit: U32x3
        num_teams: U32x3
        dyn_cgroup_mem: U32

    class Longer(KernelArgsV3):
        spare: U64 = 0

    monkeypatch.setitem(STRUCTS, 3, Swapped)
    monkeypatch.setitem(STRUCTS, 4, Longer)
    cases = runner.run("order", list(structs.plans()))
    assert [case.status for case in cases] == ["passed", "passed", "failed", "failed", "passed"]
    assert cases[2].received["num_teams"] == cases[2].expected["thread_limit"]
    assert cases[3].received["size"] == 112


def test_a_crash_or_a_hang_is_one_failed_case(monkeypatch):
    monkeypatch.setattr(runner, "TIME_LIMIT", 3)
    plans = [
        runner.Planned("crash", "ctypes:string_at", 1, None),
        runner.Planned("hang", "time:sleep", 600, None),
        runner.Planned("noisy", "builtins:print", "not an answer", None),
    ]
    assert [(case.status, case.received) for case in runner.run("test", plans)] == [
        ("failed", "crashed: killed by SIGSEGV"),
        ("failed", "crashed: no answer within 3 seconds"),
        ("passed", None),
    ]


def test_an_unknown_suite():
    with pytest.raises(kabi.KabiError, match="did you mean 'order'"):
        kabi.selftest("ordre")
