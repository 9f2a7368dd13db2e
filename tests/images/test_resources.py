"""The expected figures are those of ptxas, nvlink and llvm-readelf: see data/resources/src/README.md."""

import re

import pytest

import kabi
from kabi import Resources
from tests.support import DATA, patched
from tests.writers import ptx

FOLDER = DATA / "resources"


def kernel(path, name):
    return kabi.inspect(path, kernel=name).files[0].images[0].kernels[0]


@pytest.mark.parametrize(
    ("file", "name", "resources", "cluster"),
    [
        ("linked.cubin", "staged", Resources(10, 1200, 200), (2, 3, 1)),
        ("linked.cubin", "recursive", Resources(24, 0, None), None),
        ("unlinked.cubin", "staged", Resources(10, 1200, None), (2, 3, 1)),
        ("gfx1250.o", "staged", Resources(2, 1200, 0, scalar_registers=2), (2, 3, 1)),
        ("gfx1250.o", "growing", Resources(1, 0, None, scalar_registers=34), None),
    ],
)
def test_compiled_kernels(file, name, resources, cluster):
    found = kernel(FOLDER / file, name)
    assert found.resources == resources
    assert found.cluster == cluster


def test_ptx_has_a_cluster_and_null_resources(write):
    found = kabi.to_json(kernel(write(ptx("k() .reqnctapercluster 4, 2")), "k"))
    assert found["cluster"] == [4, 2, 1]
    assert found["resources"] is None


def test_a_negative_count_is_damage(write):
    path = write(patched(FOLDER / "gfx1250.o", b".sgpr_count\x22", b".sgpr_count\xff"))
    with pytest.raises(kabi.KabiError, match=r"no valid \.sgpr_count"):
        kabi.inspect(path)


def test_the_screen_has_a_largest_block_only_where_registers_limit_it(cli):
    plain = cli("inspect", FOLDER / "linked.cubin", "-k", "staged").out
    assert "clusters of 2 x 3 x 1 blocks" in plain
    assert re.search(r"registers +shared +stack +on\n +10 +1200 +200 +sm_90", plain)
    hungry = cli("inspect", DATA / "launch" / "tiles-sm90.cubin", "-k", "hungry").out
    assert re.search(r"largest block +on\n +96 +\d+ +\d+ +640 +sm_90", hungry)


def test_diff_folds_changes_that_differ(cli, write):
    old = FOLDER / "linked.cubin"
    register_record = re.compile(rb"(\x04\x2f\x08\0....)(.)", re.S)
    doubled = register_record.sub(lambda record: record[1] + bytes([2 * ord(record[2])]), old.read_bytes())
    out = cli("diff", old, write(doubled)).out
    assert len(re.findall(r"note +resources-changed", out)) == 1
    assert out.count("registers go from") == 2


def test_a_jit_verdict_says_that_nothing_was_assembled(write):
    assert any("not assembled" in caveat for caveat in kabi.check(write(ptx("k()")), gpus=["H100"]).caveats)
    assert not any("not assembled" in caveat for caveat in kabi.check(FOLDER / "linked.cubin", gpus=["H100"]).caveats)
