"""However a run ends, it leaves no traceback, no worker and no half-written file."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kabi
from tests.support import AXPY_V3, FIELD, GPU, ROOT

KABI = [sys.executable, "-m", "kabi"]
AXPY = ROOT / "docs/examples/axpy.yaml"
CUBIN = FIELD / "by-hand-sm86.cubin"
COMMANDS = [
    ["inspect", AXPY_V3],
    ["inspect", AXPY_V3, "--json"],
    ["inspect", CUBIN, "--emit", "c"],
    ["upgrade", AXPY],
    ["check", CUBIN, "--gpu", "H100"],
    ["explain", "v4"],
]
# kabi, with two workers that each leave their process id in a folder and then never finish.
STALLED = """
import os, sys, time
from kabi import __main__, images
from kabi.scan import workers

def stall(*_):
    open(f"{sys.argv[-1]}/{os.getpid()}", "w").close()
    time.sleep(90)

images.read, workers._WORTH_SHARING, workers._LARGEST_BATCH = stall, 1, 1
workers._processors = lambda: 2
__main__.main()
"""


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize(
    ("send", "number", "status"),
    [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGTERM, 143), (os.kill, signal.SIGKILL, -9)],
    ids=["ctrl-c", "term", "kill"],
)
def test_a_signal_leaves_no_worker(send, number, status, tmp_path):
    def as_in_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, "-c", STALLED, "extract", GPU / "layouts-zstd.fatbin", "-o", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        assert eventually(lambda: len(list(tmp_path.iterdir())) == 2)
        send(process.pid, number)
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", status)
    assert eventually(lambda: not any(is_running(worker.name) for worker in tmp_path.iterdir()))


def test_ctrl_c_during_a_write_leaves_the_file_as_it_was(cli, write, tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    path = write(AXPY.read_bytes())
    assert cli("upgrade", path, "--in-place").status == 130
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (AXPY.read_bytes(), [path])


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: f"{words[0]} {Path(words[-1]).name}")
def test_a_closed_pipe_is_quiet_and_a_full_disk_is_one_line(words):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*KABI, *words], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*KABI, *words], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"kabi: cannot write the result: No space left on device\n")


@pytest.mark.parametrize("words", [["extract", CUBIN, "-o", "."], ["upgrade", AXPY, "-o", "out"]], ids=lambda w: w[0])
def test_a_write_that_fails_half_way_leaves_nothing(words, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    # Coverage would fail to write its own file.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("COVERAGE")}
    done = subprocess.run([*KABI, *words], cwd=tmp_path, env=environment, preexec_fn=small_disk, capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (2, f"kabi: {words[-1]}: File too large\n")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("closed", "status"), [("<&-", 2), (f"<{CUBIN} >&-", 0), ("</dev/null 2>&-", 2)])
def test_a_closed_stream(closed, status):
    done = subprocess.run(["sh", "-c", f'"$@" {closed}', "sh", *KABI, "inspect", "-"], capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)


def test_a_loop_of_links(cli, tmp_path):
    (loop := tmp_path / "loop").symlink_to("loop")
    for words in (["inspect", loop], ["upgrade", loop], ["upgrade", AXPY, "-o", loop], ["diff", CUBIN, loop]):
        assert cli(*words).refusal() == f"kabi: {loop}: Too many levels of symbolic links"
    assert cli("extract", CUBIN, "-o", loop).refusal().startswith(f"kabi: {loop}: ")
    assert loop.is_symlink()


def test_an_unreadable_file_does_not_hide_the_others(write, tmp_path):
    for name in ("good", "secret", "closed/inner"):
        write(CUBIN.read_bytes(), name)
    for name in ("secret", "closed"):
        (tmp_path / name).chmod(0)
    # Without these capabilities, root too is held to a file's mode.
    prefix = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    done = subprocess.run([*prefix, *KABI, "inspect", tmp_path], capture_output=True, text=True)
    (tmp_path / "closed").chmod(0o700)
    assert done.stderr.splitlines() == [
        f"kabi: {tmp_path / name}: Permission denied [unreadable]" for name in ("secret", "closed")
    ]
    assert (done.returncode, "short_tail" in done.stdout) == (3, True)


def test_a_tree_deeper_than_the_stack(tmp_path):
    subprocess.run(["mkdir", "-p", folder := tmp_path / "/".join("d" * 1100)], check=True)
    (folder / "k").write_bytes(CUBIN.read_bytes())
    try:
        assert [file.path for file in kabi.inspect(tmp_path).files] == [str(folder / "k")]
    finally:
        subprocess.run(["rm", "-r", tmp_path / "d"], check=True)
