"""`.ze_info`, entry by entry."""

import pytest
from ruamel.yaml import YAML

from kabi.formats import ze_info
from kabi.model.errors import Damaged, PastLimit
from tests.zebin_samples import ZEBIN, info_of, small_info


@pytest.mark.parametrize("name", ["kinds-acm.bin", "kinds-old.bin", "esimd.bin"])
def test_the_entries_are_those_that_another_library_reads_from_the_whole(name):
    text = info_of(ZEBIN / name)
    whole = YAML(typ="safe").load(text)
    info = ze_info.ZeInfo(memoryview(text))
    assert info.version == whole["version"]
    for key in ("kernels", "kernels_misc_info"):
        assert [ze_info.parse(entry)._values for _, entry in info.entries(key)] == whole.get(key, [])


def test_an_unquoted_version_keeps_its_last_zero():
    assert ze_info.ZeInfo(memoryview(small_info("'1.73'", "1.10"))).version == "1.10"


@pytest.mark.parametrize(
    "entry",
    [
        b"- " * 200_000 + b"a",
        b"- " + b"? " * 200_000 + b"a",
        b"- " + b"[" * 200_000,
        b"- a: &x [1]\n  b: *x",
        b"- name: k\0\n  size: 4",
        b"- a: 1\n  a: 2",
        b"- a: 1\n---\n- b: 2",
        b"- text",
    ],
    ids=lambda entry: ascii(entry[:12]),
)
def test_what_no_compiler_writes_is_damage(entry):
    with pytest.raises(Damaged):
        ze_info.parse(entry)


def test_an_endless_entry_names_the_limit():
    with pytest.raises(PastLimit, match="4 MiB"):
        ze_info.parse(b"- name: " + b"k" * (4 << 20))
