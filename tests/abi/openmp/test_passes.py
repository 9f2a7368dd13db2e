from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kabi
from kabi.abi.openmp import passes
from tests.support import OPENMP, entries

ARGS = st.builds(kabi.Arg, map_type=st.integers(0, (1 << 64) - 1), size=st.none() | st.integers(0, 1 << 40))
V3 = st.builds(kabi.Launch, version=st.just(3), args=st.lists(ARGS, max_size=6).map(tuple))
SLOT = {"map_type": 0x120, "size": 0}
BARE_SLOT = kabi.Arg(**SLOT)
TOFROM = kabi.Arg(map_type=0x23, size=8)
FULL = kabi.Launch(
    kernel="k",
    version=3,
    args=(kabi.Arg(map_type=0x20, size=32, name="s", base=8, ptr=16, mapper=24), kabi.Arg(map_type=1 << 48 | 1)),
    where="a.c:3",
    num_teams=(4, 0, None),
    thread_limit=(64, 0, 0),
    tripcount=100,
    flags=1,
    dyn_cgroup_mem=16,
)
NEEDS_SLOT = "version 4 must end with the entry for dyn_ptr (0x120, size 0, null)"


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


def launch_of(version, *args, **fields):
    return kabi.Launch(version=version, args=args, **fields)


def refusal(function, *arguments):
    with pytest.raises(kabi.KabiError) as caught:
        function(*arguments)
    return caught.value.problem.message


def test_appending_the_slot_changes_nothing_else():
    null_slot = replace(BARE_SLOT, base=0, ptr=0)
    assert passes.append_slot(FULL) == replace(FULL, version=4, args=(*FULL.args, null_slot))
    assert passes.drop_slot(passes.append_slot(FULL)) == FULL


@pytest.mark.parametrize(
    ("args", "null"),
    [((), None), ((TOFROM,), None), ((TOFROM, replace(TOFROM, ptr=0)), 0), ((replace(TOFROM, ptr=8),), 0)],
)
def test_the_slot_has_pointers_only_in_a_list_that_gives_some(args, null):
    assert passes.append_slot(launch_of(3, *args)).args[-1] == replace(BARE_SLOT, base=null, ptr=null)


def test_the_slot_must_fit_the_limit(monkeypatch):
    monkeypatch.setattr(passes, "MAX_ARGS", 1000)
    assert len(passes.append_slot(launch_of(3, *[TOFROM] * 999)).args) == 1000
    message = refusal(passes.append_slot, launch_of(3, *[TOFROM] * 1000))
    assert message == "with the entry for dyn_ptr it would pass kabi's limit of 1,000 entries"


@pytest.mark.parametrize("source", range(6))
@pytest.mark.parametrize("target", [3, 4, 5])
def test_every_route(source, target):
    def listed(version):
        return launch_of(version, TOFROM, BARE_SLOT) if version >= 4 else launch_of(version, TOFROM)

    converted = passes.convert(replace(listed(source), flags=1), target)
    assert (converted.version, entries(converted)) == (target, entries(listed(target)))
    assert (converted.num_args, converted.flag_bits) == (len(converted.args), ("nowait",))


@pytest.mark.parametrize("launch", [launch_of(4, TOFROM), launch_of(3, flags=0x2), kabi.Launch(version=5, args=None)])
def test_a_launch_that_stays_at_its_version_is_not_refused(launch):
    assert passes.convert(launch, launch.version).version == launch.version


def test_an_unknown_map_type_matters_only_in_the_slot():
    unknown = kabi.Arg(map_type=None)
    assert entries(passes.convert(launch_of(3, unknown), 4)) == [(None, None), (0x120, 0)]
    assert entries(passes.convert(launch_of(4, unknown, TOFROM, BARE_SLOT), 3)) == [(None, None), (0x23, 8)]
    message = refusal(passes.convert, launch_of(4, TOFROM, TOFROM, unknown), 3)
    assert message == "the last entry's map type is unknown, so it may not be the entry for dyn_ptr"


@pytest.mark.parametrize(
    ("launch", "to", "message"),
    [
        (launch_of(3), 2, "cannot convert to version 2; the targets are 3, 4 and 5"),
        (launch_of(3), 6, "cannot convert to version 6; the targets are 3, 4 and 5"),
        (launch_of(None), 4, "the version is not stated, and a list does not show it; give it with --from"),
        (launch_of(6), 4, "version 6 is unknown; kabi knows 0 to 5"),
        (kabi.Launch(version=2, args=None), 3, "the entries are unknown, so there is no list to convert"),
        (
            launch_of(3, flags=0x3),
            4,
            "the is_cuda flag is set: such a launch has a ready-made record, and no list to convert",
        ),
    ],
)
def test_a_refusal_in_full(launch, to, message):
    assert refusal(passes.convert, launch, to) == message


@pytest.mark.parametrize(
    ("args", "fault"),
    [
        ((), "the list is empty"),
        ((BARE_SLOT, BARE_SLOT, TOFROM), "the last entry has map type 0x23"),
        ((replace(BARE_SLOT, size=1),), "the last entry has size 1"),
        ((replace(BARE_SLOT, base=16, ptr=0),), "the last entry holds the value 0x10"),
        ((replace(BARE_SLOT, base=0, ptr=32),), "the last entry holds the value 0x20"),
    ],
)
def test_a_last_entry_that_is_not_the_slot(args, fault):
    assert passes.slot_fault(launch_of(4, *args)) == f"{NEEDS_SLOT}, but {fault}"
    assert passes.slot_fault(launch_of(3, *args)) is None


@pytest.mark.parametrize(
    "launch",
    [
        launch_of(4, TOFROM, BARE_SLOT),
        launch_of(5, replace(BARE_SLOT, base=0, ptr=0)),
        launch_of(5, kabi.Arg(map_type=None)),
        kabi.Launch(version=4, args=None),
        launch_of(None, TOFROM),
        launch_of(6, TOFROM),
    ],
)
def test_no_fault_is_found_in_a_slot_or_in_what_is_unknown(launch):
    assert passes.slot_fault(launch) is None


def caveats(source, target, **fields):
    return passes.caveats(launch_of(source, BARE_SLOT, **fields), launch_of(target, BARE_SLOT, **fields))


@pytest.mark.parametrize("field", ["num_teams", "thread_limit"])
@pytest.mark.parametrize(
    ("source", "target", "sizes", "is_noted"),
    [
        (3, 5, (1, 2, 0), True),
        (4, 5, (1, None, 2), True),
        (3, 5, (64, 1, 1), False),
        (3, 5, (None, None, None), False),
        (3, 5, None, False),
        (3, 4, (1, 2, 2), False),
        (5, 5, (1, 2, 2), False),
        (None, 5, (1, 2, 2), False),
        (3, None, (1, 2, 2), False),
    ],
)
def test_several_dimensions_suggest_a_bare_kernel(field, source, target, sizes, is_noted):
    note = "a launch in several dimensions is probably ompx_bare, which in LLVM 23 also needs flag 0x40"
    assert caveats(source, target, **{field: sizes}) == ([note] if is_noted else [])


def test_new_flags_are_noted_only_on_the_way_down():
    assert caveats(5, 4, flags=0x51) == ["flags cooperative|strict are kept, but runtimes up to 22 ignore them"]
    for source, target, flags in [(5, 3, 0xD), (5, 3, None), (5, 5, 0x40), (3, 5, 0x40)]:
        assert caveats(source, target, flags=flags) == []


def test_a_missing_slot_is_noted():
    note = f"{NEEDS_SLOT}, but the list is empty; the runtime would overwrite a real argument"
    assert passes.caveats(launch_of(None), launch_of(4)) == [note]
