"""`check` on a program whose kernels are in a library."""

import json
import shutil

import pytest

import kabi
from tests.support import DATA, GPU, patched

CALLER = DATA / "captures" / "caller"
LIBRARY = DATA / "captures" / "libshift.so"


@pytest.fixture(autouse=True)
def no_search_path(monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)


def followed(result):
    return [each.path for each in result.followed or ()]


def test_a_fault_in_the_library_is_the_programs(cli):
    outcome = cli("check", CALLER, "--json")
    assert outcome.json["followed"] == [{"path": str(LIBRARY.resolve()), "needed_by": str(CALLER)}]
    assert [(each["code"], each["path"]) for each in outcome.json["findings"]] == [
        ("missing-kernel", str(LIBRARY.resolve()))
    ]
    assert "needed by" in cli("check", CALLER).out


def test_an_args_file_is_held_to_the_librarys_kernels(cli, write):
    args = write(json.dumps(cli("inspect", LIBRARY, "-k", "twice", "--json").json).encode())
    result = kabi.check(CALLER, args=args, kernel="twice")
    assert (result.findings, result.problems, result.judged["launch"]) == ([], [], 1)


def test_a_library_that_is_named_too_is_judged_once():
    result = kabi.check(CALLER, LIBRARY)
    assert (followed(result), len(result.findings)) == ([], 1)


def test_a_library_that_would_not_be_found_is_said(tmp_path, monkeypatch):
    alone = shutil.copy(CALLER, tmp_path)
    result = kabi.check(alone)
    assert "would find no libshift.so" in result.caveats[0]
    assert not result.is_complete
    monkeypatch.setenv("LD_LIBRARY_PATH", str(LIBRARY.parent))
    assert followed(kabi.check(alone)) == [str(LIBRARY)]


def test_a_librarys_own_needs_are_followed(tmp_path):
    (tmp_path / "outer").write_bytes(patched(CALLER, b"libshift.so", b"libinner.so"))
    shutil.copy(CALLER, tmp_path / "libinner.so")
    shutil.copy(LIBRARY, tmp_path)
    (library,) = kabi.check(tmp_path / "outer").followed
    assert (library.path, library.needed_by) == (str(tmp_path / "libshift.so"), str(tmp_path / "libinner.so"))


@pytest.mark.parametrize(("name", "is_followed"), [("libcufft.so", False), ("libcubes.so", True)])
def test_a_vendors_library_is_left_alone(name, is_followed, tmp_path):
    (tmp_path / "app").write_bytes(patched(CALLER, b"libshift.so", name.encode()))
    shutil.copy(GPU / "libcuda-rdc.so", tmp_path / name)
    assert bool(followed(kabi.check(tmp_path / "app", gpus="sm_80"))) == is_followed


def test_a_damaged_library_is_no_pass(tmp_path):
    shutil.copy(CALLER, tmp_path)
    (tmp_path / "libshift.so").write_bytes(LIBRARY.read_bytes()[:4000])
    assert str(tmp_path / "libshift.so") in [problem.path for problem in kabi.check(tmp_path / "caller").problems]
