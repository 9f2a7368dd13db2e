"""Breaks the upgrade pass in many ways. `selftest` and `upgrade --verify` must each notice, and say where."""

import json
import pickle
import re
from dataclasses import replace

import pytest

import kabi
from kabi.abi.openmp import passes
from kabi.abi.openmp.passes import append_slot, drop_slot
from kabi.suites import runner, verify

ONE_MEMBER_OF = 1 << 48
ENTRIES = [
    {"name": "s", "map_type": 0x20, "size": 32, "base": 0x1000, "ptr": 0x1008, "mapper": 0x4000},
    {"name": "s.x", "map_type": ONE_MEMBER_OF | 0x3, "size": 4, "base": 0x1000, "ptr": 0x1010},
    {"name": "n", "map_type": 0x320, "size": 4, "ptr": 7},
]
SETTINGS = {"num_teams": [4, 0, 0], "thread_limit": [64, 0, 0], "tripcount": 100, "flags": 1, "dyn_cgroup_mem": 16}
SLOT = {"map_type": 0x120, "size": 0}


def as_yaml(launch):
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in launch.items())


def full_launch(version):
    args = [*ENTRIES, SLOT] if version >= 4 else ENTRIES
    return {"kernel": "k", "version": version, **SETTINGS, "args": args}


def bare_launch(version):
    """Has nothing to lose, so most faults leave it right."""
    return {"version": version, "args": [SLOT] if version >= 4 else []}


def with_fields(**fields):
    return lambda launch: replace(launch, **fields)


def with_args(change):
    return lambda launch: replace(launch, args=tuple(change(launch.args)))


def with_slot(**fields):
    return with_args(lambda args: (*args[:-1], replace(args[-1], **fields)))


def with_each(change):
    return with_args(lambda args: map(change, args))


def raise_member_of(arg):
    if arg.map_type < ONE_MEMBER_OF:
        return arg
    return replace(arg, map_type=(arg.map_type + ONE_MEMBER_OF) % (1 << 64))


def without_second_slot(args):
    return args[:-1] if [(arg.map_type, arg.size) for arg in args[-2:]] == [(0x120, 0)] * 2 else args


def with_ones_for_zeros(launch):
    return replace(launch, num_teams=launch.num_teams and tuple(size or 1 for size in launch.num_teams))


# What is done to a sound step's result, and the field that the screen must then name.
IN_ANY_STEP = {
    "MEMBER_OF raised by one": (with_each(raise_member_of), r"entry \d, map_type"),
    "names lost": (with_each(lambda arg: replace(arg, name=None)), "entry 0, name"),
    "mappers lost": (with_each(lambda arg: replace(arg, mapper=None)), "entry 0, mapper"),
    "num_teams lost": (with_fields(num_teams=None), "num_teams"),
    "tripcount lost": (with_fields(tripcount=None), "tripcount"),
    "flags lost": (with_fields(flags=None), "flags"),
}
IN_APPEND_SLOT = {
    **IN_ANY_STEP,
    "slot of type 0x20": (with_slot(map_type=0x20), r"entry \d, map_type +0x120 +0x20"),
    "slot of type 0x320": (with_slot(map_type=0x320), r"entry \d, map_type +0x120 +0x320"),
    "slot of type 0x123": (with_slot(map_type=0x123), r"entry \d, map_type +0x120 +0x123"),
    "slot that is no parameter": (with_slot(map_type=0x100), r"entry \d, map_type +0x120 +0x100"),
    "slot of size 8": (with_slot(size=8), r"entry \d, size +0 +8"),
    "slot with a base": (with_slot(base=8), r"entry \d, base +0x0 +0x8"),
    "slot with a pointer": (with_slot(ptr=8), r"entry \d, ptr +0x0 +0x8"),
    "slot with a name": (with_slot(name="dyn_ptr"), r"entry \d, name"),
    "slot with a mapper": (with_slot(mapper=8), r"entry \d, mapper"),
    "no slot": (with_args(lambda args: args[:-1]), "num_args"),
    "two slots": (with_args(lambda args: (*args, args[-1])), "num_args"),
    "slot first": (with_args(lambda args: (args[-1], *args[:-1])), "entry 0, map_type"),
    "a last argument taken for the slot": (with_args(without_second_slot), "num_args"),
    "other entries dropped": (with_args(lambda args: [arg for arg in args if arg.map_type & 0x20]), "num_args"),
    "sizes cut to 32 bits": (with_each(lambda arg: replace(arg, size=(arg.size or 0) % (1 << 32))), "entry 0, size"),
    "pointers set to bases": (with_each(lambda arg: replace(arg, ptr=arg.base)), "entry 0, ptr"),
    "bases set to pointers": (with_each(lambda arg: replace(arg, base=arg.ptr)), "entry 0, base"),
    "label unchanged": (with_fields(version=3), "version +4 +3"),
    "label too high": (with_fields(version=5), "version +4 +5"),
    "thread_limit lost": (with_fields(thread_limit=None), "thread_limit"),
    "dyn_cgroup_mem lost": (with_fields(dyn_cgroup_mem=None), "dyn_cgroup_mem"),
    "kernel lost": (with_fields(kernel=None), "kernel"),
    "y and z made 1, as the runtime does": (with_ones_for_zeros, "num_teams"),
    "strict flag added": (lambda launch: replace(launch, flags=(launch.flags or 0) | 0x40), "flags"),
}
BREAKAGES = {(3, 4, name): fault for name, fault in IN_APPEND_SLOT.items()}
for step in [(0, 1), (1, 2), (2, 3), (4, 5), (5, 4), (4, 3)]:
    BREAKAGES |= {(*step, name): fault for name, fault in IN_ANY_STEP.items()}
BREAKAGES |= {
    (4, 5, "label unchanged"): (with_fields(version=4), "version +5 +4"),
    (4, 5, "a second slot"): (with_args(lambda args: (*args, args[-1])), "num_args"),
    (5, 4, "slot dropped early"): (with_args(lambda args: args[:-1]), "num_args"),
    (4, 3, "slot kept"): (with_args(lambda args: (*args, kabi.Arg(**SLOT))), "num_args"),
    (4, 3, "an argument dropped too"): (with_args(lambda args: args[:-1]), "num_args"),
    (4, 3, "label unchanged"): (with_fields(version=4), "version +3 +4"),
}


@pytest.fixture
def break_step(monkeypatch):
    def patch(source, target, damage):
        sound = {(3, 4): append_slot, (4, 3): drop_slot}.get((source, target), with_fields(version=target))
        monkeypatch.setitem(passes.PASSES, (source, target), lambda launch: damage(sound(launch)))

    return patch


@pytest.fixture(scope="module")
def earlier_results():
    return {}


@pytest.fixture
def in_process(monkeypatch, earlier_results):
    """Runs the same compiled code without a child process, and each distinct piece of work once."""

    def run_each(function, items, *_):
        for item in items:
            key = pickle.dumps(item)
            if key not in earlier_results:
                earlier_results[key] = function(item)
            yield earlier_results[key]

    monkeypatch.setattr(runner, "run_each", run_each)


@pytest.mark.parametrize("breakage", BREAKAGES, ids=lambda breakage: "{} to {}: {}".format(*breakage))
def test_both_commands_catch_it(breakage, break_step, in_process, cli, write, tmp_path):
    source, target, _ = breakage
    damage, field = BREAKAGES[breakage]
    break_step(source, target, damage)
    row = re.compile(rf"^  {field}\b", re.M)

    outcome = cli("selftest", "order")
    assert outcome.status == 1
    assert row.search(outcome.out)

    for launch in (full_launch(source), bare_launch(source)):
        for text in (as_yaml(launch), json.dumps(launch)):
            path = write(text)
            for destination in (["--in-place"], ["-o", tmp_path / "out"]):
                outcome = cli("upgrade", path, "--to", max(target, 3), "--verify", *destination)
                assert outcome.status == 1
                assert row.search(outcome.out)
                assert "nothing was written" in outcome.err
            assert path.read_text() == text
            assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("source", range(6))
@pytest.mark.parametrize("target", [3, 4, 5])
def test_the_sound_pass_is_verified(source, target, in_process, cli, write):
    for launch in (full_launch(source), bare_launch(source)):
        for text in (as_yaml(launch), json.dumps(launch)):
            path = write(text)
            assert cli("upgrade", path, "--to", target, "--verify", "--in-place").status == 0
            assert kabi.inspect(path).files[0].launches[0].version == target


def test_a_child_process_catches_it_too_and_stdout_stays_empty(break_step, cli, write):
    break_step(3, 4, with_slot(size=8))
    assert cli("selftest").status == 1
    outcome = cli("upgrade", write(as_yaml(full_launch(3))), "--verify")
    assert (outcome.status, outcome.out) == (1, "")
    assert re.search(r"failed +k: after, every field\n +expected +received\n +entry 3, size +0 +8\n", outcome.err)


def test_a_launch_that_cannot_be_packed_is_a_failed_case(break_step, write):
    break_step(3, 4, with_fields(version=6))
    result = kabi.upgrade(write(as_yaml(bare_launch(3))), verify=True)
    assert result.cases[0].status == "failed"
    assert result.text == ""


def test_a_fault_in_one_of_many_alike_launches(break_step, in_process, monkeypatch, write):
    monkeypatch.setattr(verify, "_BATCH", 3)
    launches = [{"kernel": f"k{count}", "version": 3, "tripcount": count, "args": ENTRIES} for count in range(1, 10)]
    path = write(json.dumps(launches))
    sound = kabi.upgrade(path, verify=True).cases
    assert [case.status for case in sound] == ["passed"] * 7

    break_step(3, 4, lambda launch: replace(launch, tripcount=0) if launch.tripcount == 8 else launch)
    failed = [case.name for case in kabi.upgrade(path, verify=True).cases if case.status == "failed"]
    assert failed == ["k8: after, every field"]


def test_a_launch_without_a_probe_kernel_still_has_its_fields_run(break_step, in_process, cli, write):
    path = write("version: 3\nargs: [{map_type: null, size: 77}]\n")
    assert cli("upgrade", path, "--verify").status == 3
    break_step(3, 4, with_each(lambda arg: replace(arg, size=0) if arg.size == 77 else arg))
    assert cli("upgrade", path, "--verify").status == 1


def test_a_pass_that_refuses_a_sound_launch(break_step, in_process, cli, write):
    def refuse_names(launch):
        if launch.args[0].name:
            raise kabi.KabiError("no names")
        return launch

    break_step(3, 4, refuse_names)
    for words in (["selftest", "order"], ["upgrade", write(as_yaml(bare_launch(3))), "--verify", "--in-place"]):
        outcome = cli(*words)
        assert outcome.status == 1
        assert "the pass refused: no names" in outcome.out


def test_odd_names_and_unknown_values_are_no_failure(in_process, write):
    args = [{"map_type": 0x23, "name": name, "size": -1} for name in ("", "a\0b", "\ud800", "größe")]
    launch = {"version": 3, "num_teams": [None, 2, None], "tripcount": None, "args": args}
    cases = kabi.upgrade(write(json.dumps(launch)), verify=True).cases
    assert {case.status for case in cases} == {"passed"}
