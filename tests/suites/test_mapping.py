import json
import subprocess
import sys

import pytest

import kabi
from kabi.abi.openmp import mapping_table
from tests import judges


def test_the_model_does_what_runtimes_were_seen_to_do():
    assert {case.status for case in kabi.selftest("mapping").cases} == {"passed"}


@pytest.mark.parametrize(("release", "left"), [(19, "0-16"), (22, "0-16"), (23, "nothing")])
def test_the_real_runtime_agrees(release, left):
    prefix, library = judges.runtime(release)
    command = [*prefix, sys.executable, "-m", "kabi", "selftest", "mapping", "--json", "--runtime", library]
    real = [case for case in json.loads(subprocess.check_output(command))["cases"] if case["judge"] != "model"]
    assert {case["status"] for case in real} == {"passed"}
    (mapper,) = [case for case in real if "a mapper" in case["name"]]
    assert mapper["received"]["call 2"] == f"in 0, out 48, mapped {left}"


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("_SPARES_POINTERS_FROM", 99),
        ("_WHOLE_CALL_FROM", 0),
        ("_MAPPERS_COUNT_FROM", 99),
        ("POINTER_SIZE", 4),
        ("_release", lambda *_, **__: True),
    ],
)
def test_a_wrong_model_fails(name, wrong, monkeypatch):
    monkeypatch.setattr(mapping_table, name, wrong)
    assert kabi.selftest("mapping").failed


def test_the_real_runtime_fails_a_wrong_model_on_random_calls(monkeypatch):
    monkeypatch.setattr(mapping_table, "_WHOLE_CALL_FROM", 22)
    failed = kabi.selftest("mapping", runtimes=judges.runtime(22)[1]).failed
    assert [case for case in failed if "random calls" in case.name]
