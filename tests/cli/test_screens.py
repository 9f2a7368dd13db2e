import re

from tests.support import GPU
from tests.writers import fatbin, ptx


def test_targets_that_differ_are_pointed_out(cli):
    out = cli("inspect", GPU / "layouts-zstd.fatbin", "-k", "aligned64").out
    assert "the layout differs between targets" in out
    assert "sm_80   pass 104 bytes (the C struct has 128)" in out
    assert re.search(r"compute_90 sm_90   pass 120 bytes\n.*\n.*char\n +1 +47  \(padding\)", out)


def test_thousands_of_kernels_fit_a_screen(cli, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    module = ptx(*(f"_Z8family{n % 50:02}ILi{n}EEvPf(.param .u64 p)" for n in range(3000)))
    path = write(fatbin(*[(1, sm, module, 0, 0) for sm in (80, 90)]))
    lines = cli("inspect", path).out.splitlines()
    assert len(lines) <= 24
    assert any("3,000 (6,000 copies in 2 images)" in line for line in lines)
    assert "family07<57>(float*)" in cli("inspect", path, "-k", "family07<57>").out


def test_many_files_fit_a_screen(cli):
    out = cli("inspect", GPU).out
    assert (len(out.splitlines()) <= 30, "more binaries" in out) == (True, True)
