"""Which library the dynamic loader would pick. Nothing is loaded to find out."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import cache

from kabi.model.paths import with_slashes

# Where an ELF header has e_machine.
_MACHINE = slice(18, 20)
_DEFAULT_FOLDERS = ("/lib64", "/usr/lib64", "/lib", "/usr/lib")
# A line of `ldconfig -p`: name (flags) => path.
_CACHE_LINE = re.compile(r"^\s*(\S+) \(.*\) => (.*)", re.MULTILINE)
_ORIGIN = re.compile(r"\$ORIGIN|\$\{ORIGIN\}")


def find_library(
    name: str, program: str, rpath: str | None, runpath: str | None, inherited: Sequence[str] = ()
) -> str | None:
    """The path of the library that ld.so would give the program, or None.

    Like ld.so, this passes over a library for another processor. `inherited` are the RPATH folders of the files
    that loaded the program, if it is a library.
    """
    machine = _machine(program)
    if not machine:
        return None
    for path in _candidates(name, program, rpath, runpath, inherited):
        if _machine(path) == machine:
            return with_slashes(path)
    return None


def is_system_library(path: str) -> bool:
    """Whether the loader finds the library for any program, with no search path."""
    real_path = os.path.realpath(path)
    return any(os.path.realpath(each) == real_path for each in _system_candidates(os.path.basename(path)))


def _candidates(
    name: str, program: str, rpath: str | None, runpath: str | None, inherited: Sequence[str]
) -> Iterator[str]:
    """Every path that ld.so would try, in its order."""
    if "/" in name:
        yield from search_folders(name, program)[:1]
        return
    folders = []
    # RUNPATH switches RPATH off and, unlike it, comes after the environment.
    if not runpath:
        folders += [*search_folders(rpath, program), *inherited]
    folders += search_folders(os.environ.get("LD_LIBRARY_PATH"), program)
    folders += search_folders(runpath, program)

    for folder in folders:
        yield os.path.join(folder, name)
    yield from _system_candidates(name)


def _system_candidates(name: str) -> Iterator[str]:
    # No other system has ld.so's cache and folders.
    if sys.platform != "linux":
        return
    for cached_name, path in _cached_libraries():
        if cached_name == name:
            yield path
    for folder in _DEFAULT_FOLDERS:
        yield os.path.join(folder, name)


def search_folders(search_path: str | None, program: str) -> list[str]:
    """The folders of a list with colons, where $ORIGIN is the program's own."""
    if not search_path:
        return []
    origin = os.path.dirname(os.path.realpath(program))
    return [origin.join(_ORIGIN.split(folder)) for folder in search_path.split(":")]


def _machine(path: str) -> bytes | None:
    """The processor that an ELF file is for; None if there is no such file to read."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        return file.read(_MACHINE.stop)[_MACHINE]


@cache
def _cached_libraries() -> list[tuple[str, str]]:
    """The name and path of each library in ld.so's cache."""
    try:
        listing = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, check=False).stdout
    except OSError:
        return []
    return _CACHE_LINE.findall(os.fsdecode(listing))
