import json

import pytest

from kabi.abi.openmp.runtimes import RELEASES, Program, first_broken, identify, soname_release
from tests.support import DATA

MATRIX = json.loads((DATA / "runtime-matrix.json").read_text())
# What each clang builds for the host plugin.
BUILT_BY = {
    14: Program(0, "none", on_host=True, entry_size=32, points_at_container=False),
    15: Program(1, "none", on_host=True, entry_size=32, points_at_container=True),
    16: Program(2, "none", on_host=True, entry_size=32, points_at_container=True),
    18: Program(2, "first", on_host=True, entry_size=32, points_at_container=False),
    19: Program(3, "first", on_host=True, entry_size=32, points_at_container=False),
    22: Program(3, "first", on_host=True, entry_size=56, points_at_container=False),
    23: Program(5, "last", on_host=True, entry_size=56, points_at_container=False),
}
# The matrix's own program survives the overrun by luck.
LUCKY = {(15, 16): "struct overrun", (15, 19): "struct overrun"}
FIRST_EXPORTS = {
    14: "__tgt_target_mapper",
    15: "__tgt_target_kernel",
    16: "__tgt_target_nowait_query",
    17: "omp_target_memcpy_async",
    18: "omp_target_memset",
    19: "__tgt_rtl_init",
    21: "llvmLaunchKernel",
    22: "__tgt_target_sync",
    23: "__tgt_register_rpc_callback",
}


def cause(programs, release):
    rule = first_broken(programs, RELEASES[release])
    return rule.cause if rule else None


def exports_of(release):
    return {symbol for since, symbol in FIRST_EXPORTS.items() if since <= release}


@pytest.mark.parametrize("compiler", BUILT_BY)
def test_the_rules_say_what_real_runs_showed(compiler):
    cells = [cell for cell in MATRIX["renamed_runtime"] if cell[0] == compiler]
    measured = {release: LUCKY.get((compiler, release), seen) for _, release, seen in cells}
    assert {
        release: cause([BUILT_BY[compiler]], release) for release in RELEASES if RELEASES[release].was_run
    } == measured


@pytest.mark.parametrize(
    ("releases", "places"),
    [
        ([15, 16, 17], "none none none none none none"),
        ([18], "first first first first first first"),
        ([19, 20, 21, 22], "none none none first first first"),
        ([23], "none none none first last last"),
    ],
)
def test_where_a_release_passes_dyn_ptr_for_each_label(releases, places):
    for release in releases:
        assert [RELEASES[release].dyn_ptr(label) for label in range(6)] == places.split()


def test_a_gpu_kernels_environment_must_have_the_runtimes_size():
    assert cause([BUILT_BY[22]._replace(on_host=False)], 23) == "kernel environment"
    assert cause([BUILT_BY[23]._replace(on_host=False)], 23) is None
    assert cause([BUILT_BY[14]._replace(on_host=False)], 23) is None


@pytest.mark.parametrize(
    ("release", "causes"),
    [
        (17, [None, "struct overrun", None, "dyn_ptr", "dyn_ptr", "entry layout", "entry layout"]),
        (20, [None, "struct overrun", None, "dyn_ptr", None, None, "host kernel convention"]),
    ],
)
def test_the_releases_that_were_only_read(release, causes):
    assert [cause([program], release) for program in BUILT_BY.values()] == causes


def test_an_unknown_fact_breaks_no_rule():
    assert {cause([Program(3, None, None, None, None)], release) for release in RELEASES if release > 14} == {None}


def test_of_several_programs_the_earliest_failure_counts():
    assert cause([BUILT_BY[18], BUILT_BY[22]], 19) == "entry layout"


@pytest.mark.parametrize("release", FIRST_EXPORTS)
def test_a_library_is_known_by_its_exports(release):
    assert identify(exports_of(release), []) == release
    assert identify(exports_of(release), ["libomptarget.so.19.1"]) == release


def test_a_soname_counts_only_where_the_exports_cannot_tell():
    assert identify(exports_of(23), ["libomptarget.so.24.0"]) == 24
    assert identify(exports_of(21), ["libomptarget.so.20.1"]) == 20
    assert identify(exports_of(19), ["libomptarget.so.20.1"]) == 19
    assert identify({"main"}, ["libomptarget.so.20.1"]) is None


@pytest.mark.parametrize(
    ("soname", "release"),
    [("libomptarget.so.15", 15), ("libomptarget.so.22.1", 22), ("libomptarget.so", None), ("libomp.so.5", None)],
)
def test_the_release_in_a_soname(soname, release):
    assert soname_release(soname) == release
