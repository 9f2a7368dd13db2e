from collections import Counter

import pytest

import kabi
from kabi.abi.device import openacc
from kabi.suites import runner
from tests.judges import judge
from tests.support import DATA, patched

LOOP, GROUPS = DATA / "device" / "generation-b.ll", DATA / "device" / "num-groups.ll"
ROUNDING = b"%below = sub i32 %global, 1\n  %whole = udiv i32 %below, %local\n  %groups = add i32 %whole, 1"
OVERFLOWING = b"%sum = add i32 %global, %local\n%below = sub i32 %sum, 1\n%groups = udiv i32 %below, %local"


def verdicts(result):
    return Counter(case.status for case in result.cases if case.judge != "model")


def test_the_suites_pass_with_nothing_installed(cli):
    outcome = cli("selftest", "loops", "groups", "openacc", "--json")
    assert outcome.status == 0
    assert {(case["suite"], case["status"]) for case in outcome.json["cases"]} == {
        (suite, "passed") for suite in ("loops", "groups", "openacc")
    }


@pytest.mark.parametrize(
    ("suite", "pattern", "cases"),
    [
        ("loops", "llvm19/**/libomptarget-amdgpu-gfx90a.bc", 24),
        ("loops", "llvm19/**/libomptarget-nvptx-sm_86.bc", 24),
        ("loops", "pyomp/**/libomptarget-amdgpu.bc", 36),
        ("loops", "pyomp/**/libomptarget-nvptx.bc", 36),
        ("groups", "libclc/usr/lib/clc/amdgcn--amdhsa.bc", 1),
        ("groups", "rocm/**/ockl.bc", 4),
    ],
)
def test_real_device_code_agrees(suite, pattern, cases):
    assert verdicts(kabi.selftest(suite, device_libs=judge(pattern))) == {"passed": cases}


def test_libgomp_agrees_and_would_expose_another_vendors_numbers(monkeypatch):
    library = judge("libgomp/**/libgomp.so.1")
    assert verdicts(kabi.selftest("openacc", runtimes=library)) == {"passed": 3}
    monkeypatch.setitem(openacc.DEVICE_TYPES["GCC"], "host", 3)
    assert verdicts(kabi.selftest("openacc", runtimes=library)) == {"failed": 3}


@pytest.mark.parametrize(
    ("suite", "library", "old", "new", "verdict"),
    [
        ("groups", GROUPS, ROUNDING, ROUNDING, "passed"),
        ("groups", GROUPS, ROUNDING, b"%groups = udiv i32 %global, %local", "failed"),
        ("groups", GROUPS, ROUNDING, OVERFLOWING, "failed"),
        ("loops", LOOP, b"icmp ult", b"icmp ult", "passed"),
        ("loops", LOOP, b"icmp ult", b"icmp ule", "failed"),
        ("loops", LOOP, b"i64 %block_chunk)", b"i64 %block_chunk, i64 %flag)", "failed"),
        ("loops", LOOP, b"llvm.nvvm.read.ptx.sreg.ctaid.x", b"llvm.nvvm.read.ptx.sreg.smid", "skipped"),
        ("loops", LOOP, b"%next = add", b"%next = novel", "skipped"),
        ("loops", GROUPS, ROUNDING, ROUNDING, "skipped"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_library_is_judged_by_what_it_does(suite, library, old, new, verdict, write):
    assert set(verdicts(kabi.selftest(suite, device_libs=write(patched(library, old, new))))) == {verdict}


def test_a_loop_that_never_ends(write, monkeypatch):
    monkeypatch.setattr(runner, "TIME_LIMIT", 4)
    result = kabi.selftest("loops", device_libs=write(patched(LOOP, b"%index, %stride", b"%index, 0")))
    assert "crashed: no answer within 4 seconds" in [case.received for case in result.failed]


@pytest.mark.parametrize("option", ["--device-lib", "--runtime"])
def test_a_file_that_is_no_library(option, cli, write):
    assert "must be" in cli("selftest", option, write("text")).refusal()
