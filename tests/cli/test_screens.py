import re

import kabi
from tests.support import GPU
from tests.writers import fatbin, ptx, zipped

PTX_ENTRY = 1


def test_targets_that_differ_are_pointed_out(cli):
    out = cli("inspect", GPU / "layouts-zstd.fatbin", "-k", "aligned64").out
    assert "the layout differs between targets" in out
    assert "sm_80   pass 104 bytes (the C struct has 128)" in out
    assert re.search(r"compute_90 sm_90   pass 120 bytes\n.*\n.*char\n +1 +47  \(padding\)", out)


def test_thousands_of_kernels_fit_a_screen(cli, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    module = ptx(*(f"_Z8family{n % 50:02}ILi{n}EEvPf(.param .u64 p)" for n in range(3000)))
    images = [(PTX_ENTRY, sm, module, 0, 0) for sm in (80, 90)]
    path = write(fatbin(*images))
    lines = cli("inspect", path).out.splitlines()
    assert len(lines) <= 24
    assert any("3,000 (6,000 copies in 2 images)" in line for line in lines)
    assert "family07<57>(float*)" in cli("inspect", path, "-k", "family07<57>").out


def test_many_files_fit_a_screen(cli):
    out = cli("inspect", GPU).out
    assert len(out.splitlines()) <= 30
    assert "more binaries" in out


def test_each_listed_name_is_distinct_and_selects_its_kernel(cli, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    filler = f"N2ns40{'F' * 40}E"
    symbols = [f"_ZN2ns3runI{filler}N2ns6State{n}E{filler}EEvPf" for n in range(9)]
    path = write(ptx(*(f"{symbol}(.param .u64 p)" for symbol in symbols)))
    listed = re.findall(r"^ +8  (.*)", cli("inspect", path).out, re.M)
    for name, symbol in zip(listed, symbols, strict=True):
        (image,) = kabi.inspect(path, kernel=name).files[0].images
        assert [kernel.symbol for kernel in image.kernels] == [symbol]
    assert "letter case counts, as in 'run'" in cli("inspect", path, "-k", "RUN").refusal()


def test_a_long_path_wraps_between_its_parts(cli, write, monkeypatch, tmp_path):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(tmp_path)
    wheel = "w" * 50 + ".whl"
    member = "fx/" + "m" * 40 + ".so"
    write(zipped({member: ptx("k()")}), wheel)
    assert cli("inspect", wheel).out.startswith(f"{wheel}!\n  {member}")


def test_long_work_shows_progress_on_a_terminal_alone(cli, monkeypatch):
    monkeypatch.setattr("kabi.cli.progress._QUIET_SECONDS", 0)
    assert "reading" not in cli("check", GPU, "--gpu", "H100").err
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "reading" in cli("check", GPU, "--gpu", "H100").err
