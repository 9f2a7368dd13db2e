"""What a scan records for the rules that judge whole packages."""

import shutil
from pathlib import Path

import pytest

from kabi.api.inspect import inspect_all
from kabi.scan.place import Place
from kabi.scan.question import Question

DATA = Path(__file__).parents[1] / "data"
LIBRARY = DATA / "diff/libcuda-v1.so"
WHEEL = DATA / "field/tinyops-1.0-py3-none-linux_x86_64.whl"


@pytest.mark.parametrize(
    ("place", "package"),
    [
        (Place("lib.so"), None),
        (Place("lib.a").member("a.o", is_in_library=True), None),
        (Place("x.whl").member("lib.a").member("a.o", is_in_library=True), "x.whl"),
        (Place("x.tar").member("x.whl").member("x/lib.so"), "x.tar!x.whl"),
    ],
)
def test_a_package_is_the_innermost_archive(place, package):
    assert place.package == package


def test_a_named_directory_is_the_package_of_its_loose_files(tmp_path):
    (tmp_path / "lib").mkdir()
    shutil.copy(LIBRARY, tmp_path / "lib")
    shutil.copy(WHEEL, tmp_path / "x.whl")
    files = inspect_all([str(tmp_path), str(LIBRARY)], Question()).files
    assert list(dict.fromkeys(file.package for file in files)) == [str(tmp_path), str(tmp_path / "x.whl"), None]


def test_the_symbols_that_the_host_registers_are_read_only_on_request():
    (asked,) = inspect_all([str(LIBRARY)], Question(host_strings=True)).files
    (unasked,) = inspect_all([str(LIBRARY)], Question()).files
    mangled = {kernel.symbol for kernel in asked.images[0].kernels if kernel.symbol.startswith("_Z")}
    assert mangled
    assert mangled <= asked.spelled_symbols
    assert (unasked.spelled_symbols, unasked.host_processor) == (frozenset(), "x86_64")
