"""Runs a job as a process, and says how two outcomes differ."""

import difflib
import hashlib
import os
import shutil
import subprocess
from typing import NamedTuple

_SECONDS = 300
_LINES_SHOWN = 12
_WIDTH = 200
# What would change the output, or where a Python looks for modules.
_NOT_INHERITED = ("PYTHON", "COLUMNS", "FORCE_COLOR", "GITHUB_", "LD_LIBRARY_PATH", "LC_", "LANG")


class Outcome(NamedTuple):
    status: int
    stdout: bytes
    stderr: bytes
    # A line for each file below `out`, with its digest.
    written: bytes


def python(machine, words, folder, stdin=b"", stdout=subprocess.PIPE):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    environment = inherited | {"LANG": "C.UTF-8"} | machine.environment
    return subprocess.run(
        [*machine.python, *words],
        cwd=folder,
        env=environment,
        input=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        timeout=_SECONDS,
    )


def run(job, machine, folder):
    _reset(folder / "out")
    words = ["-m", "kabi", *job.words(machine)]
    if job.closes_pipe:
        reading, writing = os.pipe()
        os.close(reading)
        with os.fdopen(writing, "wb") as pipe:
            ended = python(machine, words, folder / job.folder, stdout=pipe)
    else:
        stdin = (folder / job.stdin).read_bytes() if job.stdin else b""
        ended = python(machine, words, folder / job.folder, stdin)
    # Wine gives this machine's files the drive Z.
    stdout, stderr = (text.replace(b"Z:/", b"/") for text in (ended.stdout or b"", ended.stderr))
    return Outcome(ended.returncode, stdout, stderr, _listing(folder / "out"))


def _reset(out):
    """Leaves one file to replace, so that no job depends on another."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    shutil.copy(out.with_name("launch.yaml"), out)


def _listing(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    lines = (f"{path.relative_to(folder)} {hashlib.sha256(path.read_bytes()).hexdigest()}\n" for path in files)
    return "".join(lines).encode()


def differences(wanted, found):
    """Lines that show where the outcomes differ; none if they are the same to the byte."""
    lines = [] if wanted.status == found.status else [f"status {found.status}, not {wanted.status}"]
    for part in ("stdout", "stderr", "written"):
        ours, theirs = getattr(wanted, part), getattr(found, part)
        if ours != theirs:
            changes = difflib.unified_diff(_pieces(ours), _pieces(theirs), part, part, n=0, lineterm="")
            lines += [line[:_WIDTH] for line in changes][1:_LINES_SHOWN]
    return lines


def _pieces(data):
    """Lines with their endings visible. JSON is one line, so that is split further."""
    return [repr(line)[2:-1] for line in data.replace(b'{"', b'\n{"').splitlines(keepends=True)]
