"""The findings about a run, from a real program on a real runtime."""

import re
import subprocess
import sys
import textwrap

import pytest

from tests import judges
from tests.support import DATA, ROOT

RUNS = DATA / "runs"
HEAT = RUNS / "heat"
EXAMPLE = re.compile(r"^    (\S+=\S+ )?kabi trace (-- \./heat.*)\n\n((?:    .*\n|\n(?=    ))+)", re.M)
# The guide shows the table of kernels only once.
LEFT_OUT = "...\n"


def traced(*words, settings=()):
    """Runs `kabi trace`, and returns its summary."""
    command = [*judges.runtime(22)[0], "COLUMNS=96", *settings, sys.executable, "-m", "kabi", "trace", *words]
    errors = subprocess.run(command, cwd=RUNS, capture_output=True, text=True).stderr
    return errors[errors.index("kabi: ") :]


@pytest.fixture
def checked(tmp_path, cli):
    def check(traced_with, *options):
        traced("-o", tmp_path / "t.json", *traced_with.split())
        outcome = cli("check", HEAT, "--args", tmp_path / "t.json", "--strict", "--json", *options)
        return outcome.status, [finding["code"] for finding in outcome.json["findings"]]

    return check


@pytest.mark.parametrize(
    ("command", "options", "expected"),
    [
        ("./heat", [], (0, [])),
        ("./heat leaks", [], (1, ["leaked-mapping"])),
        ("./heat leaks", ["--ignore", "leaked-mapping"], (0, ["leaked-mapping"])),
        ("./heat unmapped", ["-k", "first"], (1, ["unmapped-pointer"])),
        ("./heat unmapped", ["-k", "total"], (0, [])),
        ("--max 1 --keep last ./heat unmapped", [], (3, [])),
    ],
)
def test_check_judges_a_saved_trace(checked, command, options, expected):
    assert checked(command, *options) == expected


def test_the_replay_gives_the_bytes_that_the_runtime_does_not_report():
    moved = "262,312 bytes to the device, 262,312 back"
    assert moved in traced("./heat")
    assert moved in traced("./heat", settings=["OMP_TOOL=disabled"])


@pytest.mark.parametrize("index", range(6))
def test_the_guide_shows_real_output(index):
    setting, words, shown = EXAMPLE.findall((ROOT / "docs" / "debugging.md").read_text())[index]
    summary = traced(*words.split(), settings=setting.split())
    shown = textwrap.dedent(shown)
    if shown.startswith(LEFT_OUT):
        shown = shown.removeprefix(LEFT_OUT)
        summary = summary[-len(shown) :]
    assert summary == shown
