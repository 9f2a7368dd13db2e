"""Which debug information `check` and `diff` read, and what they say of that which they cannot."""

import io
import sys
from functools import partial

import pytest

import kabi
from kabi.api.progress import reporting_to
from kabi.formats.dwarf import host_types, search
from kabi.formats.elf import Elf
from tests.formats.dwarf_samples import FATBIN, sample
from tests.support import FIELD
from tests.writers import elf


@pytest.fixture
def path_of(tmp_path):
    def written(name, data=None):
        path = tmp_path / name
        path.write_bytes(data or sample(name))
        return path

    return written


@pytest.fixture
def reads(monkeypatch):
    """The symbols that each reading of DWARF asks for."""
    asked = []

    def noting(real, data, symbols, *rest):
        asked.append(set(symbols))
        return real(data, symbols, *rest)

    monkeypatch.setattr(search, "search", partial(noting, search.search))
    monkeypatch.setattr(host_types, "host_types", partial(noting, host_types.host_types))
    return asked


def test_structs_are_found_by_template_and_typedef_and_never_for_lack_of_a_name(path_of):
    crossed = kabi.check(path_of("hip-crossed"))
    first, second = sorted(finding.message for finding in crossed.findings)
    assert "is a View<unsigned int>, which has 16 bytes on the host and 8 on gfx90a gfx1100" in first
    assert "is a Plain, which has 16 bytes on the host and 4 on gfx90a gfx1100" in second
    sound = kabi.check(path_of("hip"))
    assert sound.findings == []
    assert sound.judged["by-value struct"] == 2


def test_check_reads_one_copy_and_then_the_host(path_of, reads):
    kabi.check(path_of("hip"))
    on_device, on_host = reads
    assert on_device == on_host == {"_Z11by_template4ViewIjEPi", "by_c_name", "_Z10by_typedef5PlainPi"}


def test_check_reads_nothing_where_the_host_has_none(path_of, reads):
    kabi.check(path_of("hip-device-g"), gpus="gfx90a")
    assert reads == []


@pytest.mark.parametrize(("other", "has_caveat"), [("hip", False), ("hip-bare", True)])
def test_diff_reads_nothing_for_equal_images_or_where_one_side_has_none(path_of, reads, other, has_caveat):
    result = kabi.diff(path_of("hip"), path_of(other))
    assert (result.compared, result.findings, reads) == (3, [], [])
    assert bool(result.caveats) == has_caveat


def test_diff_reads_images_that_differ(path_of):
    (finding,) = kabi.diff(path_of("hip"), path_of("hip-swapped")).findings
    assert "field rows moves from offset 0 to 4" in finding.message


def test_diff_reads_standard_input_once(path_of, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sample("hip-swapped"))))
    (finding,) = kabi.diff(path_of("hip"), "-").findings
    assert "field rows moves from offset 0 to 4" in finding.message


def with_version_9(data):
    (section,) = Elf(memoryview(data)).named(".debug_info")
    version = section.offset + 4
    return data[:version] + b"\x09" + data[version + 1 :]


def test_a_host_whose_dwarf_cannot_be_read_has_a_caveat(path_of):
    result = kabi.check(path_of("odd", with_version_9(sample("hip-crossed"))), gpus="gfx90a")
    assert any("could not be read (offset 0x0: a unit has version 9" in caveat for caveat in result.caveats)
    assert not any("debug" in caveat for caveat in kabi.check(path_of("hip-crossed"), gpus="gfx90a").caveats)


def test_an_image_whose_dwarf_cannot_be_read_has_a_caveat(path_of):
    odd = path_of("odd", with_version_9((FIELD / "moved-v2.cubin").read_bytes()))
    (caveat,) = kabi.diff(FIELD / "moved-v1.cubin", odd).caveats
    assert "of the new release's" in caveat
    assert "version 9" in caveat


def test_the_reading_of_a_hosts_units_shows_its_progress(path_of):
    empty_unit = bytes([7, 0, 0, 0, 4, 0, 0, 0, 0, 0, 8])
    shares = []
    with reporting_to(shares.append):
        kabi.check(path_of("units", elf(nv_fatbin=FATBIN, debug_info=4 * empty_unit)))
    assert shares[-4:] == [0.625, 0.75, 0.875, 1]
    assert shares == sorted(shares)
