"""Which library the dynamic loader would pick. Nothing is loaded to find out."""

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cache

_MACHINE = slice(18, 20)
_DEFAULT_FOLDERS = ("/lib64", "/usr/lib64", "/lib", "/usr/lib")


def find_library(name: str, program: str, rpath: str | None, runpath: str | None) -> str | None:
    """In ld.so's order. Like it, this passes over a library for another processor."""
    origin = os.path.dirname(os.path.realpath(program))
    lists = (None if runpath else rpath, os.environ.get("LD_LIBRARY_PATH"), runpath)
    folders = [re.sub(r"\$ORIGIN|\$\{ORIGIN\}", lambda _: origin, f) for each in lists if each for f in each.split(":")]

    def candidates() -> Iterator[str]:
        yield from (os.path.join(folder, name) for folder in folders)
        yield from (path for listed, path in _cached_libraries() if listed == name)
        yield from (os.path.join(folder, name) for folder in _DEFAULT_FOLDERS)

    machine = _machine(program)
    return next((path for path in candidates() if machine and _machine(path) == machine), None)


def _machine(path: str) -> bytes | None:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        return file.read(_MACHINE.stop)[_MACHINE]


@cache
def _cached_libraries() -> list[tuple[str, str]]:
    try:
        listing = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, check=False).stdout
    except OSError:
        return []
    return re.findall(r"^\s*(\S+) \(.*\) => (.*)", os.fsdecode(listing), re.M)
