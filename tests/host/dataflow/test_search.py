import pytest

from kabi.host.dataflow import cells, search
from kabi.host.dataflow.library import Library
from kabi.host.dataflow.search import Search, observe
from kabi.host.dataflow.state import USUAL_COPY
from tests.host.dataflow.toy import SubjectWatcher, Toy, Watcher

LIBRARY = Library(no_return=frozenset({"die"}))
WATCHER = Watcher()


def found(observer=WATCHER, **functions):
    code = Toy(**functions)
    return [(code.where(site.address), fact) for site, fact in observe(code, observer, LIBRARY).items()]


def test_every_caller_is_analysed_and_no_other_function():
    code = Toy(first="set a 1; call watch", idle="nop", second="set a 2; call watch; set a 3; tail watch")
    facts = observe(code, WATCHER, LIBRARY)
    assert [(code.where(site.address), fact) for site, fact in facts.items()] == [
        ("first+1", 1),
        ("second+1", 2),
        ("second+3", 3),
    ]
    assert sorted(code.entries) == ["first+0", "second+0"]


def test_functions_that_are_named_count_even_if_the_file_defines_them():
    main = "set a 1; branch L; set a 2; call die; L: call watch"
    assert found(main=main, watch="return", die="return") == [("main+4", 1)]


def test_the_observers_landmarks_are_used_and_subjects_come_in_order():
    main = "branch L; set b 80; set a 1; jump M; L: branch M; set b 70; set a 2; M: call watch"
    facts = observe(Toy(main=main), SubjectWatcher(), LIBRARY)
    assert [(site.subject, fact) for site, fact in facts.items()] == [(None, None), (70, 2), (80, 1)]


def test_a_call_that_was_moved_out_counts_at_each_place_that_it_came_from():
    functions = {"one": "set a 1; call piece", "two": "set a 2; call piece", "piece": "tail watch"}
    assert found(other="set a 3; call watch", **functions) == [("other+1", 3), ("one+1", 1), ("two+1", 2)]


def test_a_fragment_may_be_cut_again():
    assert found(main="set a 1; call outer", outer="tail inner", inner="tail watch") == [("main+1", 1)]


def test_a_fragment_that_calls_two_others_is_followed_outwards_once():
    functions = {"main": "set a 1; call both", "both": "call left; tail right", "left": "tail watch"}
    code = Toy(other="set a 2; call watch", right="tail watch", **functions)
    assert list(observe(code, WATCHER, LIBRARY).values()) == [2, 1]
    assert code.entries.count("main+0") == 1


@pytest.mark.parametrize(
    ("callee", "facts"),
    [("set a 2; tail watch", [("callee+1", 2)]), ("branch L; L: tail watch", [("callee+1", None)])],
    ids=["complete by itself", "has a branch"],
)
def test_other_callees_keep_their_calls(callee, facts):
    assert found(main="set a 1; call callee", callee=callee) == facts


def test_a_partial_call_that_nothing_calls_stays_where_it_is():
    assert found(main="tail watch") == [("main+0", None)]


def test_the_observer_says_which_facts_are_partial():
    class Pair(Watcher):
        def read(self, name, call, state):
            return call.integer(0), call.integer(1)

        def is_partial(self, fact):
            return None in fact

    assert found(Pair(), main="set b 2; call piece", piece="set a 1; tail watch") == [("main+1", (1, 2))]


class ArrayWatcher(Watcher):
    """Reads the length of an array, and the array's first byte."""

    def read(self, name, call, state):
        return call.integer(0), state.peek(state.space.zone("frame"), 1)

    def longest_array(self, fact):
        return fact[0]


@pytest.mark.parametrize(("length", "runs"), [(USUAL_COPY, 1), (USUAL_COPY + 1, 2)])
def test_a_function_is_run_again_for_an_array_longer_than_the_copies_followed(length, runs):
    code = Toy(main=f"fill 0 {length}; set a {length}; call watch")
    assert list(observe(code, ArrayWatcher(), LIBRARY).values()) == [(length, (1,))]
    assert len(code.steps) == 3 * runs


def test_a_long_copy_that_no_fact_needs_is_not_followed():
    assert found(ArrayWatcher(), main="fill 0 2000; set a 8; call watch") == [("main+2", (8, (None,)))]


def test_a_function_can_be_run_from_a_given_state():
    code = Toy(main="call watch")
    (caller,) = code.callers(["watch"])
    observed = Search(code, WATCHER, LIBRARY).run(caller, code.enter(caller.bounds.start, [cells.constant(6, 8)]))
    assert list(observed.facts.values()) == [6]


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(search, "_SPARE_STEPS", 10)
    monkeypatch.setattr(search, "_STEPS_A_BYTE", 3)
    monkeypatch.setattr(search, "_MOST_STEPS", 30)


@pytest.mark.parametrize(
    ("functions", "steps"),
    [
        ({"greedy": "call long; call watch"}, 10 + 3 * 2),
        ({"greedy": "call long; call watch", "thrifty": "set a 1; call watch"}, 10 + 3 * 4),
        ({"greedy": "call long; call watch", "also": "call long; call watch"}, 10 + 3 * 4),
        ({"greedy": "call long; " + "nop; " * 20 + "call watch"}, 30),
    ],
    ids=["earned by length", "left by another", "spent by another", "limited"],
)
def test_steps_are_shared_among_the_functions(few_steps, functions, steps):
    code = Toy(long="nop; " * 100 + "return", **functions)
    facts = observe(code, WATCHER, LIBRARY)
    assert len(code.steps) == steps
    assert next(iter(facts.values())) is None
