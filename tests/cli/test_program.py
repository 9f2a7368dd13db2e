"""The command as a process."""

import json
import subprocess
import sys

import pytest

import kabi
from tests import write_schemas
from tests.support import AXPY_V3, OPENMP

KABI = [sys.executable, "-m", "kabi"]


def test_version_and_standard_input():
    assert subprocess.check_output([*KABI, "--version"], text=True) == f"kabi {kabi.__version__}\n"
    report = subprocess.check_output([*KABI, "inspect", "--json", "-"], input=AXPY_V3.read_bytes())
    upgraded = json.loads(subprocess.check_output([*KABI, "upgrade", "--json", "-"], input=report))
    assert [launch["version"] for launch in upgraded["launches"]] == [4] * 5


def test_a_bare_image_needs_none_of_the_heavy_libraries():
    image = OPENMP / "wide-clang23-O2-gfx90a.hsaco"
    code = "import kabi, sys; kabi.inspect(sys.argv[1]); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code, image], text=True).split())
    assert "msgpack" in loaded
    assert loaded.isdisjoint({"llvmlite", "capstone", "pydantic", "elftools", "rich"})


@pytest.mark.parametrize("command", write_schemas.RESULTS)
def test_help_and_schema(command, cli):
    assert f"Examples:\n    kabi {command}" in cli(command, "--help").out
    shipped = json.loads((write_schemas.FOLDER / f"{command}.json").read_text())
    assert shipped == write_schemas.schema(command), "run make schemas"


def test_bad_usage_is_one_line_and_still_json(cli):
    outcome = cli("inspect", "--json")
    assert "Missing argument" in outcome.refusal()
    assert "Missing argument" in outcome.json["error"]["message"]
    assert "did you mean 'inspect'" in cli("inpsect").refusal()


def test_every_public_name_resolves():
    assert [getattr(kabi, name).__name__ for name in kabi.__all__] == list(kabi.__all__)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("kabi ins", "plain,inspect"),
        ("kabi inspect --tar", "plain,--targets"),
        ("kabi inspect fx", "file,fx"),
        ("kabi inspect --arch gfx90", "plain,gfx90a"),
        ("kabi check --gpu rtx-50", "plain,RTX-5090"),
        ("kabi explain no-", "plain,no-image"),
        ("kabi selftest or", "plain,order"),
        ("kabi trace -- ./a", "file,./a"),
    ],
)
def test_completion(typed, offered, cli, monkeypatch):
    monkeypatch.setenv("_KABI_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert offered in cli().out.splitlines()
