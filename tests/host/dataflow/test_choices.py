import pytest

from kabi.host.dataflow.code import MAX_CHOICES, Choice, choose, forget_conditions, stop_choosing
from kabi.host.dataflow.state import State
from tests.host.dataflow.toy import ToySpace

EQUAL = ("flags", "equal")
VALUES = ((1, 5), (2, 5))
AGREED = (None, 5)


@pytest.fixture
def state():
    return State(ToySpace())


def test_each_outcome_gets_a_path_and_keeps_to_it(state):
    paths = choose(state, EQUAL, VALUES).states
    assert [choose(path, EQUAL, VALUES) for path in paths] == [(2, 5), (1, 5)]
    assert [choose(path, EQUAL, ((3,), (4,))) for path in paths] == [(4,), (3,)]


@pytest.mark.parametrize("values", [(AGREED, (1, 5)), ((1, 5), AGREED)])
def test_a_value_that_is_partly_unknown_is_worth_no_path(state, values):
    assert choose(state, EQUAL, values) == AGREED


def test_equal_values_are_worth_no_path(state):
    assert choose(state, EQUAL, ((1,), (1,))) == (1,)


@pytest.mark.parametrize("side", [0, 1])
def test_a_path_splits_only_so_often(state, side):
    for number in range(MAX_CHOICES):
        state = choose(state, ("flags", number), VALUES).states[side]
    assert choose(state, EQUAL, VALUES) == AGREED


def test_choosing_can_be_stopped_even_for_a_decided_condition(state):
    choose(state, EQUAL, VALUES)
    stop_choosing(state)
    assert choose(state, EQUAL, VALUES) == AGREED


def test_new_flags_undo_the_decisions_and_no_other_note(state):
    state.notes["table"] = 8
    choose(state, EQUAL, VALUES)
    forget_conditions(state)
    assert isinstance(choose(state, EQUAL, VALUES), Choice)
    assert state.notes["table"] == 8
