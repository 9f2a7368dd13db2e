from dataclasses import replace

import pytest

import kabi
from kabi.abi.openmp import passes
from kabi.suites import runner

APPEND_SLOT = passes.append_slot


def slot_first(launch):
    *args, slot = APPEND_SLOT(launch).args
    return replace(launch, version=4, args=(slot, *args))


BROKEN = {
    "no slot": lambda launch: replace(launch, version=4),
    "slot first": slot_first,
    "label unchanged": lambda launch: replace(APPEND_SLOT(launch), version=3),
}


def test_every_case_passes_and_the_shift_shows(cli):
    outcome = cli("selftest", "order", "--json")
    cases = {case["name"]: case for case in outcome.json["cases"]}
    assert outcome.status == 0
    assert len(cases) > 100
    assert all(case["status"] == "passed" and case["expected"] == case["received"] for case in cases.values())
    shifted = cases["mismatch shows its shift: v3 arguments on a v4 kernel"]["received"]
    assert shifted == {"label": 3, "passed": 4, "p0": "dyn_ptr", "p1": "e0", "p2": "e1", "dyn_ptr": "e2"}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_pass_fails_the_suite(fault, monkeypatch, cli):
    monkeypatch.setitem(passes.PASSES, (3, 4), BROKEN[fault])
    outcome = cli("selftest", "order")
    assert outcome.status == 1
    assert "failed   version 3 converted to 4, dyn_ptr last: 1 argument" in outcome.out


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_pass_fails_verification_and_writes_nothing(fault, monkeypatch, cli, write):
    monkeypatch.setitem(passes.PASSES, (3, 4), BROKEN[fault])
    monkeypatch.setattr("kabi.argsfile.writer.rewrite", lambda *_: "rewritten")
    path = write(text := "version: 3\nargs: [{map_type: 0x23}, {map_type: 0x320}]\n")
    assert cli("upgrade", path, "--verify", "--in-place").status == 1
    assert path.read_text() == text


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
