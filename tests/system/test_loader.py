import os
import subprocess

import pytest

from kabi.system import loader
from kabi.system.loader import find_library

NAME = "libomptarget.so.22.1"
X86_64 = 62
AARCH64 = 183
# In the order of ld.so(8).
PLACES = ["rpath", "environment", "runpath", "cache", "default"]


def elf_header(machine):
    return b"\x7fELF".ljust(18, b"\0") + machine.to_bytes(2, "little") + bytes(44)


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """Gives the loader's environment, cache and default folder each a folder of the test's own."""

    def ldconfig(command, *, capture_output, check):
        assert command == ["/sbin/ldconfig", "-p"]
        listing = (
            "2 libs found in cache\n"
            f"\tlibother.so (libc6,x86-64) => {tmp_path}/bin/program\n"
            f"\t{NAME} (libc6,x86-64) => {tmp_path}/cache/{NAME}\n"
        )
        return subprocess.CompletedProcess(command, 0, os.fsencode(listing) if capture_output else None)

    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "environment"))
    monkeypatch.setattr(subprocess, "run", ldconfig)
    monkeypatch.setattr(loader, "_DEFAULT_FOLDERS", [str(tmp_path / "default")])
    loader._cached_libraries.cache_clear()
    yield
    loader._cached_libraries.cache_clear()


@pytest.fixture
def program(write):
    return str(write(elf_header(X86_64), "bin/program"))


@pytest.fixture
def install(write):
    def install(folder, machine=X86_64):
        return str(write(elf_header(machine), f"{folder}/{NAME}"))

    return install


@pytest.mark.parametrize(
    ("tags", "order"),
    [
        (["rpath"], ["rpath", "environment", "cache", "default"]),
        (["runpath"], ["environment", "runpath", "cache", "default"]),
        (["rpath", "runpath"], ["environment", "runpath", "cache", "default"]),
        ([], ["environment", "cache", "default"]),
    ],
)
def test_the_order_of_the_search(tags, order, program, install, tmp_path):
    for place in PLACES:
        install(place)
    paths = {tag: str(tmp_path / tag) if tag in tags else None for tag in ("rpath", "runpath")}
    for place in order:
        assert find_library(NAME, program, **paths) == str(tmp_path / place / NAME)
        (tmp_path / place / NAME).unlink()
    assert find_library(NAME, program, **paths) is None


@pytest.mark.parametrize("origin", ["$ORIGIN", "${ORIGIN}"])
@pytest.mark.parametrize("tag", ["rpath", "runpath", "environment"])
def test_origin_is_the_folder_of_the_real_program(origin, tag, program, install, tmp_path, monkeypatch):
    link = tmp_path / "link"
    link.symlink_to(program)
    paths = {tag: f"{tmp_path}/empty:{origin}/lib"}
    monkeypatch.setenv("LD_LIBRARY_PATH", paths.get("environment", ""))
    library = install("bin/lib")
    assert find_library(NAME, str(link), paths.get("rpath"), paths.get("runpath")) == library


def test_what_is_no_library_for_this_processor_is_passed_over(program, install, tmp_path):
    (tmp_path / "rpath" / NAME).mkdir(parents=True)
    install("environment", AARCH64)
    library = install("default")
    assert find_library(NAME, program, str(tmp_path / "rpath"), None) == library


def test_a_program_that_is_no_file_has_no_library(install, tmp_path):
    install("environment")
    assert find_library(NAME, str(tmp_path / "fx.whl!program"), None, None) is None


def test_a_system_without_ldconfig(program, install, monkeypatch):
    def absent(*args, **options):
        raise FileNotFoundError

    monkeypatch.setattr(subprocess, "run", absent)
    install("cache")
    library = install("default")
    assert find_library(NAME, program, None, None) == library
