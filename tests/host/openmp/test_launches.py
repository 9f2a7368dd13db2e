"""Facts that the truth files leave out. The expected values are read off the sources in data/openmp/src."""

import tracemalloc
from itertools import count

import pytest

import kabi
from kabi.host.isa.aarch64 import AArch64
from tests.support import OPENMP, launch_of
from tests.writers import launching


def test_geometry_and_flags():
    result = kabi.inspect(OPENMP / "teams-clang22-O2-nopie")
    fill, summed = launch_of(result, "fill"), launch_of(result, "sum_of")
    assert (fill.num_teams, fill.thread_limit, fill.tripcount) == ((4, 0, 0), (64, 0, 0), 100)
    assert launch_of(result, "deferred").flag_bits == ("nowait",)
    assert launch_of(result, "conditional").num_teams == (None, 0, 0)
    assert kabi.to_json(summed)["tripcount"] is None


def test_a_call_without_a_struct_has_only_what_it_passes():
    fill = launch_of(kabi.inspect(OPENMP / "teams-clang14-O2"), "fill")
    assert (fill.num_teams, fill.thread_limit) == ((4, 0, 0), (64, 0, 0))
    assert "flags" not in kabi.to_json(fill)


def test_a_bare_launch():
    launch = launch_of(kabi.inspect(OPENMP / "bare-clang23-O2-gfx90a.o"), "stamp")
    assert (launch.num_teams, launch.thread_limit, launch.flag_bits) == ((2, 3, 4), (8, 4, 2), ("strict",))


def test_names_and_source_lines_come_with_debug_information():
    launch = launch_of(kabi.inspect(OPENMP / "members-clang22-O2-g"), "two_members")
    assert launch.source == "src/members.c:21"
    assert [(arg.name, arg.member_of) for arg in launch.args[1:]] == [("g.rows", 0), ("g.cols", 0)]


def test_flang_writes_the_file_before_the_name():
    launch = launch_of(kabi.inspect(OPENMP / "loops-flang22-O2-gfx90a.o"), "teams_only")
    assert [arg.name for arg in launch.args] == ["x", None]


def test_entries_tell_variables_from_kernels():
    entries = kabi.inspect(OPENMP / "members-clang22-O2-g").files[0].entries
    assert [(entry.name, entry.size) for entry in entries if entry.kind != "kernel"] == [("bias", 4)]
    assert sum(entry.kind == "kernel" for entry in entries) == 4


HOST = """
@a.region_id = weak constant i8 0
@b.region_id = weak constant i8 0
@a.name = constant [2 x i8] c"a\\00"
@b.name = constant [2 x i8] c"b\\00"
%entry = type {{ ptr, ptr, i64, i32, i32 }}
@a.entry = constant %entry {{ ptr @a.region_id, ptr @a.name, i64 0, i32 0, i32 0 }}, section "omp_offloading_entries"
@b.entry = constant %entry {{ ptr @b.region_id, ptr @b.name, i64 0, i32 0, i32 0 }}, section "omp_offloading_entries"
@types = constant [1 x i64] [i64 35]
declare void @other(ptr)
declare i32 @__tgt_target_mapper(ptr, i64, ptr, i32, ptr, ptr, ptr, ptr, ptr, ptr)
define void @f(i1 %left, ptr %anywhere) {{
  %sizes = alloca i64
  %n = alloca i64
  %id = select i1 %left, ptr @a.region_id, ptr @{second}.region_id
  {body}
  %r = call i32 @__tgt_target_mapper(ptr null, i64 -1, ptr %id, i32 1, ptr null, ptr null, ptr %sizes, ptr @types, ptr null, ptr null)
  ret void
}}
"""  # noqa: E501
FROM_VARIABLE = "%s = load i64, ptr %n\nstore i64 %s, ptr %sizes"


@pytest.mark.parametrize(
    ("body", "second", "sizes"),
    [
        ("store i64 5, ptr %sizes", "a", {"a": 5}),
        ("%s = select i1 %left, i64 4, i64 8\nstore i64 %s, ptr %sizes", "b", {"a": 4, "b": 8}),
        ("%s = select i1 %left, i64 4, i64 8\nstore i64 %s, ptr %sizes", "a", {"a": None}),
        (f"store i64 5, ptr %n\ncall void @other(ptr %n)\n{FROM_VARIABLE}", "a", {"a": None}),
        ("store i64 0, ptr %sizes\nstore i64 9, ptr %anywhere", "a", {"a": None}),
    ],
    ids=["constant", "one call for two regions", "paths differ", "a callee may change it", "an unseen store"],
)
def test_a_size_is_given_only_when_it_is_certain(body, second, sizes, write):
    launches = kabi.inspect(write(HOST.format(body=body, second=second))).files[0].launches
    assert {launch.kernel: launch.args[0].size for launch in launches} == sizes


INTRINSICS = """
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
"""


def sizes_after(body, write, entries=1, tables=""):
    source = HOST.format(body=body, second="a").replace("ptr %id, i32 1,", f"ptr %id, i32 {entries},")
    source = source.replace("%sizes = alloca i64", f"%sizes = alloca [{entries} x i64]")
    (launch,) = kabi.inspect(write(source + INTRINSICS + tables)).files[0].launches
    return [arg.size for arg in launch.args]


def test_a_large_local_array_is_not_followed(write):
    clearing = "%data = alloca [1000000 x i8]\ncall void @llvm.memset.p0.i64(ptr %data, i8 0, i64 1000000, i1 false)\n"
    blocks = "".join(f"br label %b{n}\nb{n}:\n" for n in range(5))
    sizes_after("", write)
    tracemalloc.start()
    sizes = sizes_after(f"store i64 5, ptr %sizes\n{clearing}{blocks}", write)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (sizes, peak < 4 << 20) == ([5], True)


def test_a_fill_that_is_not_followed_still_overwrites(write):
    body = "store i64 5, ptr %sizes\ncall void @llvm.memset.p0.i64(ptr %sizes, i8 1, i64 4000000, i1 false)"
    assert sizes_after(body, write) == [None]


def test_the_copies_of_a_wide_launch_are_followed(write):
    sizes = list(range(1, 501))
    table = f"@template = constant [500 x i64] [{', '.join(f'i64 {size}' for size in sizes)}]"
    body = "call void @llvm.memcpy.p0.p0.i64(ptr %sizes, ptr @template, i64 4000, i1 false)"
    assert sizes_after(body, write, 500, table) == sizes


@pytest.mark.parametrize(("overlaps", "version"), [(1, 3), (500, None)])
def test_code_that_keeps_jumping_into_its_own_instructions_is_given_up(overlaps, version, write):
    # je +1; lock inc dword [rdi]. Then the struct's first word, 3, is pushed, and r9 points at it.
    code = bytes.fromhex("7401 f0ff07" * overlaps + "6a03 4989e1")
    (launch,) = kabi.inspect(write(launching(62, code))).files[0].launches
    assert launch.version == version


def test_calls_that_nest_without_end_use_only_the_steps_that_their_length_earns(write, monkeypatch):
    steps, step = count(), AArch64.step
    monkeypatch.setattr(AArch64, "step", lambda *arguments: (next(steps), step(*arguments))[1])
    # A nop, and then `bl .` again and again.
    (launch,) = kabi.inspect(write(launching(183, bytes.fromhex("1f2003d5" + "00000094" * 100)))).files[0].launches
    assert (launch.version, next(steps) < 200_000) == (None, True)
