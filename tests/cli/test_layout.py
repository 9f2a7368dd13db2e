"""Screens on a narrow terminal, and the words beside a count of one."""

import re
from itertools import product

import pytest

from kabi.cli import _COMMANDS
from kabi.model.findings import VERDICTS
from kabi.render.names import clipped
from tests.support import DATA, FIELD, GPU
from tests.writers import fatbin, ptx, zipped

PTX_ENTRY = 1
FILLER = "indexer, " * 9
EIGHT_GPUS = "V100,T4,A100,RTX 3090,L4,H100,B200,RTX 5090"
ONE_WITH_A_PLURAL = re.compile(
    r"(?<![\w,.-])(?<!x )1 (more |other |dynamic shared )?[a-z-]+[^su\W]s\b|of its 1 |1 of 1 "
)


def library(targets, kernel):
    return fatbin(*((PTX_ENTRY, sm, ptx(f"{kernel}()"), 0, 0) for sm in targets))


@pytest.fixture
def wheel(write):
    members = {
        "fx/attention/_flash_attention.cpython-312-x86_64-linux-gnu.so": library([90], "attend"),
        "fx/_core.cpython-312-x86_64-linux-gnu.so": library([70], "add"),
        "fx/_mixed.cpython-312-x86_64-linux-gnu.so": library([70, 75], "cast") + library([80], "split"),
    }
    return write(zipped(members), "fx.whl")


def screen(cli, monkeypatch, width, *words):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = cli(*words).out.splitlines()
    assert max(map(len, lines)) <= width
    return [re.split(r"  +", line.strip()) for line in lines]


def test_eight_gpus_fit_one_table_at_80_columns(cli, wheel, monkeypatch):
    rows = screen(cli, monkeypatch, 80, "check", wheel, "--gpu", EIGHT_GPUS)
    assert rows[:5] == [
        ["library", *EIGHT_GPUS.split(",")],
        ["_flash_attention", *["none"] * 5, *["jit"] * 3],
        ["_mixed", "sel", "sel", *["jit"] * 6],
        ["_core", *["jit"] * 8],
        ["sel = selective"],
    ]


def test_a_pipe_gets_whole_names_and_verdicts(cli, wheel):
    lines = cli("check", wheel, "--gpu", EIGHT_GPUS).out.splitlines()
    assert lines[1].split()[0] == "attention/_flash_attention.cpython-312-x86_64-linux-gnu.so"
    assert lines[2].split()[1] == "selective"


def test_gpus_that_cannot_fit_go_on_in_another_table(cli, wheel, monkeypatch):
    rows = screen(cli, monkeypatch, 50, "check", wheel, "--gpu", EIGHT_GPUS)
    headings = [row[1:] for row in rows if row[0] == "library"]
    assert len(headings) == 2
    assert [*headings[0], *headings[1]] == EIGHT_GPUS.split(",")


def test_libraries_of_one_name_keep_their_folders(cli, write, monkeypatch):
    members = {f"fx/cuda{n}/{'_core' * 8}.so": library([70], f"add{n}") for n in (12, 13)}
    rows = screen(cli, monkeypatch, 80, "check", write(zipped(members)), "--gpu", EIGHT_GPUS)
    assert [row[0][:6] for row in rows[1:3]] == ["cuda12", "cuda13"]


def test_one_library_needs_no_table(cli, write):
    lines = cli("check", write(library([80], "add")), "--gpu", "T4,H100").out.splitlines()
    assert lines[:2] == ["T4 (sm_75)    none  the library cannot run", "H100 (sm_90)  jit"]


def test_a_library_that_fails_on_many_gpus_hides_no_other(cli, write):
    members = {"new.so": library([120], "attend"), "old.so": library([100], "add")}
    out = cli("check", write(zipped(members)), "--gpu", "B200,V100,T4,A100,L4,H100").out
    assert len(re.findall(r"^error .*!old.so", out, re.M)) == 2
    assert out.endswith("and 6 more: 6 no-image (--all shows every finding)\n")


@pytest.mark.parametrize(
    "words", [("check", FIELD / "empty-bases.dll"), ("inspect", FIELD / "libsplit.so"), ("inspect", "absent " * 20)]
)
def test_a_terminal_has_messages_wrapped_between_words(cli, monkeypatch, words):
    monkeypatch.setenv("COLUMNS", "60")
    (whole,) = cli(*words).err.splitlines()
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    lines = cli(*words).err.splitlines()
    assert max(map(len, lines)) <= 60 < len(whole)
    assert "".join("".join(lines).split()) == "".join(whole.split())
    assert {word for word in whole.split() if "/" not in word} <= set(" ".join(lines).split())


@pytest.mark.parametrize("width", [24, 40, 66, 200])
def test_names_that_differ_in_several_places_never_clip_to_one_line(width):
    kinds = product(("float", "long"), ("char", "bool"), (1, 4))
    names = [f"gemm<{FILLER}{a}, {FILLER}{b}, {FILLER}{count}>" for a, b, count in kinds]
    assert len(set(clipped(names, width))) == len(names)


def test_names_that_differ_in_one_place_are_clipped_around_it():
    lines = clipped([f"gemm<{FILLER}{kind}, {FILLER}>" for kind in ("float", "long")], 66)
    assert [re.search(r"\.\.\.(\w+)", line)[1] for line in lines] == ["float", "long"]
    assert max(map(len, lines)) <= 66


@pytest.mark.parametrize("command", _COMMANDS)
def test_help_fits_80_columns(cli, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    assert max(map(len, cli(command, "--help").out.splitlines())) < 80


@pytest.mark.parametrize(
    "words",
    [
        ("grid", "--global", 1, "--local", 1, "--iterations", 1),
        ("check", DATA / "launch", "--gpu", "T4,H100", "--block", 1, "--shared", 1, "--all"),
        ("check", FIELD, "--gpu", "T4", "--all"),
        ("check", DATA / "mismatch", "--all"),
        ("inspect", GPU, "-k", "aligned64", "--all"),
    ],
)
def test_one_thing_has_no_plural(cli, words):
    done = cli(*words)
    assert not ONE_WITH_A_PLURAL.search(done.out + done.err)


@pytest.mark.parametrize("bound", [".maxntid 1", ".reqntid 1"])
def test_a_block_of_one_thread(cli, write, bound):
    assert re.search(r" 1 thread$", cli("inspect", write(ptx(f"k() {bound}"))).out, re.M)


def test_one_excused_kernel_is_no_they(cli, wheel):
    out = cli("check", wheel, "--gpu", "T4").out
    assert "1 of its 2 kernels (split). It looks meant for other GPUs" in out


def test_each_verdict_is_explained(cli):
    rows = [line.split()[0] for line in cli("explain", "selective").out.splitlines() if line]
    assert set(VERDICTS) <= set(rows)


@pytest.mark.parametrize(("width", "cells"), [(50, ["list"]), (80, ["drawing"]), (120, ["drawing", "list"])])
def test_a_loops_drawing_is_never_wrapped(cli, monkeypatch, width, cells):
    rows = screen(cli, monkeypatch, width, "grid", "--global", 6, "--local", 3, "--iterations", 48)
    texts = {"drawing": "#....." * 8, "list": "0 6 12 18 24 30 36 42"}
    assert ["0", "0", *map(texts.get, cells)] in rows
