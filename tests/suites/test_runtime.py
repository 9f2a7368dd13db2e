import json
import subprocess
import sys

import pytest

import kabi
from kabi.abi.openmp.runtimes import RELEASES
from kabi.jit.shared_object import link
from tests import judges
from tests.programs import RUNTIME


@pytest.mark.parametrize(
    ("release", "case", "received"),
    [
        (19, "version 2 gets no dyn_ptr: 3 arguments", ["e0", "e1", "e2"]),
        (22, "version 4 gets dyn_ptr first: 3 arguments", ["dyn_ptr", "e0", "e1", "e2", "null"]),
        (23, "version 3 converted to 5 gets dyn_ptr last: 3 arguments", ["e0", "e1", "e2", "dyn_ptr"]),
    ],
)
def test_the_real_runtime_agrees(release, case, received):
    prefix, library = judges.runtime(release)
    command = [*prefix, sys.executable, "-m", "kabi", "selftest", "runtime", "--json", "--runtime", library]
    cases = {each["name"].partition(", ")[2]: each for each in json.loads(subprocess.check_output(command))["cases"]}
    assert {each["status"] for each in cases.values()} == {"passed"}
    assert cases[case]["received"] == received
    assert ("version 4 is refused: 3 arguments" in cases) == (release == 23)


@pytest.mark.parametrize("wrong", [{"first_from": 2}, {"last_from": 4}, {"lowest_host_label": 1}])
def test_a_wrong_model_fails(wrong, monkeypatch):
    library = judges.runtime(22)[1]
    monkeypatch.setitem(RELEASES, 22, RELEASES[22]._replace(**wrong))
    assert kabi.selftest("runtime", runtimes=library).failed


def test_a_library_that_cannot_be_loaded_is_skipped(write, cli):
    outcome = cli("selftest", "runtime", "--json", "--runtime", write(link(RUNTIME, needed=["libabsent.so"])))
    assert (outcome.status, {case["status"] for case in outcome.json["cases"]}) == (3, {"skipped"})
    assert "libabsent.so: cannot open" in outcome.json["cases"][0]["received"]


def test_a_library_whose_libomp_cannot_be_loaded_is_skipped(write):
    write("no library", "libomp.so.5")
    cases = kabi.selftest("runtime", runtimes=write(link(RUNTIME))).cases
    assert {case.status for case in cases} == {"skipped"}
    assert "libomp.so.5: file too short" in cases[0].received
