"""Without a library, what needs it refuses by name, and the rest works."""

import json
import os
import subprocess
import sys

import pytest

from kabi.model.missing import missing_library
from tests.support import AXPY_V3, DATA, FIELD, GPU, validator

_WITHOUT_WHEELS = "llvmlite capstone pycxxfilt"
_OLD_ZSTD = pytest.mark.skipif(sys.version_info >= (3, 14), reason="zstd is in the standard library")


@pytest.fixture
def without(tmp_path):
    """Runs kabi with some modules hidden, from its child processes too."""

    def run(modules, *words):
        hiding = f"import sys\nsys.modules.update(dict.fromkeys({modules.split()}))\n"
        (tmp_path / "sitecustomize.py").write_text(hiding)
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run([sys.executable, "-m", "kabi", *words], env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("module", "name", "words"),
    [
        ("llvmlite", "llvmlite", ["selftest"]),
        ("llvmlite", "llvmlite", ["upgrade", AXPY_V3, "--verify"]),
        ("capstone", "capstone", ["inspect", AXPY_V3]),
        ("capstone", "capstone", ["check", FIELD / "libtwo-sides-cuda.so"]),
        ("pycxxfilt", "pycxxfilt", ["diff", DATA / "diff/libcuda-v1.so", DATA / "diff/libcuda-v2.so"]),
        ("cramjam", "cramjam", ["inspect", GPU / "layouts-lz4.fatbin"]),
        ("msgpack", "msgpack", ["inspect", GPU / "libhip-mixed.so"]),
        ("pefile", "pefile", ["check", FIELD / "windows-cuda.zip", "--gpu", "H100"]),
        ("ruamel.yaml", "ruamel.yaml", ["upgrade", DATA / "args/trace-0.1.yaml"]),
        ("yaml_rs", "yaml-rs", ["inspect", DATA / "zebin/kinds-acm.bin"]),
        ("pydantic", "pydantic", ["explain", "v3"]),
        pytest.param("backports", "backports.zstd", ["inspect", GPU / "layouts-zstd.fatbin"], marks=_OLD_ZSTD),
    ],
)
def test_what_needs_a_missing_library_names_it(module, name, words, without):
    ended = without(module, *words, "--json")
    assert ended.returncode in (2, 3)
    assert f"this needs {name}, which is not installed (pip install {name})" in ended.stderr
    assert all(line.startswith("kabi: ") for line in ended.stderr.splitlines())
    validator(words[0]).validate(json.loads(ended.stdout))


@pytest.mark.parametrize(
    ("module", "words"), [("click", ["--help"]), ("llvmlite", ["trace", "--", "true"])], ids=["click", "trace"]
)
def test_a_command_without_json_refuses_in_one_line(module, words, without):
    ended = without(module, *words)
    assert ended.returncode == 2
    (line,) = ended.stderr.splitlines()
    assert f"this needs {module}," in line


@pytest.mark.parametrize(
    ("modules", "words"),
    [
        (_WITHOUT_WHEELS, ["inspect", GPU / "libhip-mixed.so", "--targets"]),
        (_WITHOUT_WHEELS, ["upgrade", DATA / "args/gdb-v3.txt"]),
        (_WITHOUT_WHEELS, ["explain", "v3", "H100"]),
        (_WITHOUT_WHEELS, ["grid", "--global", "8", "--local", "4"]),
        ("llvmlite", ["check", AXPY_V3, "--runtime", "19"]),
    ],
)
def test_the_rest_gives_the_same_result(modules, words, without, cli):
    ended = without(modules, *words, "--json")
    assert ended.returncode == 0
    assert json.loads(ended.stdout) == cli(*words, "--json").json


def test_each_cause_has_its_own_words():
    assert missing_library(ModuleNotFoundError(name="kabi.gone")) is None
    assert "_ctypes, which this Python was built without" in missing_library(ModuleNotFoundError(name="_ctypes"))
    broken = ImportError("no such\nsymbol", name="cramjam")
    assert missing_library(broken) == "this needs cramjam, which cannot be loaded: no such symbol"
