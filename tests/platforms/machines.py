"""How to start each Python that `.ci/install-platforms` sets up."""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from subprocess import DEVNULL

from tests.support import ROOT

FOLDER = Path(os.environ.get("KABI_PLATFORMS") or Path.home() / ".cache" / "kabi-platforms")


@dataclass(frozen=True)
class Machine:
    name: str
    python: tuple[str, ...]
    # What `sys.platform` and `platform.machine()` must be there.
    system: str = "linux"
    processor: str = "x86_64"
    environment: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def started(self):
        """Wine's services start once, away from any job's pipes, which they would hold open."""
        if self.system != "win32":
            yield
            return
        quietly = partial(subprocess.run, env=os.environ | self.environment, stdout=DEVNULL, stderr=DEVNULL)
        Path(self.environment["WINEPREFIX"]).mkdir(exist_ok=True)
        quietly(_in_wine_root("wineserver-stable", "--persistent"))
        try:
            quietly(_in_wine_root("wine-stable", "wineboot"))
            yield
        finally:
            # This ends the server of our own prefix, and no other.
            quietly(_in_wine_root("wineserver-stable", "--kill"))


def _search_path(name):
    return {"PYTHONPATH": f"{ROOT}:{FOLDER / name / 'wheels'}"}


def _in_wine(path):
    return f"Z:{path}".replace("/", "\\")


def _in_wine_root(*command):
    return ("unshare", "--mount", "sh", "-c", 'mount --bind "$0" /usr && exec "$@"', f"{FOLDER}/wine/usr", *command)


HERE = Machine("here", (sys.executable,), environment={"PYTHONPATH": str(ROOT)})
NEWEST = Machine("newest", (f"{FOLDER}/newest/bin/python",), environment=_search_path("newest"))
AARCH64 = Machine(
    "aarch64", (f"{FOLDER}/aarch64/bin/emulated-python",), processor="aarch64", environment=_search_path("aarch64")
)
WINDOWS = Machine(
    "windows",
    _in_wine_root("wine-stable", f"{FOLDER}/windows/python.exe"),
    system="win32",
    processor="AMD64",
    environment={
        "PYTHONPATH": f"{_in_wine(ROOT)};{_in_wine(FOLDER / 'windows/wheels')}",
        "WINEPATH": _in_wine(FOLDER / "windows/Library/bin"),
        "WINEPREFIX": f"{FOLDER}/wine/prefix",
        "WINEDEBUG": "-all",
        # Wine would offer to download .NET and a browser, add to the user's menus, and miss a display.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winewayland.drv=",
    },
)
OTHERS = {machine.name: machine for machine in (NEWEST, WINDOWS, AARCH64)}
