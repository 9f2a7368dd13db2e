"""The real libraries that `.ci/install-judges` unpacks. Without one a test skips, except in CI."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("KABI_JUDGES") or Path.home() / ".cache" / "kabi-judges")


def lacking(reason):
    """Skips the test, or fails it in CI."""
    if os.environ.get("KABI_REQUIRE_JUDGES"):
        pytest.fail(reason)
    pytest.skip(reason)


def judge(pattern):
    """The path of a real library, given as a pattern below `FOLDER`."""
    path = next(FOLDER.glob(pattern), None)
    if path is None:
        lacking(f"no {pattern}: run .ci/install-judges")
    return path


def runtime(release):
    """The words to put before a command so that it can load one release's libomptarget, and the library's path."""
    name = f"usr/lib/llvm-{release}/lib/libomptarget.so.{release}.1"
    if release < 23:
        path = judge(f"llvm{release}/{name}")
        return ["env", f"LD_LIBRARY_PATH={path.parent}"], path
    judge(f"unstable/{name}")
    script = 'mount --bind "$0" /usr && exec "$@"'
    prefix = ["unshare", "--mount", "sh", "-c", script, str(FOLDER / "unstable" / "usr")]
    if subprocess.run([*prefix, sys.executable, "-c", "import ctypes"], capture_output=True).returncode:
        lacking("libomptarget 23 needs root, to mount its own /usr, and a Python that lies outside it")
    return [*prefix, "env", f"LD_LIBRARY_PATH=/usr/lib/llvm-{release}/lib"], Path("/", name)
