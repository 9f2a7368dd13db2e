"""The tracer inside a real program, on a real runtime. `src/story.c` has what each function does."""

import json
import os
import signal
import subprocess
import sys

import pytest

import kabi
from kabi.jit.shared_object import link
from kabi.render import trace_file
from tests import judges
from tests.support import DATA, validator

LIBRARY = DATA / "tracer" / "libstory.so"
MIB = 1 << 20
# A tool that writes a letter for each data operation that it is told of.
TOOL = """
@result = internal global [3 x ptr] [ptr @initialize, ptr @finalize, ptr null]
@setter = internal constant [18 x i8] c"ompt_set_callback\\00"
@letter = internal constant [1 x i8] c"x"
declare i64 @write(i32, ptr, i64)
define ptr @ompt_start_tool() {
  ret ptr @result
}
define internal i32 @initialize(ptr %look_up) {
  %set = call ptr %look_up(ptr @setter)
  call i32 %set(i32 EVENT, ptr @told)
  ret i32 1
}
define internal void @finalize() {
  ret void
}
define internal void @told() {
  call i64 @write(i32 1, ptr @letter, i64 1)
  ret void
}
"""


def program(script, *settings, mode=os.RTLD_LOCAL, library=LIBRARY):
    prefix, _ = judges.runtime(22)
    opening = f"import ctypes, os, sys, threading; story = ctypes.CDLL({str(library)!r}, {mode})"
    return [*prefix, *settings, sys.executable, "-c", f"{opening}\n{script}"]


def traced(script, *settings, **options):
    return kabi.trace(program(script, *settings), **options)


def steps(launches):
    return [launch.args[1].ptr & 0xFFFF for launch in launches]


def test_data_calls_have_their_device_place_and_names():
    trace = traced("story.data_calls()")
    calls = [(call.call, call.sequence, call.device, call.nowait, call.where) for call in trace.data_calls]
    assert calls == [
        ("begin", 0, 1, None, "story.c:28"),
        ("update", 1, 1, True, "story.c:29"),
        ("end", 2, 1, None, "story.c:31"),
    ]
    assert [(call.args[0].name, call.args[0].size) for call in trace.data_calls] == [
        ("a", 4000),
        ("a[10:20]", 80),
        ("a", 4000),
    ]
    (launch,) = trace.launches
    assert (launch.sequence, launch.device, launch.ran_on) == (3, 2, "device")
    (process,) = trace.processes
    assert (process.runtime, process.devices, process.unified_memory, process.exited) == (22, 4, False, True)
    assert {each.name: each.size for each in process.globals} == {"table": 32, "linked_decl_tgt_ref_ptr": 8}
    # The array, the linked one and its pointer; the section, the array and the linked one.
    assert trace.moved == kabi.Moved(4000 + 16 + 8, 80 + 4000 + 16)


def test_a_launch_that_falls_back_ran_on_the_host():
    trace = traced("story.loop(1)", "OMP_TARGET_OFFLOAD=disabled")
    assert (trace.launches[0].ran_on, trace.processes[0].devices, trace.moved) == ("host", 0, kabi.Moved(0, 0))


def test_each_entry_gets_what_its_own_mapper_added():
    trace = traced("sys.exit(story.mappers())")
    assert trace.status == 42
    assert {arg.name: arg.added[-1].size for arg in trace.launches[0].args} == {"x": 40, "y": 4}


def test_routines():
    calls = traced("story.routines()").memory_calls
    sizes = [("alloc", 4000), ("copy", 40), ("associate", 4000), ("disassociate", None), ("free", None)]
    assert [(call.call, call.size) for call in calls] == sizes
    assert calls[0].ptr == calls[1].ptr - 8 == calls[4].ptr


@pytest.mark.parametrize(("size", "hash_all"), [(1001, False), (2 * MIB, False), (65 * MIB, True)])
def test_a_pointer_has_its_whole_mapping_hashed(size, hash_all):
    trace = traced(f"story.change({size}, 0); story.change({size}, 1)", hash_all=hash_all)
    ranges = [launch.contents[0] for launch in trace.launches]
    copied = trace.data_calls[0].contents[0].before
    assert [(each.size, each.before == copied) for each in ranges] == 3 * [(size, True)] + [(size, False)]
    assert ranges[-1].before
    assert not trace.caveats


def test_a_large_range_is_left_unhashed_and_that_is_said():
    trace = traced(f"story.change({65 * MIB}, 1)")
    assert [launch.contents[0].before for launch in trace.launches] == [None, None]
    assert "--hash-all" in trace.caveats[0]


def test_memory_that_was_freed_while_mapped_is_survived():
    trace = traced("story.freed()")
    assert (trace.status, trace.launches[0].contents[0].before) == (0, None)
    assert "not readable" in trace.caveats[0]


@pytest.mark.parametrize(("keep", "kept", "whole"), [("first", [0, 1, 2], (0, 4)), ("last", [7, 8, 9], (8, 12))])
def test_either_end_is_kept_and_all_is_counted(keep, kept, whole):
    trace = traced("story.loop(10)", max_launches=3, keep=keep)
    assert steps(trace.launches) == kept
    assert trace.cut == kabi.Cut(launches=7, data_calls=0, whole_from=whole[0], whole_until=whole[1])
    assert trace.moved == kabi.Moved(4000, 4000)


@pytest.mark.parametrize("keep", ["first", "last"])
@pytest.mark.parametrize("most", [1, 100])
def test_the_launch_that_did_not_return_is_kept_whatever_else_is(keep, most):
    script = """
story.loop(2)
stage = ctypes.c_int(0)
threading.Thread(target=story.crash, args=[ctypes.byref(stage)]).start()
while not stage.value: pass
story.loop(2)
stage.value = 2
"""
    trace = traced(script, max_launches=most, keep=keep)
    (open_launch,) = (launch for launch in trace.launches if launch.ran_on is None)
    assert ("_crash_" in open_launch.kernel, trace.status, trace.processes[0].exited) == (True, -signal.SIGILL, False)


def test_a_data_call_that_aborts_did_not_return():
    assert [call.returned for call in traced("story.conflict()").data_calls] == [True, False]


@pytest.mark.parametrize("library", [LIBRARY, LIBRARY.name])
def test_a_library_that_is_bound_deeply_is_followed(library):
    folders = f"LD_LIBRARY_PATH={judges.runtime(22)[1].parent}:{LIBRARY.parent}"
    trace = kabi.trace(program("story.loop(2)", folders, mode=os.RTLD_DEEPBIND, library=library))
    assert (sum(trace.counts.values()), None in trace.counts, trace.moved) == (2, False, kabi.Moved(4000, 4000))


def test_a_library_that_cannot_be_followed_is_named(tmp_path):
    (tmp_path / "$x.so").symlink_to(LIBRARY)
    trace = kabi.trace(program("story.loop(2)", mode=os.RTLD_DEEPBIND, library=tmp_path / "$x.so"))
    assert (trace.status, trace.launches, trace.moved) == (0, [], kabi.Moved(None, None))
    assert "$x.so was opened with RTLD_DEEPBIND" in trace.caveats[0]


@pytest.mark.parametrize("event", ["9", "34"], ids=["plain", "emi"])
def test_the_users_own_tool_is_still_served(event, write, capfd):
    command = program("story.loop(1)", f"OMP_TOOL_LIBRARIES=missing.so:{write(link(TOOL.replace('EVENT', event)))}")
    alone = subprocess.check_output(command, text=True)
    assert kabi.trace(command).moved == kabi.Moved(4000, 4000)
    assert capfd.readouterr().out == alone != ""


def test_bytes_that_were_neither_reported_nor_replayed_are_unknown():
    trace = traced("story.loop(2)", "OMP_TOOL=disabled", max_launches=1)
    assert (trace.moved, "reported no copies" in trace.caveats[0]) == (kabi.Moved(None, None), True)


FORKS = """
def child(times):
    if not os.fork():
        story.loop(times)
        os._exit(0)
    os.wait()
child(1)
story.loop(2)
child(4)
"""


def test_forks_and_execs():
    trace = traced(FORKS + "if len(sys.argv) < 2: os.execv(sys.executable, [*sys.orig_argv, 'again'])")
    parent = trace.processes[0].pid
    images = [(each.pid == parent, each.forked_from, each.since, each.exited) for each in trace.processes]
    assert images[:4] == [
        (True, None, 0, None),
        (False, parent, 0, True),
        (False, parent, 7, True),
        (True, None, 13, True),
    ]
    assert trace.moved == kabi.Moved(6 * 4000, 6 * 4000)


def test_each_process_gets_a_file_unless_it_inherited_mappings(cli, tmp_path):
    assert cli("trace", "-o", tmp_path / "t.%p.json", "--", *program(FORKS)).status == 0
    files = {path.name: json.loads(path.read_text()) for path in tmp_path.iterdir()}
    assert all(name == f"t.{file['launches'][0]['pid']}.json" for name, file in files.items())
    found = sorted((len(file["launches"]), file["moved"]["to_device"]) for file in files.values())
    assert found == [(1, 4000), (6, 8000)]


@pytest.mark.parametrize("name", ["t.json", "t.yaml"])
def test_the_file_is_judged_as_the_run_was(name, cli, tmp_path):
    script = "story.mappers(); story.routines(); story.data_calls(); story.change(64, 1)"
    assert "stale-copy" in cli("trace", "-o", tmp_path / name, "--", *program(script)).err
    assert "stale-copy" in [finding.code for finding in kabi.check(LIBRARY, args=tmp_path / name).findings]


def test_the_file_holds_the_result():
    trace = traced("story.mappers(); story.routines(); story.data_calls(); story.loop(3); story.conflict()")
    written = json.loads(trace_file.trace_file(trace, as_yaml=False, keeps_last=False)[0])
    validator("trace").validate(written)
    assert written == kabi.to_json(trace)


@pytest.mark.parametrize(("keeps_last", "step"), [(False, 0), (True, 99)])
def test_a_file_past_the_limit_is_cut_at_the_other_end(keeps_last, step, monkeypatch):
    monkeypatch.setattr(trace_file, "MAX_ARGS_FILE", 20_000)
    data, run = trace_file.trace_file(traced("story.loop(100)"), as_yaml=False, keeps_last=keeps_last)
    assert (len(data) < 20_000, step in steps(run.launches), run.cut.launches) == (True, True, 100 - len(run.launches))
    numbers = sorted(call.sequence for call in [*run.launches, *run.data_calls])
    assert numbers == list(range(run.cut.whole_from, run.cut.whole_until))


def test_a_damaged_cache_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    kabi.trace("true")
    (path,) = tmp_path.glob("kabi/*")
    whole = path.read_bytes()
    path.write_bytes(whole[:1000])
    assert (kabi.trace("true").status, path.read_bytes()) == (0, whole)
