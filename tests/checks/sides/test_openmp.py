import json
from functools import cache

import pytest

import kabi
from kabi.abi.openmp.runtimes import RELEASES, Program, first_broken
from kabi.jit.shared_object import link
from tests import judges
from tests.programs import RUNTIME
from tests.support import ARGS, AXPY_V3, DATA, MISMATCH, OPENMP, binaries_with_truth

# Each cell is a compiler, a runtime, and the cause of the failure that a run showed, if it failed.
MATRIX = json.loads((DATA / "runtime-matrix.json").read_text())
BUILT_BY = {
    14: "teams-clang14-O2",
    15: "basic-clang15-O2",
    16: "members-clang16-O2",
    18: "basic-clang18-O2",
    19: "objects-clang19-Os-lld-stripped",
    22: "basic-clang22-O2-stripped",
    23: "basic-clang23-O2-stock",
}
# The matrix's own program survives the overrun by luck; basic-clang15-O2 does not.
LUCKY = {(15, 16): "struct overrun", (15, 19): "struct overrun"}
# These stop a program before, or apart from, any rule of the runtime.
OF_THE_LINK = {"soname", "container", "container version", "entry section"}
LINK_ERRORS = {"as_built": set(), "relinked": {"missing symbol"}, "mixed_objects": set()}


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("three-for-four", "argument-count"),
        ("renamed-kernel", "missing-kernel"),
        ("v3-host-v5-image", "dyn-ptr-position"),
        ("v5-host-v3-image", "dyn-ptr-position"),
        ("clang18-on-runtime19", "runtime-mismatch"),
        ("clang19-and-clang22-objects", "unregistered-entry"),
    ],
)
def test_each_mismatch_has_its_finding(name, code, cli):
    outcome = cli("check", "--json", MISMATCH / name)
    assert (outcome.status, [finding["code"] for finding in outcome.json["findings"]]) == (1, [code])
    assert code in cli("explain", code).out


def test_sent_and_expected_stand_side_by_side():
    (finding,) = kabi.check(MISMATCH / "v3-host-v5-image").findings
    assert finding.sent == ("dyn_ptr", "entry 0", "entry 1", "entry 2")
    assert finding.expected == ("entry 0", "entry 1", "entry 2", "dyn_ptr")


def test_sound_programs_have_no_finding(monkeypatch):
    # Whatever this machine has installed, each program is held to the release that it asks for.
    monkeypatch.setattr("kabi.api.check.find_library", lambda *_: None)
    result = kabi.check(*(path for path in binaries_with_truth() if path.parent == OPENMP))
    assert result.findings == []
    assert result.judged["launch"] > 100


def test_what_cannot_be_seen_is_said():
    assert any("no parameter counts" in caveat for caveat in kabi.check(OPENMP / BUILT_BY[22]).caveats)


@pytest.mark.parametrize("compiler", BUILT_BY)
def test_real_programs_on_every_renamed_runtime(compiler):
    measured = {
        runtime: LUCKY.get((c, runtime), cause) for c, runtime, cause in MATRIX["renamed_runtime"] if c == compiler
    }
    results = {runtime: kabi.check(OPENMP / BUILT_BY[compiler], runtime=runtime) for runtime in measured}
    assert {runtime: next((f.cause for f in result.findings), None) for runtime, result in results.items()} == measured


@cache
def program(compiler, linker):
    (file,) = kabi.inspect(OPENMP / BUILT_BY[compiler]).files
    dyn_ptr, entry_size = file.images[0].kernels[0].dyn_ptr, file.entries[0].record_size
    return Program(file.launches[0].version, dyn_ptr, True, entry_size, points_at_container=linker in (15, 16))


@pytest.mark.parametrize("table", ["as_built", "relinked", "mixed_objects"])
def test_the_rules_hold_in_the_other_tables(table):
    cells = [cell for cell in MATRIX[table] if cell[2] not in OF_THE_LINK | LINK_ERRORS[table]]
    said, measured = [], []
    for compilers, runtime, cause in cells:
        compilers = compilers if isinstance(compilers, list) else [compilers]
        rule = first_broken([program(c, c if table == "as_built" else runtime) for c in compilers], RELEASES[runtime])
        overruns = cause is None and 15 in compilers and RELEASES[runtime].overruns_version_1
        said.append((compilers, runtime, rule and rule.cause))
        measured.append((compilers, runtime, "struct overrun" if overruns else cause))
    assert said == measured != []


def test_a_gpu_kernel_needs_its_own_environment():
    assert [finding.cause for finding in kabi.check(AXPY_V3, runtime=23).findings] == ["kernel environment"]


@pytest.mark.parametrize("release", [19, 22])
def test_a_library_is_known_by_its_exports_not_its_name(release, tmp_path):
    (link_ := tmp_path / "libomptarget.so.23.1").symlink_to(judges.runtime(release)[1])
    result = kabi.check(OPENMP / BUILT_BY[23], runtime=link_)
    assert (codes(result), result.runtimes[0].release) == (["runtime-mismatch"], release)


def test_the_loaders_choice_is_judged(write, tmp_path, monkeypatch):
    library = write(link(RUNTIME), "lib/libomptarget.so.22.1")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}:{library.parent}")
    result = kabi.check(OPENMP / BUILT_BY[22])
    assert (result.runtimes[0].library, result.runtimes[0].release) == (str(library), 15)
    assert [finding.cause for finding in result.findings] == ["entry layout"]


def test_runtimes_without_rules(cli, write):
    assert cli("check", AXPY_V3, "--runtime", "24").status == 3
    assert "no libomptarget" in cli("check", AXPY_V3, "--runtime", write(link("@x = global i8 0"))).refusal()


def test_an_upgraded_launch_on_the_old_kernel(tmp_path, cli):
    cli("upgrade", AXPY_V3, "--to", "3", "-o", tmp_path / "same")
    cli("upgrade", AXPY_V3, "-o", tmp_path / "upgraded")
    assert codes(kabi.check(AXPY_V3, args=tmp_path / "same")) == []
    assert codes(kabi.check(AXPY_V3, args=tmp_path / "upgraded")) == ["dyn-ptr-position"] * 5


def test_a_launch_without_a_name_needs_k(cli):
    words = ["check", AXPY_V3, "--args", ARGS / "gdb-v3.txt"]
    assert (cli(*words).status, "choose one with -k" in cli(*words).err) == (3, True)
    assert cli(*words, "-k", "axpy").status == 0
    assert "argument-count" in cli(*words, "-k", "widths").out


def test_a_log_is_never_taken_for_agreement(cli):
    assert cli("check", AXPY_V3, "--args", ARGS / "info-llvm19.log").status == 3
