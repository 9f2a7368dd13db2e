"""Damaged input gives a result or a KabiError, and nothing else."""

import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kabi
from tests.fuzz.families import FAMILIES
from tests.fuzz.mutation import amplified, in_place
from tests.fuzz.oracle import run_checked
from tests.support import GPU, binaries_with_truth

RUNS_PER_FAMILY = 24


def damaged(data, choice):
    """Yields the data cut short, and then with ever more bytes changed."""
    yield data[: choice.randrange(len(data))]
    for changes in (2, 12, 80):
        copy = bytearray(data)
        for _ in range(changes):
            copy[choice.randrange(len(copy))] = choice.choice([0, 0xFF, choice.randrange(256)])
        yield bytes(copy)


@pytest.mark.parametrize("binary", binaries_with_truth(), ids=lambda path: path.name)
def test_damage_is_located(binary, write):
    for number, data in enumerate(damaged(binary.read_bytes(), random.Random(binary.name))):
        path = write(data, str(number))
        try:
            problems = kabi.inspect(path).problems
        except kabi.KabiError as error:
            problems = [error.problem]
        assert all(problem.path.startswith(str(path)) and problem.message for problem in problems)


def layouts(path):
    found = set()
    for file in kabi.inspect(path).files:
        for image in file.images:
            for kernel in image.kernels or ():
                places = tuple((param.offset, param.size) for param in kernel.params or ())
                found.add((image.format, kernel.symbol, places))
    return found


layouts_of_whole = cache(layouts)


@pytest.mark.parametrize("binary", [path for path in binaries_with_truth() if path.parent == GPU], ids=lambda p: p.name)
@settings(max_examples=15)
@given(share=st.floats(0, 1))
def test_a_truncated_file_never_shows_another_layout(binary, tmp_path_factory, share):
    data = binary.read_bytes()
    path = tmp_path_factory.mktemp("cut") / "input"
    path.write_bytes(data[: int(share * len(data))])
    try:
        found = layouts(path)
    except kabi.KabiError as error:
        assert error.problem.path == str(path)
    else:
        assert found <= layouts_of_whole(binary)


@pytest.mark.parametrize("name", FAMILIES)
def test_the_fuzzers_rules_hold_for_seeded_mutations(name, tmp_path):
    family = FAMILIES[name]
    choice = random.Random(name)
    inputs = sorted(family.seeds())
    statuses = set()
    for command in family.commands * (RUNS_PER_FAMILY // len(family.commands)):
        data = choice.choice(inputs)
        seed = choice.getrandbits(32)
        for changed in (in_place(data, seed, lambda _, size: choice.randbytes(size)), amplified(data, seed)):
            statuses.update(family.exercise(changed, tmp_path, [command]))
    assert statuses & {0, 1}, "no input got far enough to give a result"


def test_the_fuzzers_rules_can_fail(monkeypatch):
    monkeypatch.setattr("kabi.cli.output.printable", str)
    with pytest.raises(AssertionError, match="control character"):
        run_checked("inspect", "\x07")
