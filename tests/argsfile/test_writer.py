import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kabi
from kabi.argsfile import fresh, reader, writer
from tests.argsfile.samples import REWRITES
from tests.support import AXPY_V3


@pytest.mark.parametrize("form", REWRITES)
def test_only_the_launch_changes_and_it_changes_back(form, write):
    before, after = REWRITES[form]
    assert kabi.upgrade(write(before)).text == after
    assert kabi.upgrade(write(after)).text == after
    assert kabi.upgrade(write(after), to=3).text == before


def test_null_arrays_come_into_being(write):
    result = kabi.upgrade(write("Version: 3\nNumArgs: 0\nArgPtrs: 0x0\nArgTypes: null\nArgNames: 0x0\n"))
    assert set(result.text.splitlines()) == {
        *("Version: 4", "NumArgs: 1", "ArgNames: 0x0"),
        *("ArgBasePtrs: [0]", "ArgPtrs: [0]", "ArgSizes: [0]", "ArgTypes: [0x120]"),
    }


def test_the_last_block_entry_leaves_an_empty_list(write):
    assert kabi.upgrade(write("version: 5\nargs: # c\n  - map_type: 0x120\n"), 3).text == "version: 3\nargs: [] # c\n"


def test_from_writes_the_version(write):
    assert kabi.upgrade(write("# c\nargs: []\n"), 3, from_version=3).text == "# c\nversion: 3\nargs: []\n"


def test_an_alias_that_cannot_serve_both_launches(write):
    text = "- {version: 3, args: &a [{map_type: 0x120, size: 0}]}\n- {version: 4, args: *a}\n"
    with pytest.raises(kabi.KabiError, match="alias"):
        kabi.upgrade(write(text))


@pytest.mark.parametrize(
    "text",
    [
        "version: 3\nflags: 1\nargs: [{map_type: 0x23, mapper: 8}]\n",
        "version: 3\nflags: 1\nargs: [{map_type: 0x23, mapper: &m 8, size: *m}]\n",
        '{"version": 3, "flags": 1, "args": [{"map_type": 35, "mapper": 8}]}',
    ],
)
def test_a_change_that_cannot_be_spelled_is_not_blamed_on_an_alias(text):
    file = reader.parse(text)
    sound = kabi.upgrade(file.launches[0])
    first, slot = sound.args
    assert reader.parse(writer.rewrite(file, [sound])).launches[0].version == 4
    for broken in (
        replace(sound, flags=None),
        replace(sound, dyn_cgroup_mem=8),
        replace(sound, args=(replace(first, mapper=None), slot)),
        replace(sound, args=(first, replace(slot, size=8))),
        replace(sound, args=(first, slot, slot)),
    ):
        with pytest.raises(kabi.KabiError, match="changed more than the version"):
            writer.rewrite(file, [broken])


def test_an_edit_that_goes_wrong_is_not_blamed_on_an_alias(monkeypatch, write):
    monkeypatch.setattr("kabi.argsfile.edits.Editor.append", lambda *_: None)
    with pytest.raises(kabi.KabiError, match="could not write the converted launches"):
        kabi.upgrade(write("version: 3\nargs: [{map_type: 0x23}]\n"))


def test_inspect_json_comes_back_as_inspect_json(write):
    report = kabi.to_json(kabi.inspect(AXPY_V3))
    result = kabi.upgrade(write(json.dumps(report, indent=2)))
    report["files"][0]["launches"] = kabi.to_json(result)["launches"]
    assert json.loads(result.text) == report


WORD = st.integers(0, (1 << 64) - 1)
ARGS = st.builds(kabi.Arg, map_type=WORD, size=st.none() | WORD, name=st.none() | st.text(st.characters(codec="utf-8")))
LAUNCHES = st.builds(kabi.Launch, kernel=st.text(), version=st.just(3), args=st.lists(ARGS, max_size=3).map(tuple))


@given(st.lists(LAUNCHES, min_size=1, max_size=2))
def test_what_kabi_writes_it_reads_and_rewrites(launches):
    launches = [kabi.upgrade(launch, 3) for launch in launches]
    file = reader.parse(fresh.write(launches))
    assert file.launches == launches
    upgraded = [kabi.upgrade(launch, 5) for launch in launches]
    assert reader.parse(writer.rewrite(file, upgraded)).launches == upgraded
