"""`check --block --grid --shared`, as a user sees it."""

import pytest

import kabi
from tests.support import DATA

TILES = DATA / "launch" / "tiles-sm90.cubin"


def test_an_accepted_launch_is_said_to_be(cli):
    outcome = cli("check", TILES, "--gpu", "H100", "--block", "16x8", "--grid", "4,4", "--shared", "8K")
    assert outcome.status == 0
    assert "block 16x8, grid 4x4, 8,192 dynamic shared bytes" in outcome.out
    assert "accepted for 5 kernels" in outcome.out


def test_json_has_a_limit_for_each_kernel(cli):
    outcome = cli("check", TILES, "--gpu", "H100", "--block", "1024", "--grid", "3", "--json")
    assert outcome.status == 1
    assert {each["kernel"]: each["limit"] for each in outcome.json["findings"]} == {
        "hungry": {"what": "registers", "asked": 1024, "allowed": 640},
        "bounded": {"what": "threads", "asked": 1024, "allowed": 128},
        "paired": {"what": "cluster", "asked": [3, 1, 1], "allowed": [2, 2, 1]},
    }


def test_the_api_takes_numbers():
    result = kabi.check(TILES, gpus="H100", kernel="staged", block=(32, 4), shared=45153)
    (finding,) = result.findings
    assert (finding.code, finding.limit) == ("needs-opt-in", kabi.Limit("shared", 45153, 45152))
    assert not result.fails()


def test_kernels_that_pass_one_limit_fold(cli):
    words = ("check", TILES, "--gpu", "H100", "--shared", "1M")
    folded = cli(*words).out
    assert folded.count("launch-refused") == 1
    assert ["228,448", "1", "staged"] in [line.split() for line in folded.splitlines()]
    assert cli(*words, "--all").out.count("launch-refused") == 5


def test_a_launch_needs_a_gpu(cli):
    assert "need --gpu" in cli("check", TILES, "--block", "32").refusal()


def test_nonsense_is_refused_in_one_line(cli):
    assert "'1,024'" in cli("check", TILES, "--gpu", "H100", "--block", "1,024").refusal()


@pytest.mark.parametrize(
    ("topic", "words"),
    [("H100", "232,448"), ("launch-refused", "too many resources"), ("needs-opt-in", "cudaFuncSetAttribute")],
)
def test_explain(cli, topic, words):
    assert words in " ".join(cli("explain", topic).out.split())


@pytest.mark.parametrize(
    ("directives", "status"), [("", 3), (".reqntid 1024", 0), (".maxnreg 64", 0), (".reqntid 1024 .maxnreg 128", 3)]
)
def test_maxnreg_overrides_the_bounds_of_ptx(cli, tmp_path, directives, status):
    """ptxas 13.0 gives `hungry` 64 registers under .reqntid 1024, and 96 once .maxnreg 128 is added."""
    path = tmp_path / "k.ptx"
    path.write_text(f".version 8.1\n.target sm_90\n.address_size 64\n.visible .entry k() {directives}\n{{ ret; }}\n")
    assert cli("check", path, "--gpu", "H100", "--block", "1024").status == status
