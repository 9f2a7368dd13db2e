"""Every command, on programs that Intel's SYCL compiler built."""

import re
from pathlib import Path

import pytest

import kabi
from kabi.model.binary import Inspection, Param
from kabi.render.inspection import show_inspection
from kabi.render.page import Page
from tests.checks.records import binary, image, kernel
from tests.support import DATA

JIT = DATA / "sycl" / "captures-jit"
ZSTD = DATA / "sycl" / "libcaptures-zstd.so"
MIXED = DATA / "sycl" / "captures-pvc-bmg-jit"
ACM = DATA / "sycl" / "libcaptures-acm.so"


def test_the_screen_says_what_a_kernel_needs_and_lost(cli):
    out = cli("inspect", JIT).out
    assert "needs    fp64 in 1 kernel" in out
    assert "needs_fp64\n  SPIR-V   set 2 arguments by index   needs fp64\n" in out
    assert "the compiler dropped arguments 0 and 1 of the source" in out


def test_compiled_code_has_no_buffer_and_no_padding(cli):
    out = cli("inspect", MIXED).out
    assert re.search(r"\n +1 +\? +24 .*Shape\n", out)
    assert "SIMD" in out
    assert not re.search("pass |padding|differ", out)


@pytest.mark.parametrize("targets_only", [False, True])
def test_thousands_of_images_fit_a_screen(targets_only, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    kernels = [
        kernel(f"_ZTS8family{n % 50:02}ILi{n}EE", Param(None, 8), aspects=("fp64",) * (n % 2), required_sub_group=16)
        for n in range(5000)
    ]
    library = binary(*(image(None, each, format="spirv", is_sycl=True) for each in kernels))
    with Page() as page:
        show_inspection(page, Inspection([library]), False, targets_only, is_narrowed=False)
    out = capsys.readouterr().out
    assert len(out.splitlines()) <= 24
    assert "5,000" in out
    assert ("fp64 in 2,500 kernels" in out) == ("sub-groups of 16 in 5,000 kernels" in out) == (not targets_only)


@pytest.mark.parametrize("pattern", ["axpy", "_ZTS4axpy", "ax*"])
def test_a_kernel_is_found_by_name_and_by_symbol(pattern):
    (found,) = kabi.inspect(ZSTD, kernel=pattern).files[0].images
    assert [each.name for each in found.kernels] == ["axpy"]


@pytest.mark.parametrize(
    ("arch", "archs"),
    [("pvc", {"pvc"}), ("spir64_gen", {"pvc", "bmg-g21"}), ("spirv", {None}), ("SPIR-V", {None}), ("spir64", {None})],
)
def test_arch(arch, archs):
    assert {each.arch for each in kabi.inspect(MIXED, arch=arch, targets=True).files[0].images} == archs


def test_an_absent_arch_offers_spirv(cli):
    assert cli("inspect", JIT, "--arch", "pvc").refusal().endswith("no image is for pvc; the targets are spirv")


def test_extract_decompresses_and_names_images_of_one_kernel(tmp_path):
    files = [Path(file.path) for file in kabi.extract(ZSTD, tmp_path).files]
    assert sorted(path.name.split(".", 3)[3] for path in files) == ["needs_fp64.spv", "spv", "tiled.spv"]
    assert all(path.read_bytes().startswith(b"\x03\x02\x23\x07") for path in files)


def test_extract_takes_compiled_code_out_of_its_archive(tmp_path):
    (file,) = kabi.extract(MIXED, tmp_path, kernel="tiled", arch="pvc").files
    (found,) = kabi.inspect(file.path).files[0].images
    assert (found.arch, [each.name for each in found.kernels]) == ("pvc", ["tiled"])


@pytest.mark.parametrize("path", [JIT, ACM])
def test_emit_says_once_why_there_is_no_struct(path, cli):
    outcome = cli("inspect", path, "--emit", "c")
    (line,) = outcome.err.splitlines()
    assert "arguments are set by index" in line
    assert outcome.status == 3
    assert "struct" not in outcome.out


@pytest.mark.parametrize(
    ("call", "severities"),
    [("ptr, float", []), ("char, ptr, ptr, float", ["warning"]), ("ptr, double", ["error"]), ("ptr", ["error"])],
)
def test_call(call, severities, cli):
    result = cli("check", MIXED, "-k", "unused_capture", "--call", call, "--json").json
    assert [finding["severity"] for finding in result["findings"]] == severities


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (JIT, ZSTD, []),
        (JIT, MIXED, [("target-added", "bmg-g21"), ("target-added", "pvc")]),
        (MIXED, JIT, [("target-dropped", "bmg-g21"), ("target-dropped", "pvc")]),
        (JIT, ACM, [("kernel-removed", None), ("target-added", "acm-g10"), ("target-dropped", None)]),
    ],
)
def test_diff(old, new, changes):
    result = kabi.diff(old, new)
    assert sorted((finding.code, finding.arch) for finding in result.findings) == changes
    assert result.problems == []
