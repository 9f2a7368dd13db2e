"""What Windows needs, as far as it can be shown without Windows. `make platforms` runs the real thing."""

import os

import click
import pytest

from kabi import check, inspect
from kabi.cli.wildcards import expand_paths
from tests.support import GPU


@click.command()
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--one", type=click.Path())
@click.option("--output", type=click.Path())
@click.option("-k")
def command(**values):
    return values


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    for name in ("b.whl", "a.whl", "copy [1]/deep/c.whl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    expand_paths(command)
    return lambda *words: command.main(words, standalone_mode=False)


def test_only_paths_to_read_are_expanded(parsed):
    assert parsed("*.whl", "absent", "copy [1]/**/?.whl", "--one", "a*", "-k", "a*", "--output", "a*") == {
        "paths": ("a.whl", "b.whl", "absent", "copy [1]/deep/c.whl"),
        "one": "a.whl",
        "k": "a*",
        "output": "a*",
    }


@pytest.mark.parametrize(("words", "cause"), [(["*.deb"], "nothing matches"), (["--one", "*.whl"], "matches 2 paths")])
def test_a_wildcard_must_match_what_is_needed(parsed, words, cause):
    with pytest.raises(click.BadParameter, match=cause):
        parsed(*words)


@pytest.mark.parametrize(("pattern", "fails"), [(r"gpu\*.cubin", False), ("gpu/*.cubin", False), (r"cpu\*", True)])
def test_a_pattern_matches_with_either_slash(pattern, fails):
    assert check(GPU / "large-sm100.cubin", gpus=["T4"], ignore=[pattern]).fails() == fails


def test_files_without_numbers_are_not_taken_for_one(tmp_path, monkeypatch):
    def unnumbered(path, stat=os.stat, **options):
        mode, _, *rest = stat(path, **options)
        return os.stat_result((mode, 0, *rest))

    for name in ("a.co", "b.co"):
        (tmp_path / name).write_bytes((GPU / "hidden-v5.co").read_bytes())
    monkeypatch.setattr(os, "stat", unnumbered)
    assert [file.path for file in inspect(tmp_path).files] == [f"{tmp_path}/a.co", f"{tmp_path}/b.co"]
