"""What must differ from this machine. Each check gives lines that say what is wrong, or none."""

import shutil
import tarfile

from tests.platforms.jobs import Job
from tests.platforms.running import python, run
from tests.support import GPU

_WHO = "import platform, sys; from kabi import *; print(sys.platform, platform.machine(), platform.python_version())"
_CLOSING = """
import subprocess, sys
kabi = subprocess.Popen([sys.executable, "-m", "kabi", "explain", "gpus"], stdout=subprocess.PIPE)
kabi.stdout.close()
sys.exit(kabi.wait())
"""


def identity(machine, folder):
    """The Python's own word on where it runs. It also imports the whole API."""
    ended = python(machine, ["-c", _WHO], folder)
    return (ended.stdout + ended.stderr).decode(errors="replace").split()


def checks(machine):
    if (machine.system, machine.processor) != ("linux", "x86_64"):
        yield "trace and selftest runtime refuse", _refusals
    if machine.system == "win32":
        yield "a wildcard with no match, or too many", _bad_wildcards
        yield "extract writes to no device", _devices
        yield "a pipe of Windows' own is closed", _closed_pipe
        yield "a read-only file is left alone", _read_only


def _refusal(machine, folder, line, cause):
    outcome = run(Job(line), machine, folder)
    said = outcome.stderr.decode()
    if outcome.status != 2 or said.count("\n") != 1 or cause not in said:
        yield f"{line}: status {outcome.status}, {said!r}"


def _refusals(machine, folder):
    for line in ("trace -o out/run.json -- axpy", "selftest runtime"):
        yield from _refusal(machine, folder, line, "needs Linux on x86-64")


def _bad_wildcards(machine, folder):
    yield from _refusal(machine, folder, "check dist/*.deb --gpu T4", "nothing matches dist/*.deb")
    yield from _refusal(machine, folder, "extract dist/*.whl -o out", "matches 2 paths")


def _devices(machine, folder):
    with tarfile.open(folder / "devices.tar", "w") as tar:
        for name in ("aux.co", "NUL", "com1.x.co", "auxiliary.co"):
            tar.add(GPU / "hidden-v5.co", name)
    run(Job("extract devices.tar -o devices"), machine, folder)
    stems = sorted(path.name.partition(".")[0] for path in folder.glob("devices/*"))
    if stems != ["_NUL", "_aux", "_com1", "auxiliary"]:
        yield f"it wrote {stems}"


def _closed_pipe(machine, folder):
    ended = python(machine, ["-c", _CLOSING], folder)
    if ended.returncode != 141 or ended.stderr:
        yield f"status {ended.returncode}, {ended.stderr!r}"


def _read_only(machine, folder):
    (folder / "locked").mkdir()
    file = shutil.copy(folder / "launch.yaml", folder / "locked/launch.yaml")
    file.chmod(0o444)
    yield from _refusal(machine, folder, "upgrade locked/launch.yaml --in-place", "locked/launch.yaml: ")
    if list(file.parent.iterdir()) != [file] or file.read_bytes() != (folder / "launch.yaml").read_bytes():
        yield f"the folder has changed: {list(file.parent.iterdir())}"
