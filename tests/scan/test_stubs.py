"""What launch stubs show of the host's sizes, where there is no DWARF."""

import pytest

import kabi
from kabi.host.stubs import finder
from tests.scan.size_samples import written

BUILDS = ["hip-{}.o", "hip-aarch64-{}.o", "nvcc-{}.o", "nvcc-{}.so"]


@pytest.mark.parametrize("build", BUILDS)
def test_a_stub_that_stores_more_than_its_kernel_takes(tmp_path, build):
    result = kabi.check(written(tmp_path / build.format("crossed")))
    assert {(each.code, each.severity) for each in result.findings} == {("host-device-size", "warning")}
    assert sorted(each.message.partition(" stored")[0] for each in result.findings) == [
        "Parameter 0 of clear(Span, int*) has 16 bytes",
        "Parameter 0 of damp has 8 bytes",
        "Parameter 1 of fill(int*, Span) has 16 bytes",
    ]


@pytest.mark.parametrize("build", BUILDS)
def test_the_sound_twin(tmp_path, build):
    result = kabi.check(written(tmp_path / build.format("sound")))
    assert (result.findings, result.caveats, result.problems) == ([], [], [])
    # The stub of clear speaks for that of fill.
    assert result.judged["launch stub"] == 3


def test_a_stub_with_no_path_to_a_launch_is_a_caveat(tmp_path, monkeypatch):
    monkeypatch.setattr(finder, "stored_sizes", lambda *_: None)
    result = kabi.check(written(tmp_path / "hip-crossed.o"))
    assert result.findings == []
    assert "could not be followed" in result.caveats[0]
