"""What `diff` says of SYCL libraries, whose arguments are set by index."""

from itertools import permutations

import pytest

import kabi
from kabi.checks.changes.diff import compare
from kabi.checks.changes.files import libraries_by_name, paired_libraries
from kabi.model.binary import Param, Resources
from kabi.model.findings import Diff
from tests.checks.records import binary, image, kernel
from tests.support import DATA

POINTER = Param(None, 8, "global ptr")
FLOAT = Param(None, 4, "f32")
LONG = Param(None, 8, "i64")
AXPY = "_ZTS4axpy"
OTHER = kernel("_ZTS5other", POINTER, dropped=())


def spirv(*kernels, unit=0):
    return image(None, *kernels, format="spirv", is_sycl=True, unit=unit)


def compiled(arch, *kernels):
    return image(arch, *kernels, format="intel-elf", is_sycl=True)


def axpy(*items, dropped=(), **fields):
    return kernel(AXPY, *(items or (POINTER, FLOAT)), dropped=dropped, **fields)


def lambda_in(function, number, *items):
    return kernel(f"_ZTSZ{function}EUlvE{number}_", *items, dropped=())


def findings(old, new):
    result = Diff()
    releases = (libraries_by_name("app", [binary(*images)]) for images in (old, new))
    for was, now in paired_libraries(*releases):
        compare(was, now, result)
    assert result.problems == []
    return result.findings


def heads(old, new):
    return [(each.code, each.severity, each.kernel) for each in findings(old, new)]


@pytest.mark.parametrize(
    ("was", "now", "code", "severity", "words"),
    [
        (axpy(), axpy(POINTER, LONG), "layout-changed", "error", "from f32 of 4 bytes to i64 of 8 bytes"),
        (axpy(), axpy(POINTER), "layout-changed", "error", "took 2 parameters, and now takes 1"),
        (axpy(dropped=(1,)), axpy(dropped=(0, 2)), "layout-changed", "error", "and now drops arguments 0 and 2"),
        (axpy(), axpy(dropped=(2,)), "layout-changed", "error", "dropped no argument of the source"),
        (axpy(), axpy(required_threads=(16, 2, 1)), "bounds-changed", "error", "from none to 16x2"),
        (axpy(required_sub_group=16), axpy(required_sub_group=8), "bounds-changed", "warning", "from 16 to 8"),
        (axpy(required_sub_group=16), axpy(), "bounds-changed", "note", "from 16 to none"),
        (axpy(), axpy(aspects=("fp64",)), "needs-feature", "warning", "now needs fp64,"),
        (axpy(aspects=("fp16",)), axpy(aspects=("fp16", "fp64")), "needs-feature", "warning", "now needs fp64,"),
    ],
)
@pytest.mark.parametrize("holding", [spirv, lambda *kernels: compiled("pvc", *kernels)])
def test_a_change_names_its_kernel(was, now, code, severity, words, holding):
    (finding,) = findings([holding(OTHER, was)], [holding(OTHER, now)])
    assert (finding.code, finding.severity, finding.kernel) == (code, severity, AXPY)
    assert words in finding.message


@pytest.mark.parametrize(
    ("was", "now"),
    [
        (axpy(aspects=("fp64",)), axpy()),
        (axpy(dropped=None), axpy(dropped=(1,))),
        (axpy(Param(16, 8), Param(24, 4)), axpy(Param(32, 8), Param(48, 4))),
    ],
    ids=["needs less", "dropped was not recorded", "the driver's offsets"],
)
def test_what_is_no_change(was, now):
    assert findings([compiled("pvc", was)], [compiled("pvc", now)]) == []


def test_images_may_be_split_and_ordered_otherwise():
    together = [spirv(axpy(), OTHER)]
    apart = [spirv(OTHER), spirv(unit=1), spirv(axpy(), unit=2), spirv(OTHER, unit=3)]
    assert findings(together, apart) == findings(apart, together) == []


def test_another_simd_width_is_a_note():
    was, now = (axpy(resources=Resources(128, 0, 0, simd=simd)) for simd in (32, 16))
    (finding,) = findings([compiled("pvc", was)], [compiled("pvc", now)])
    assert (finding.severity, finding.message) == ("note", "On pvc, SIMD lanes go from 32 to 16.")


def test_an_image_without_kernels_is_no_fallback():
    native = compiled("pvc", axpy())
    (finding,) = findings([native, spirv(axpy())], [native, spirv()])
    assert (finding.code, finding.severity) == ("target-dropped", "error")
    assert "no longer has SPIR-V" in finding.message
    assert findings([native, spirv()], [native]) == []


def test_the_spirv_in_an_archive_of_ocloc_is_a_fallback():
    native = compiled("pvc", axpy())
    generic = image(None, axpy(), format="spirv", is_sycl=True, is_generic_ir=True)
    assert heads([native, generic], [native]) == [("target-dropped", "error", None)]
    assert heads([native, generic], [native, spirv(axpy())]) == [("target-added", "note", None)]
    assert heads([native, generic, spirv(axpy())], [native, spirv(axpy())]) == []
    assert heads([native], [native, generic]) == []


def test_a_new_lambda_only_renumbers_the_others():
    old = [spirv(lambda_in("3runv", "", POINTER), lambda_in("3runv", 0, POINTER, FLOAT))]
    added = lambda_in("3runv", "", LONG, LONG, LONG)
    new = [spirv(added, lambda_in("3runv", 0, POINTER), lambda_in("3runv", 1, POINTER, FLOAT))]
    assert heads(old, new) == [("kernel-added", "note", added.symbol)]
    assert heads(new, old) == [("kernel-removed", "error", added.symbol)]


def test_a_lambda_outlives_the_signature_of_its_function():
    was = lambda_in("3runi", "", POINTER, FLOAT)
    assert heads([spirv(was)], [spirv(lambda_in("3runl", "", POINTER, FLOAT))]) == []
    changed = lambda_in("3runl", "", POINTER, LONG)
    assert heads([spirv(was)], [spirv(changed)]) == [("layout-changed", "error", was.symbol)]


def test_lambdas_that_keep_their_numbers_pair_by_them():
    old = [spirv(lambda_in("3runv", "", FLOAT), lambda_in("3runv", 0, LONG))]
    new = [spirv(lambda_in("3runv", "", LONG), lambda_in("3runv", 0, FLOAT))]
    assert [code for code, _, _ in heads(old, new)] == ["layout-changed"] * 2


@pytest.mark.parametrize("linked", ["needs-linked.o", "libneeds-new-driver.so"])
def test_an_objects_bitcode_for_spir64_is_the_spirv_that_the_link_makes(linked):
    for old, new in permutations([DATA / "sycl" / "needs.o", DATA / "sycl" / linked]):
        result = kabi.diff(old, new)
        assert (result.findings, result.compared) == ([], 4)


def test_bitcode_for_spir64_is_still_dropped_by_a_build_for_one_gpu():
    bitcode = image("spir64", axpy(), format="llvm-ir", is_sycl=True)
    changes = [(each.code, each.arch) for each in findings([bitcode], [compiled("pvc", axpy())])]
    assert changes == [("target-dropped", "spir64"), ("target-added", "pvc")]


def test_a_kernel_that_the_link_left_out_of_the_spirv_has_lost_a_target():
    native = compiled("pvc", axpy(), OTHER)
    bitcode = image("spir64", axpy(), OTHER, format="llvm-ir", is_sycl=True)
    assert heads([native, bitcode], [native, spirv(OTHER)]) == [("target-dropped", "error", AXPY)]
