"""Finds where a run repeats itself, so that a replay can count a loop's rounds and not walk them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kabi.checks.running.steps import Step

_FEWEST_ROUNDS = 8
_FEWEST_STEPS = 32


class Stretch(NamedTuple):
    """Some steps, and how many times in a row they come."""

    steps: Sequence[Step]
    rounds: int


def stretches(steps: Sequence[Step]) -> Iterator[Stretch]:
    """All the steps, in order. A loop is found by a step that comes once in each round."""
    last_seen: dict[Step, int] = {}
    done = 0
    index = 0
    while index < len(steps):
        period = index - last_seen.get(steps[index], index)
        last_seen[steps[index]] = index
        rounds = _rounds(steps, index, period) if period else 0
        if rounds < _FEWEST_ROUNDS or rounds * period < _FEWEST_STEPS:
            index += 1
            continue
        yield Stretch(steps[done:index], 1)
        yield Stretch(steps[index : index + period], rounds)
        index += rounds * period
        done = index
    yield Stretch(steps[done:], 1)


def _rounds(steps: Sequence[Step], start: int, period: int) -> int:
    """How many times the `period` steps from `start` come in a row; 0 if it is plain that they are too few."""
    probe = start + period * (_FEWEST_ROUNDS - 1)
    if probe >= len(steps) or steps[probe] is not steps[start]:
        return 0
    end = start + period
    while end < len(steps) and steps[end] is steps[end - period]:
        end += 1
    return (end - start) // period
