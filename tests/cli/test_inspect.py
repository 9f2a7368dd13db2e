import re

import pytest

from tests.support import AXPY_V3, DATA, OPENMP, patched


def test_a_launch_is_joined_with_its_kernel(cli):
    out = cli("inspect", OPENMP / "libvec-clang22-O2.a").out
    assert "libvec-clang22-O2.a!scale.o" in out
    assert re.search(r"0 +8 +dyn_ptr +the runtime\n +8 +8 +#0 +entry 0 +0x320 literal implicit, 8 bytes", out)
    assert re.search(r"\(none\) +entry 2 +0x4000 attach", out)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("v3-host-v5-image", "version 3 passes dyn_ptr first, but the kernel takes dyn_ptr last"),
        ("three-for-four", "the launch passes 4 values, but the kernel takes 5"),
    ],
)
def test_a_mismatch_is_shown_as_one(name, words, cli):
    assert words in cli("inspect", DATA / "mismatch" / name).out


def test_under_label_2_the_image_decides(cli):
    assert (
        "version 2 at all 5 launch sites: dyn_ptr arrives first"
        in cli("inspect", OPENMP / "basic-clang18-O2-gfx90a.o").out
    )
    assert "there is no dyn_ptr" in cli("inspect", OPENMP / "templates-clang16-O0-g.o").out


def test_all_unfolds_hidden_arguments(cli):
    assert "hidden_block_count_x" not in cli("inspect", AXPY_V3).out
    assert "hidden_block_count_x" in cli("inspect", AXPY_V3, "--all").out


@pytest.mark.parametrize("pattern", ["axpy", "ax*", "*_l17", "line 17"])
def test_kernel_and_arch_narrow_the_result(pattern, cli):
    (file,) = cli("inspect", AXPY_V3, "--json", "-k", pattern, "--arch", "SM_80").json["files"]
    assert [(image["arch"], [k["name"] for k in image["kernels"]]) for image in file["images"]] == [
        ("sm_80", ["axpy, line 17"])
    ]
    assert len(file["launches"]) == 1


def test_no_match_offers_what_is_there(cli):
    assert cli("inspect", AXPY_V3, "-k", "axpi").refusal().endswith("did you mean 'axpy'?")
    assert cli("inspect", AXPY_V3, "--arch", "sm_90").refusal().endswith("the targets are gfx90a and sm_80")


@pytest.mark.parametrize("columns", [80, 120])
@pytest.mark.parametrize("name", ["templates-clang16-O0-g.o", "members-clang23-O1-g-stock"])
def test_fits_the_screen(columns, name, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    lines = cli("inspect", OPENMP / name, "--all").out.splitlines()
    assert max(map(len, lines)) <= columns
    assert not any(line.endswith(" ") for line in lines)


def test_names_stay_text(cli, write, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    out = cli("inspect", write(patched(AXPY_V3, b"ping_pong", b"\x1b[2J[red]"))).out
    assert "\\x1b[2J[red]" in out
    assert "\x1b[2J" not in out


def test_no_device_code(cli):
    outcome = cli("inspect", OPENMP / "hostonly-clang22-O2.o")
    assert (outcome.status, "no device code" in outcome.out) == (0, True)


def test_a_damaged_image_costs_only_itself(cli, write):
    outcome = cli("inspect", "--json", write(patched(AXPY_V3, b"\xaeamdhsa.kernels", b"\xc1amdhsa.kernels")))
    (file,) = outcome.json["files"]
    assert outcome.status == 3
    assert {image["arch"]: image["kernels"] and len(image["kernels"]) for image in file["images"]} == {
        "gfx90a": None,
        "sm_80": 5,
    }
    assert len(file["launches"]) == 5
    assert [problem["where"][:25] for problem in file["problems"]] == [".llvm.offloading, offset "]


@pytest.mark.parametrize("name", ["basic-clang22-O2-stripped", "basic-clang22-O2-lto.o", "basic-clang22-O2-host.ll"])
def test_a_truncated_file(name, cli, write):
    path = write((OPENMP / name).read_bytes()[:-4000])
    outcome = cli("inspect", "--json", path)
    assert outcome.refusal().startswith(f"kabi: {path}: ")
    assert "truncated" in outcome.json["error"]["message"]


def test_one_bad_path_does_not_hide_the_rest(cli):
    outcome = cli("inspect", "--json", "missing", AXPY_V3)
    assert outcome.refusal() == "kabi: missing: No such file or directory [unreadable]"
    assert [len(file["images"]) for file in outcome.json["files"]] == [0, 2]
