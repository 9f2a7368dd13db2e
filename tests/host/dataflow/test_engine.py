import pytest

from kabi.host.dataflow import cells
from kabi.host.dataflow.cells import CONSTANT, COPIED, DERIVED
from kabi.host.dataflow.code import Caller
from kabi.host.dataflow.engine import Dataflow
from kabi.host.dataflow.library import Library, harmless
from tests.host.dataflow.toy import SubjectWatcher, Toy, Watcher


def set_slot(call, state):
    """Stores its argument in the frame's first slot, and returns it."""
    state.store(cells.address(state.space.zone("frame")), call.pointer(0))
    return call.pointer(0)


LIBRARY = Library({"quiet": harmless, "set_slot": set_slot}, no_return=frozenset({"die"}))
WATCHER = Watcher()


def dataflow_of(code, observer=WATCHER, fragments=(), steps=1000):
    bounds = code.bounds["main"]
    sites = [caller.sites for caller in code.callers(observer.calls) if caller.bounds == bounds]
    caller = Caller(bounds, frozenset().union(*sites))
    return Dataflow(code, observer, LIBRARY, caller, {code.address(name) for name in fragments}, steps)


def run(code, *arguments, **options):
    return dataflow_of(code, *arguments, **options).run(code.enter(code.address("main")))


def seen(main, observer=WATCHER, **functions):
    """The facts of `main`, in the order of their sites."""
    observed = run(Toy(main=main, **functions), observer)
    assert observed.is_complete
    return [observed.facts[site] for site in sorted(observed.facts)]


def by_subject(main):
    code = Toy(main=main)
    code.space.landmarks = SubjectWatcher.landmarks
    facts = run(code, SubjectWatcher()).facts
    return {site.subject: fact for site, fact in facts.items()}


@pytest.mark.parametrize(
    ("main", "facts"),
    [
        pytest.param("set a 1; call watch; set a 2; call other; set a 3; tail watch", [1, 3], id="straight"),
        pytest.param("call watch", [None], id="unknown"),
        pytest.param("set a 1; branch L; set a 1; L: call watch", [1], id="paths agree"),
        pytest.param("set a 1; branch L; set a 2; L: call watch", [None], id="paths differ"),
        pytest.param("set a 1; branch L; set a 2; call watch; return; L: call watch", [2, 1], id="paths part"),
        pytest.param("set a 1; jump L; set a 2; L: call watch", [1], id="dead code"),
        pytest.param("set a 1; branch L; set a 2; return; L: call watch", [1], id="return"),
        pytest.param("set a 1; branch L; set a 2; trap; L: call watch", [1], id="trap"),
        pytest.param("set a 1; branch L; set a 2; call die; L: call watch", [1], id="no return"),
        pytest.param("set a 1; branch L; set a 2; call other; L: call watch", [None], id="import returns"),
        pytest.param("set a 1; branch L; set a 2; call ?; L: call watch", [None], id="unknown callee returns"),
        pytest.param("set a 1; branch L; set a 2; tail other; L: call watch", [1], id="tail call"),
        pytest.param("set a 1; L: call watch; add b 1; branch L", [1], id="loop keeps"),
        pytest.param("set a 1; L: call watch; add a 1; branch L", [None], id="loop changes"),
        pytest.param("set a 1; set b 1; L: call watch; set a b; set b 2; branch L", [None], id="loop changes late"),
        pytest.param("set a 1; call die pad; return; pad: call watch", [1], id="landing pad"),
        pytest.param("select a z 1 2; call watch", [None], id="choice"),
        pytest.param("select b z 1 2; select c z 3 1; select a z b c; call watch", [1], id="one condition"),
        pytest.param("select b z 1 2; select c z 3 1; select a y b c; call watch", [None], id="two conditions"),
        pytest.param("select b z 1 1; select a z b 1; call watch", [1], id="nothing to choose"),
    ],
)
def test_a_fact_holds_on_every_path_to_its_call(main, facts):
    assert seen(main) == facts


@pytest.mark.parametrize("values", ["1 2", "2 1"])
def test_a_fact_that_one_path_lacks_is_unknown(values):
    class Ones(Watcher):
        def read(self, name, call, state):
            return 1 if call.integer(0) == 1 else None

        def merge(self, first, second):
            return "merged"

    assert seen(f"select a z {values}; call watch", Ones()) == [None]


def test_the_observer_merges_the_facts_of_two_paths():
    class Gatherer(Watcher):
        def read(self, name, call, state):
            return {(name, call.integer(0), state.get("b", 1))}

        def merge(self, first, second):
            return first | second

    assert seen("set b 9; select a z 1 2; call watch", Gatherer()) == [{("watch", 1, (9,)), ("watch", 2, (9,))}]


@pytest.mark.parametrize("between", ["jump L; L: nop", "call quiet", "call ?"])
def test_a_condition_is_decided_afresh_after_a_label_or_a_call(between):
    main = f"select b z 70 80; {between}; select a z 1 2; call watch"
    assert by_subject(main) == {70: None, 80: None}


def test_one_call_gives_a_fact_for_each_subject():
    assert by_subject("select b z 70 80; select a z 1 2; call watch") == {70: 1, 80: 2}


@pytest.mark.parametrize(("subjects", "facts"), [((70, 80), {70: 1, 80: 2}), ((71, 81), {None: None})])
def test_only_landmarks_keep_paths_apart_at_a_label(subjects, facts):
    first, second = subjects
    main = f"branch L; set b {first}; set a 1; jump M; L: set b {second}; set a 2; M: call watch"
    assert by_subject(main) == facts


def test_paths_merge_again_after_the_observed_call():
    code = Toy(main="branch L; set b 70; call watch; jump M; L: set b 80; call watch; M: nop")
    code.space.landmarks = SubjectWatcher.landmarks
    run(code, SubjectWatcher())
    assert code.steps.count(code.address("M")) == 1


@pytest.mark.parametrize(
    ("between", "size"),
    [
        ("nop", 5),
        ("call quiet", 5),
        ("call straight", 5),
        ("call other", None),
        ("call ?", None),
        ("call branchy", None),
        ("call wrapper", None),
        ("branch L; call other; L: nop", None),
    ],
)
def test_a_call_that_is_not_followed_may_change_what_is_in_memory(between, size):
    functions = {"straight": "return", "branchy": "branch B; B: return", "wrapper": "tail other"}
    assert seen(f"store 0 5; {between}; load a 0; call watch", Watcher(COPIED), **functions) == [size]


def test_an_observed_call_may_change_memory_too():
    assert seen("store 0 5; load a 0; call watch; load a 0; call watch", Watcher(COPIED)) == [5, None]


@pytest.mark.parametrize("callee", ["other", "?", "branchy"])
def test_a_call_that_is_not_followed_loses_the_result_register(callee):
    assert seen(f"set r 1; call {callee}; set a r; call watch", branchy="jump B; B: return") == [None]


def test_a_library_function_acts_on_memory():
    assert seen("set a 7; call set_slot; load a 0; call watch", Watcher(COPIED)) == [7]


@pytest.mark.parametrize(("at_most", "fact"), [(DERIVED, 7), (COPIED, None)])
def test_a_library_functions_result_is_no_constant_of_the_compilers(at_most, fact):
    assert seen("set a 7; call set_slot; set a r; call watch", Watcher(at_most)) == [fact]


@pytest.mark.parametrize(
    ("callee", "fact"),
    [
        ("set a 2; return", 2),
        ("call quiet; set a 2; return", 2),
        ("set a 2; tail quiet", 2),
        ("set a 258; select a z a 2; return", None),
        ("select b z 1 2; set a 2; return", 2),
    ],
)
def test_a_callee_without_branches_is_run_through(callee, fact):
    assert seen("set a 1; call callee; call watch", Watcher(CONSTANT), callee=callee) == [fact]


@pytest.mark.parametrize(
    ("callee", "fact"), [("call die; return", 1), ("tail die", 1), ("trap", 1), ("tail quiet", None)]
)
def test_a_callee_that_does_not_return_ends_the_path(callee, fact):
    assert seen("set a 1; branch L; set a 2; call callee; L: call watch", callee=callee) == [fact]


def test_the_instruction_set_is_told_how_each_call_ends():
    class Link(Watcher):
        def read(self, name, call, state):
            return cells.integer(state.get("link", 8))

    code = Toy(main="call callee; call watch", callee="call ?; return")
    assert list(run(code, Link()).facts.values()) == [code.address("callee")]
    assert code.returns == [("callee+0", False), ("main+0", True), ("main+1", False)]


def test_callees_are_entered_four_deep():
    assert seen("set a 0; call again; call watch", again="add a 1; call again; return") == [4]


@pytest.mark.parametrize(
    ("fragments", "facts"), [((), {}), (("outer",), {}), (("inner",), {}), (("outer", "inner"), {"main+1": 3})]
)
def test_a_call_inside_a_callee_counts_only_through_fragments(fragments, facts):
    code = Toy(main="set a 3; call outer", outer="tail inner", inner="call watch; return")
    assert {code.where(site.address): fact for site, fact in run(code, fragments=fragments).facts.items()} == facts


def test_a_block_that_no_path_reaches_is_entered_knowing_nothing():
    assert seen("set a 1; return; call watch; return; set a 2; call watch") == [None, 2]


@pytest.mark.parametrize(("end", "fact"), [("return", 1), ("tail other", 1), ("call ?; return", 1), ("tail ?", None)])
def test_after_a_jump_to_an_unknown_place_any_block_may_lead_to_the_call(end, fact):
    assert seen(f"set a 1; L: call watch; {end}; set a 2; jump L") == [fact]


def test_no_block_is_entered_afresh_once_every_site_is_seen():
    code = Toy(main="tail watch; nop")
    run(code)
    assert code.entries == ["main+0"]


def test_a_block_that_was_reached_is_not_entered_afresh():
    assert seen("set a 1; jump L; L: call watch; return; call watch") == [1, None]


def test_an_unreached_block_follows_copies_as_long_as_the_entry_does():
    code = Toy(main="return; fill 0 2000; load a 0; call watch")
    entry = code.enter(code.address("main"))
    entry.largest_copy = 2000
    assert list(dataflow_of(code).run(entry).facts.values()) == [0x0101010101010101]


def test_a_site_that_nothing_leads_to_is_reported_as_unknown():
    code = Toy(main="set a 1; call die; call watch")
    observed = run(code)
    assert {code.where(site.address): fact for site, fact in observed.facts.items()} == {"main+2": None}


@pytest.mark.parametrize(("is_unoptimised", "size"), [(False, 5), (True, None)])
def test_the_instruction_set_says_whether_code_is_unoptimised(is_unoptimised, size):
    code = Toy(main="store 0 0; store 0 5; load a 0; call watch")
    if is_unoptimised:
        code.is_unoptimised = lambda caller: caller.bounds == code.bounds["main"]
    assert list(run(code, Watcher(COPIED)).facts.values()) == [size]


def test_the_instruction_set_merges_the_paths_at_a_label():
    code = Toy(main="branch L; nop; L: nop")
    labels = []
    code.join = lambda pc, known, arriving: labels.append(pc)
    run(code)
    assert labels == [code.address("L")]


def test_code_after_a_meeting_of_paths_is_run_once():
    code = Toy(main="set a 1; branch L; set a 2; jump M; L: set a 3; M: nop; nop")
    run(code)
    assert code.steps == list(code.bounds["main"])


@pytest.mark.parametrize("steps", range(1, 9))
def test_every_instruction_takes_a_step_and_none_runs_without_one(steps):
    code = Toy(main="jump L; L: call callee; return; call watch", callee="nop; nop; return")
    dataflow = dataflow_of(code, steps=steps)
    observed = dataflow.run(code.enter(code.address("main")))
    assert len(code.steps) == min(steps, 7)
    assert dataflow.steps_left == steps - len(code.steps)
    assert observed.is_complete == (steps > 7)
    assert code.entries == (["main+0", "main+3"] if steps > 6 else ["main+0"])


def test_when_the_steps_run_out_only_the_subjects_are_kept():
    code = Toy(main="set a 1; set b 70; call watch; nop; nop; call watch")
    facts = run(code, SubjectWatcher(), steps=4).facts
    assert {(code.where(site.address), site.subject): fact for site, fact in facts.items()} == {
        ("main+2", 70): None,
        ("main+5", None): None,
    }


@pytest.mark.parametrize(("overlaps", "is_complete"), [(20, True), (21, False)])
def test_code_that_keeps_jumping_into_its_own_instructions_is_given_up(overlaps, is_complete):
    blocks = [f"branch L{n}; long; L{n}: nop; jump M{n}; M{n}: nop" for n in range(overlaps)]
    code = Toy(main="; ".join(blocks))
    dataflow = dataflow_of(code)
    assert dataflow.run(code.enter(code.address("main"))).is_complete == is_complete
    assert (dataflow.steps_left == 0) != is_complete


def test_running_the_same_instructions_again_is_no_overlap():
    assert seen("select b z 1 2; set a 1; " + "nop; " * 30 + "call watch") == [1]
