"""Damaged input gives a result or a KabiError, and nothing else."""

import random

import pytest

import kabi
from tests.support import binaries_with_truth


def damaged(data, choice):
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
