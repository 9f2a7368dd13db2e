"""Where a host's DWARF is looked for when it is not in the file."""

import shutil

import pytest

import kabi
from kabi.formats.dwarf.links import build_id
from kabi.formats.elf import Elf
from tests.formats.dwarf_samples import FATBIN
from tests.scan.size_samples import samples, written
from tests.writers import elf

ID = build_id(Elf(memoryview(samples()["crossed.so"])))
PLACES = [
    "lib/crossed.debug",
    "lib/.debug/crossed.debug",
    "usr/lib/debug/lib/crossed.debug",
    f"usr/lib/debug/.build-id/{ID[:2]}/{ID[2:]}.debug",
]


def assert_crossed(path):
    (finding,) = kabi.check(path).findings
    assert "is a Light, which has 20 bytes on the host and 32" in finding.message


def caveat_of(path):
    result = kabi.check(path)
    assert result.findings == []
    (caveat,) = result.caveats
    return caveat


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("package", [None, "zip", "gztar"])
def test_a_debug_file_is_found(tmp_path, place, package):
    root = tmp_path / "root"
    library = written(root / "lib/crossed.so")
    written(root / place, "crossed.debug")
    assert_crossed(shutil.make_archive(tmp_path / "package", package, root) if package else library)


def test_the_sound_twin_with_a_packed_struct(tmp_path):
    written(tmp_path / "sound.debug")
    result = kabi.check(written(tmp_path / "sound.so"))
    assert (result.findings, result.caveats) == ([], [])
    assert result.judged["by-value struct"] == 2


@pytest.mark.parametrize("name", ["crossed.so", "no-id.so"])
def test_the_build_id_or_else_the_checksum_must_match(tmp_path, name):
    library = written(tmp_path / name)
    assert "crossed.debug, which was not found" in caveat_of(library)
    written(tmp_path / "crossed.debug", "sound.debug")
    assert "belongs to another build" in caveat_of(library)
    written(tmp_path / "crossed.debug")
    assert_crossed(library)


@pytest.mark.parametrize(("version", "other"), [(4, 5), (5, 4)])
def test_split_dwarf(tmp_path, version, other):
    library = written(tmp_path / f"split{version}.so")
    assert ".dwo, which was not found" in caveat_of(library)
    written(library.with_suffix(".dwo"), f"split{other}.dwo")
    assert "belongs to another build" in caveat_of(library)
    written(library.with_suffix(".dwo"))
    assert_crossed(library)


def test_what_dwz_moved_away_is_a_caveat_even_if_nothing_refers_to_it(tmp_path):
    empty_unit = bytes([7, 0, 0, 0, 4, 0, 0, 0, 0, 0, 8])
    path = tmp_path / "shared.o"
    path.write_bytes(elf(nv_fatbin=FATBIN, debug_info=empty_unit, debug_sup=b"\5\0\0common\0\0"))
    assert any("as dwz leaves it" in caveat for caveat in kabi.check(path).caveats)
