from dataclasses import fields

import pytest

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, COPIED, DERIVED, VARIABLE, address, constant, unknown
from kabi.host.dataflow.memory import Memory
from kabi.host.dataflow.space import MADE_UP, ZONE_SIZE, zone_around
from kabi.host.dataflow.state import STACK_POINTER, State
from tests.host.dataflow.toy import TABLE, ToySpace

STACK = MADE_UP + ZONE_SIZE // 2


@pytest.fixture
def state():
    return State(ToySpace())


def holding(value, at=STACK, **settings):
    state = State(ToySpace(), **settings)
    state.store(address(at), value)
    return state


def test_each_key_has_a_zone_with_room_on_both_sides():
    space = ToySpace()
    assert [space.zone(key) for key in "aba"] == [STACK, STACK + ZONE_SIZE, STACK]
    assert isinstance(space.zone("a"), int)
    assert zone_around(MADE_UP) == zone_around(MADE_UP + ZONE_SIZE - 1) == STACK


def test_a_copy_has_every_field_and_shares_no_container():
    state = State(ToySpace(), {"a": (1,)}, {STACK: 2}, {STACK}, 3, 4, {"note": 5}, unoptimised=True, largest_copy=6)
    copy = state.copy()
    assert copy == state
    for field in fields(State):
        if isinstance(getattr(state, field.name), dict | set):
            assert getattr(copy, field.name) is not getattr(state, field.name)


def test_a_register_is_read_at_any_width(state):
    state.set("a", (1, 2))
    assert [state.get("a", width) for width in (1, 2, 3)] == [(1,), (1, 2), (1, 2, None)]
    assert state.get("b", 2) == (None, None)


def test_only_a_wholly_unknown_register_is_dropped(state):
    state.set("a", (1, None))
    state.set("b", (1, 2))
    state.set("b", unknown(2))
    state.set("c", unknown(2))
    assert state.registers == {"a": (1, None)}


def test_the_last_landmark_in_a_register_marks_the_path(state):
    state.space.landmarks = {70, 80}
    for number in (80, 70, 90):
        state.set("a", constant(number, 8))
    state.set("a", constant(80, 4))
    assert state.landmark == 70


def test_the_lowest_computed_stack_address_is_exposed(state):
    for number in (STACK + 8, STACK, STACK + 16, MADE_UP - 1):
        state.set("a", address(number))
    state.set(STACK_POINTER, address(STACK - 64))
    state.set("a", (None, *address(STACK - 512)[1:]))
    assert state.exposed == STACK
    state.set("a", address(MADE_UP))
    assert state.exposed == MADE_UP


@pytest.mark.parametrize("at", [MADE_UP, STACK])
def test_a_callee_finds_what_was_stored(at):
    state = holding((1, 2), at)
    assert state.peek(at, 3) == (1, 2, None)
    assert state.peek(None, 2) == (None, None)
    assert state.load(address(at), 3) == (COPIED | 1, COPIED | 2, None)


def test_the_programs_own_memory_is_never_written():
    state = holding((9, 9), TABLE)
    assert state.peek(TABLE, 2) == (1, 2)
    assert state.memory.known() == {}


def test_an_unknown_byte_replaces_a_known_one():
    state = holding((1, 2))
    state.store(address(STACK + 1), unknown(2))
    assert state.memory.known() == {STACK: 1}


@pytest.mark.parametrize("at", [MADE_UP, STACK])
def test_bytes_are_recent_until_something_unseen_runs(at):
    state = holding((1, 2), at)
    assert state.is_recent(at, 2)
    assert not state.is_recent(at, 3)
    state.age()
    assert not state.is_recent(at, 1)
    assert state.is_recent(TABLE, 1)
    assert state.peek(at, 2) == (1, 2)


def test_what_is_loaded_after_something_unseen_ran_may_be_a_variable():
    state = holding((1, 2))
    state.age()
    state.store(address(STACK + 1), (3,))
    assert state.load(address(STACK), 2) == (VARIABLE | 1, COPIED | 3)


@pytest.mark.parametrize("origin", [COPIED, DERIVED, VARIABLE])
def test_only_a_constant_is_loaded_as_a_copy(origin):
    assert holding((origin, origin | 1)).load(address(STACK), 2) == (VARIABLE, VARIABLE | 1)


@pytest.mark.parametrize(
    ("pointer", "origin"), [(CONSTANT, CONSTANT), (DERIVED, CONSTANT), (COPIED, VARIABLE), (VARIABLE, VARIABLE)]
)
def test_a_table_entry_is_a_variable_if_a_variable_chose_it(state, pointer, origin):
    assert state.load(constant(TABLE, 8, pointer), 1) == (origin | 1,)


def test_a_load_is_unknown_if_its_pointer_is_or_if_it_is_too_long():
    state = holding((1, 2), largest_copy=2)
    assert state.load(unknown(8), 2) == unknown(2)
    assert state.load(address(STACK), 2) == (COPIED | 1, COPIED | 2)
    assert state.load(address(STACK), 3) == unknown(3)


@pytest.mark.parametrize(
    ("size", "exposed", "stack_pointer", "origin"),
    [
        (16, STACK + 16, address(STACK - 8), CONSTANT),
        (15, STACK + 16, address(STACK - 8), COPIED),
        (16, STACK + 15, address(STACK - 8), COPIED),
        (16, STACK + 16, address(STACK + ZONE_SIZE), COPIED),
        (16, STACK + 16, unknown(8), COPIED),
    ],
    ids=["spilled", "too narrow", "within a pointer's reach", "not on the stack", "stack lost"],
)
def test_a_spilled_vector_comes_back_as_it_was(size, exposed, stack_pointer, origin):
    state = holding((1,) * size, exposed=exposed)
    state.set(STACK_POINTER, stack_pointer)
    assert state.load(address(STACK), size) == (origin | 1,) * size


@pytest.mark.parametrize(
    ("unoptimised", "before", "width", "origin"),
    [(True, 0, 8, COPIED), (False, 0, 8, CONSTANT), (True, 1, 8, CONSTANT), (True, 0, 4, CONSTANT)],
)
def test_unoptimised_code_that_replaces_a_zero_word_stores_a_run_time_value(unoptimised, before, width, origin):
    state = holding(constant(before, 8), unoptimised=unoptimised)
    state.store(address(STACK), constant(5, width))
    assert state.peek(STACK, width) == constant(5, width, origin)


@pytest.mark.parametrize(
    "write",
    [
        lambda state: state.store(unknown(8), (9,)),
        lambda state: state.copy_bytes(unknown(8), address(TABLE), 1),
        lambda state: state.copy_bytes(address(STACK), address(TABLE), None),
        lambda state: state.fill(unknown(8), (9,), 1),
        lambda state: state.fill(address(STACK), (9,), None),
    ],
    ids=["store", "copy", "copy's length", "fill", "fill's length"],
)
def test_a_write_whose_place_is_unknown_casts_doubt_on_all_memory(write):
    state = holding((1,))
    write(state)
    assert state.load(address(STACK), 1) == (VARIABLE | 1,)


@pytest.mark.parametrize("at", [MADE_UP, STACK])
@pytest.mark.parametrize(
    "write",
    [
        lambda state, at, size: state.store(address(at), (1, 2, 3, 4, 5, 6)[:size]),
        lambda state, at, size: state.copy_bytes(address(at), address(TABLE), size),
        lambda state, at, size: state.fill(address(at), (1, 2), size // 2),
    ],
    ids=["store", "copy", "fill"],
)
def test_a_write_longer_than_the_largest_copy_only_erases(write, at):
    state = holding((9,) * 8, at)
    state.largest_copy = 4
    write(state, at, 4)
    assert state.peek(at, 2) == (1, 2)
    assert state.peek(at + 4, 1) == (9,)
    write(state, at, 6)
    assert state.peek(at, 7) == (*unknown(6), 9)
    assert state.is_recent(at + 6, 1)


def test_a_huge_fill_is_never_built(state):
    state.store(address(STACK - 1), (1, 2))
    state.fill(address(STACK), (0,), 1 << 62)
    assert state.memory.known() == {STACK - 1: 1}


def test_a_copy_is_a_load_and_a_store():
    state = holding((1, 2))
    state.copy_bytes(address(STACK + 8), address(STACK), 2)
    assert state.peek(STACK + 8, 2) == (COPIED | 1, COPIED | 2)


@pytest.mark.parametrize(("at", "size", "left"), [(STACK + 1, 2, (1, None, None, 4)), (None, 9, (1, 2, None, 4))])
def test_forgetting(at, size, left):
    state = holding((1, 2, None, 4))
    state.forget(at, size)
    assert state.peek(STACK, 4) == left


def memory(known):
    made = Memory()
    for at, cell in known.items():
        made.write(at, (cell,))
    return made


@pytest.mark.parametrize(
    ("field", "mine", "theirs", "merged"),
    [
        ("exposed", 5, 5, 5),
        ("exposed", 5, 6, 5),
        ("exposed", 5, 4, 4),
        ("recent", {1, 2}, {1, 2}, {1, 2}),
        ("recent", {1, 2}, {1, 2, 3}, {1, 2}),
        ("recent", {1, 2}, {2, 3}, {2}),
        ("memory", memory({1: 7}), memory({1: 7}), memory({1: 7})),
        ("memory", memory({1: 7}), memory({1: 7, 2: 8}), memory({1: 7})),
        ("memory", memory({1: 7, 2: 8}), memory({1: 7}), memory({1: 7})),
        ("memory", memory({1: 7, 2: 8}), memory({1: 7, 2: 9, 3: 1}), memory({1: 7})),
        ("memory", memory({1: 7}), memory({1: COPIED | 7}), memory({})),
        ("registers", {"a": (1, 2)}, {"a": (1, 2), "b": (3,)}, {"a": (1, 2)}),
        ("registers", {"a": (1, 2)}, {"a": (1, 2, 3)}, {"a": (1, 2)}),
        ("registers", {"a": (1, None)}, {"a": (1, 2)}, {"a": (1, None)}),
        ("registers", {"a": (1, 2)}, {"a": (1, 3)}, {"a": (1, None)}),
        ("registers", {"a": (1, 2)}, {"a": (1,)}, {"a": (1, None)}),
        ("registers", {"a": (1,), "b": (2,)}, {"a": (1,)}, {"a": (1,), "b": (None,)}),
    ],
)
def test_a_merge_keeps_what_both_agree_on_and_says_whether_it_lost_anything(field, mine, theirs, merged):
    state = State(ToySpace(), **{field: mine}).copy()
    other = State(ToySpace(), **{field: theirs}).copy()
    assert state.absorb(other) is (merged != mine)
    assert getattr(state, field) == merged
    assert getattr(other, field) == theirs
    assert not state.absorb(other)


def test_a_byte_that_one_path_aged_is_a_variable_after_the_merge():
    state = holding((1,))
    other = state.copy()
    other.age()
    state.absorb(other)
    assert cells.origin(state.load(address(STACK), 1)) == VARIABLE
