from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kabi
from tests.support import OPENMP, entries

ARGS = st.builds(kabi.Arg, map_type=st.integers(0, (1 << 64) - 1), size=st.none() | st.integers(0, 1 << 40))
V3 = st.builds(kabi.Launch, version=st.just(3), args=st.lists(ARGS, max_size=6).map(tuple))
SLOT = {"map_type": 0x120, "size": 0}


@pytest.mark.parametrize(
    ("old", "new"),
    [("basic-clang22-O2-stripped", "basic-clang23-O2-stock"), ("members-clang22-O2-g", "members-clang23-O1-g-stock")],
)
def test_clang_22_upgraded_is_clang_23(old, new):
    def by_name(launches):
        # The numbers in a kernel's name are its source file's inode.
        return {launch.kernel.split("_", 6)[-1]: replace(launch, kernel=None, where=None) for launch in launches}

    upgraded, real = kabi.upgrade(OPENMP / old, to=5).launches, kabi.inspect(OPENMP / new).files[0].launches
    assert len(real) >= 4
    assert by_name(upgraded) == by_name(real)


@given(V3, st.sampled_from([4, 5]))
def test_laws(launch, to):
    upgraded = kabi.upgrade(launch, to)
    assert entries(upgraded) == [*entries(launch), (0x120, 0)]
    assert (upgraded.version, upgraded.num_args) == (to, len(launch.args) + 1)
    assert kabi.upgrade(upgraded, to) == upgraded
    assert kabi.upgrade(upgraded, 3) == kabi.upgrade(launch, 3)


@pytest.mark.parametrize("version", [0, 1, 2, 3])
def test_a_final_firstprivate_pointer_is_not_taken_for_the_slot(version):
    assert entries(kabi.upgrade({"version": version, "args": [SLOT]})) == [(0x120, 0), (0x120, 0)]


def test_the_default_never_lowers():
    assert kabi.upgrade({"version": 5, "args": [SLOT]}).version == 5
    assert kabi.upgrade({"version": 5, "args": [SLOT]}, to=4).version == 4


@pytest.mark.parametrize(
    ("launch", "to", "reason"),
    [
        ({"args": []}, 4, "give it with --from"),
        ({"version": 6, "args": []}, 4, "version 6 is unknown"),
        ({"version": 3, "args": None}, 4, "the entries are unknown"),
        ({"version": 0, "flags": 2, "args": []}, 4, "is_cuda"),
        ({"version": 4, "args": []}, 3, "the list is empty"),
        ({"version": 4, "args": [{"map_type": 0x23}]}, 3, "has map type 0x23"),
        ({"version": 4, "args": [{"map_type": 0x23}]}, 5, "has map type 0x23"),
        ({"version": 5, "args": [{"map_type": 0x120, "size": 8}]}, 3, "has size 8"),
        ({"version": 5, "args": [{**SLOT, "ptr": 64}]}, 3, "holds the value 0x40"),
        ({"version": 5, "args": [{"map_type": None}]}, 3, "map type is unknown"),
        ({"version": 3, "args": []}, 2, "the targets are 3, 4 and 5"),
    ],
)
def test_refuses_to_guess(launch, to, reason):
    with pytest.raises(kabi.KabiError, match=reason):
        kabi.upgrade(launch, to)
