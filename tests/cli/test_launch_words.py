"""Mappers, the legend, and the remedy for an args file of another version."""

import pytest

import kabi
from tests.support import DATA, OPENMP, launch_of

CAPTURES = DATA / "captures"
BY_CLANG_23 = OPENMP / "basic-clang23-O2-stock"


@pytest.mark.parametrize(
    ("name", "mappers", "has_addresses"),
    [
        ("crossed-plugin.so", ["Row", "shallow: Row"], True),
        ("crossed-bitcode.o", ["Row", "shallow: Row"], False),
        ("crossed-stripped.so", [None, None], True),
    ],
)
def test_an_entry_has_its_mapper(name, mappers, has_addresses):
    args = launch_of(kabi.inspect(CAPTURES / name), "steady").args
    mapped = [arg for arg in args if arg.mapper or arg.mapper_name]
    assert [(arg.name, arg.mapper_name) for arg in mapped] == list(zip(["deep", "flat"], mappers, strict=True))
    assert all(bool(arg.mapper) == has_addresses for arg in mapped)


def test_the_legend_explains_the_words_on_the_screen_and_no_others(cli):
    screen, legend = cli("inspect", CAPTURES / "sound-plugin.so", "-k", "steady").out.rsplit("\n\n", 1)
    assert "mapper(shallow: Row)" in screen
    assert [line.split()[0] for line in legend.splitlines()] == ["?", "tofrom", "to", "literal", "implicit", "mapper"]


@pytest.mark.parametrize("version", ["3", "4"])
def test_an_args_file_of_an_older_version_is_to_be_converted(version, cli, tmp_path):
    cli("upgrade", BY_CLANG_23, "--to", version, "-o", tmp_path / "old")
    findings = kabi.check(BY_CLANG_23, args=tmp_path / "old", runtime=23).findings
    assert findings
    assert all("kabi upgrade --to 5" in each.message and "with clang 23" not in each.message for each in findings)
    cli("upgrade", tmp_path / "old", "--to", "5", "-o", tmp_path / "new")
    assert kabi.check(BY_CLANG_23, args=tmp_path / "new", runtime=23).findings == []


def test_an_old_kernel_is_still_to_be_rebuilt(cli, tmp_path):
    program = OPENMP / "teams-clang22-O2-nopie"
    cli("upgrade", program, "--to", "3", "-o", tmp_path / "args")
    (finding,) = kabi.check(program, args=tmp_path / "args", runtime=23).findings
    assert finding.message.endswith("rebuild it with clang 23.")
