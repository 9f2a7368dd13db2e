import json
import re
import subprocess
import sys

import pytest

import kabi
from tests import judges
from tests.programs import python_with_program
from tests.support import OPENMP, entries, truth_of, validator

KABI = [sys.executable, "-m", "kabi"]


def test_a_launch_is_recorded_before_the_runtime_changes_it(tmp_path):
    result = kabi.trace(python_with_program(tmp_path, "sys.exit(program.launch(1))"))
    (launch,) = result.launches
    assert (result.status, launch.kernel, launch.version, launch.num_args) == (7, "axpy", 3, 4)
    assert entries(launch) == [(0x320, 4), (0x23, 400), (0x4000, 8), (0x21, 400)]
    assert [arg.ptr for arg in launch.args] == [16, 32, 48, 64]
    assert (launch.num_teams, launch.thread_limit, launch.tripcount) == ((4, 0, 0), (64, 0, 0), 100)


def test_threads_and_children(tmp_path):
    script = """
import subprocess, threading
if len(sys.argv) > 1:
    sys.exit(program.launch(100))
if not os.fork():
    os._exit(program.launch(10))
os.wait()
subprocess.run([*sys.orig_argv, "child"], close_fds=True)
threads = [threading.Thread(target=program.launch, args=[5000]) for _ in range(4)]
[thread.start() for thread in threads]
"""
    result = kabi.trace(python_with_program(tmp_path, script))
    assert (result.counts, len(result.launches), len({id(each.args) for each in result.launches})) == (
        {"axpy": 20110},
        20110,
        1,
    )
    assert [launch.sequence for launch in result.launches] == list(range(20110))


@pytest.mark.parametrize("name", ["out.json", "out.yaml"])
def test_a_crash_loses_nothing_and_the_output_is_the_programs(name, tmp_path):
    script = "print('mine', flush=True); program.launch(5); os.kill(os.getpid(), 9)"
    command = [*KABI, "trace", "--max", "3", "-o", tmp_path / name, "--", *python_with_program(tmp_path, script)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (128 + 9, "mine\n")
    assert "5 launches of 1 kernel   the first 3 are kept" in done.stderr
    assert [launch.num_args for launch in kabi.upgrade(tmp_path / name).launches] == [5] * 3


def test_what_stops_a_trace_is_said_before_the_run(cli, tmp_path, monkeypatch):
    assert cli("trace", "--", "no-such-program").refusal() == "kabi: no-such-program: No such file or directory"
    assert "cannot be written" in cli("trace", "-o", tmp_path / "a/b", "--", "touch", tmp_path / "ran").refusal()
    assert not (tmp_path / "ran").exists()
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert "needs Linux on x86-64" in cli("trace", "--", "true").refusal()
    assert "needs Linux on x86-64" in cli("selftest", "runtime").refusal()


@pytest.mark.parametrize(
    ("name", "release"),
    [
        ("teams-clang14-O2", 19),
        ("objects-clang19-Os-lld-stripped", 19),
        ("teams-clang22-O2-nopie", 22),
        ("basic-clang23-O2-stock", 23),
    ],
)
def test_real_programs(name, release, write, tmp_path):
    prefix, library = judges.runtime(release)
    (program := write((OPENMP / name).read_bytes())).chmod(0o755)
    # clang 14 asks for the runtime without its number.
    (tmp_path / "libomptarget.so").symlink_to(library)
    settings = ["env", "LIBOMPTARGET_INFO=1", f"LD_LIBRARY_PATH={library.parent}:{tmp_path}"]
    command = [*prefix, *settings, *KABI, "trace", "-o", tmp_path / "out", "--", program]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    validator("trace").validate(traced := json.loads((tmp_path / "out").read_text()))
    assert len(traced["launches"]) == len(re.findall("Entering OpenMP kernel", done.stderr)) > 0
    assert {launch["kernel"]: [arg["map_type"] for arg in launch["args"]] for launch in traced["launches"]} == {
        site["kernel"]: site["map_types"] for site in truth_of(OPENMP / name)["launches"]
    }
