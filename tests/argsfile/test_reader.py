import pytest

import kabi
from tests.argsfile.samples import AS_JSON, CLEAN, SPELLINGS
from tests.support import entries


@pytest.mark.parametrize("form", SPELLINGS)
def test_every_spelling_gives_the_same_launch(form, write):
    (launch,) = kabi.inspect(write(SPELLINGS[form])).files[0].launches
    assert launch.version == 3
    assert entries(launch) == [(0x320, 4), (0x23, 32)]


def test_members_and_defaults(write):
    text = "version: 3\nnum_teams: -1\nargs:\n- {name: no, ptr: 16, map_type: to, member_of: 1}\n"
    (launch,) = kabi.inspect(write(text)).files[0].launches
    (arg,) = launch.args
    assert arg.name == "no"
    assert arg.base == 16
    # The top 16 bits hold the parent's index plus 1.
    assert arg.map_type == 0x0002_0000_0000_0001
    assert arg.size is None
    assert launch.num_teams == (0xFFFFFFFF, 0, 0)


def test_map_type_wins_over_its_repeats():
    arg = {"map_type": 0x23, "map_bits": ["to"], "member_of": 4}
    assert kabi.upgrade({"version": 3, "args": [arg]}).args[0].map_type == 0x23


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        (CLEAN.encode() + b"# caf\xe9\n", "line 5: this is not UTF-8 text"),
        (CLEAN.encode("utf-16")[:-1], "no utf-16-le text"),
        (CLEAN + "# \x1b\n", "line 5: invalid YAML: it has the control character 0x1b"),
        ("just some words\n", "no binary that kabi knows, and no args file"),
        (CLEAN.replace("size: 32", "sise: 32"), "line 4, args[1].sise: unknown key 'sise'; did you mean 'size'?"),
        (CLEAN + "num_args: 3\n", "line 5, num_args: it says 3, but args has 2 entries"),
        ("Version: 3\nArgTypes: [35]\nArgSizes: [4, 8]\n", "line 3, ArgSizes: it has 2 entries, but ArgTypes has 1"),
        ("Version: 3\nArgTypes: 0x5555\n", "ArgTypes: this is the array's address"),
        (CLEAN.replace("0x23", "tofrm"), "args[1].map_type: 'tofrm' is no map type bit; did you mean 'tofrom'?"),
        (CLEAN.replace("0x320", "0320"), "0320 could be octal"),
        (CLEAN.replace("32}", "1.5}"), "expected a whole number"),
        (CLEAN + "dyn_cgroup_mem: 0x100000000\n", "does not fit in 32 bits"),
        (CLEAN + "version: 4\n", "line 5: the key 'version' is given twice"),
        (CLEAN + "Version: 4\n", "are the same key"),
        ("version: 3\n", "a launch needs args"),
        ("version: 3\nargs:\n- {size: 4}\n", "an entry needs a map_type"),
        ("version: 3\nargs:\n\t- 4\n", "line 3: invalid YAML: a tab is used for indentation"),
        ("version: 3\nargs: &a [*a]\n", "holds itself"),
        ("version: 3\nargs: " + "[" * 40 + "]" * 40, "nested more than 32 deep"),
        ('{"version": 3,\n "args": [}', "line 2: invalid JSON"),
        ('{"version": true, "args": []}', "expected a whole number"),
        ('{"schema": 2, "launches": []}', "schema 2 is unknown"),
        (CLEAN + "#" * (1 << 20), "use JSON"),
    ],
    ids=lambda value: repr(value[-30:]),
)
def test_one_line_names_the_file_the_place_and_the_cause(text, message, write, cli):
    path = write(text)
    line = cli("upgrade", path).refusal()
    assert line.startswith(f"kabi: {path}: ")
    assert message in line


def test_a_bad_launch_does_not_hide_the_others(write, cli):
    outcome = cli("inspect", "--json", write(f"launches:\n- {{version: x, args: []}}\n- {AS_JSON}\n"))
    (file,) = outcome.json["files"]
    assert outcome.status == 3
    assert len(file["launches"]) == 1
    assert file["problems"][0]["where"] == "line 2, launches[0].version"
