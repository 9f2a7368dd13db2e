"""Of several kernels, a finding names the one at fault."""

import pytest

from kabi.checks.changes.diff import CODES, compare
from kabi.model.binary import Resources
from kabi.model.findings import Diff
from tests.checks.records import binary, image, kernel

FIRST = kernel("first", 8)
LAST = kernel("last", 8)
MIDDLE = kernel("middle", 8)


def found(old, new):
    result = Diff()
    compare(binary(*old), binary(*new), result)
    return result.findings


def heads(old, new):
    return [(each.code, each.severity, each.kernel) for each in found(old, new)]


def around(*kernels, arch="sm_80", unit=0):
    return [image(arch, FIRST, *kernels, LAST, unit=unit)]


def taking(registers, **fields):
    return kernel("middle", 8, resources=Resources(registers, 0, 0), **fields)


BOTH_TARGETS = around(MIDDLE) + around(MIDDLE, arch="sm_90")
FAULTS = {
    "layout-changed": (around(MIDDLE), around(kernel("middle", 4)), "middle"),
    "bounds-changed": (around(MIDDLE), around(kernel("middle", 8, max_threads=64)), "middle"),
    "kernel-removed": (around(MIDDLE), around(), "middle"),
    "kernel-added": (around(), around(MIDDLE), "middle"),
    "target-dropped": (BOTH_TARGETS, around(MIDDLE) + around(arch="sm_90"), "middle"),
    "target-added": (around(MIDDLE), BOTH_TARGETS, None),
    "resources-changed": (around(taking(16)), around(taking(24)), "middle"),
}


@pytest.mark.parametrize("code", CODES)
def test_each_code_names_only_the_kernel_at_fault(code):
    old, new, symbol = FAULTS[code]
    assert [(each.code, each.kernel) for each in found(old, new)] == [(code, symbol)]
    assert found(new, new) == []


@pytest.mark.parametrize(
    ("was", "now", "severity"),
    [
        ({"required_threads": (128, 1, 1)}, {"required_threads": (64, 2, 1)}, "error"),
        ({"required_threads": (128, 1, 1)}, {"max_threads": 64}, "error"),
        ({"required_threads": (128, 1, 1)}, {"max_threads": 128}, "note"),
        ({"max_threads": 256}, {}, "note"),
        ({}, {"max_threads": 1024}, "note"),
        ({}, {"max_threads": 512}, "warning"),
        ({"cluster": (2, 1, 1)}, {"cluster": (4, 1, 1)}, "error"),
        ({"cluster": (2, 1, 1)}, {}, "note"),
    ],
)
def test_the_severity_of_other_bounds(was, now, severity):
    assert heads(around(taking(16, **was)), around(taking(16, **now))) == [("bounds-changed", severity, "middle")]


def test_a_bound_that_the_registers_already_set_is_a_note():
    assert heads(around(taking(255)), around(taking(255, max_threads=256))) == [("bounds-changed", "note", "middle")]


def test_a_changed_layout_hides_no_dropped_target():
    new = around(kernel("middle", 4)) + around(arch="sm_90")
    assert [each.code for each in found(BOTH_TARGETS, new)] == ["target-dropped", "layout-changed"]


def test_a_kernel_that_was_renamed_as_it_lost_a_target():
    def release(name, *archs):
        renamed = {arch: [kernel(name, 8, name=f"{name}::run(int*)")] for arch in archs}
        return [image(arch, FIRST, *renamed.get(arch, ())) for arch in ("sm_80", "sm_90")]

    old = release("v1", "sm_80", "sm_90")
    assert ("target-dropped", "warning", "v1") in heads(old, release("v2", "sm_80"))
    assert [each.code for each in found(old, release("v2", "sm_80", "sm_90"))] == ["kernel-removed", "kernel-added"]


def test_one_of_two_units_loses_a_target():
    second = [image(arch, MIDDLE, unit=1) for arch in ("sm_80", "sm_90")]
    assert heads(BOTH_TARGETS + second, BOTH_TARGETS + second[:1]) == [("target-dropped", "error", "middle")]
    assert heads(BOTH_TARGETS + second, BOTH_TARGETS) == []


def test_one_of_two_kernels_with_one_symbol_comes_or_goes():
    both = [*around(MIDDLE), image("sm_80", kernel("middle", 16), unit=1)]
    assert heads(both, around(MIDDLE)) == [("kernel-removed", "error", "middle")]
    assert heads(around(MIDDLE), both) == [("kernel-added", "note", "middle")]


def test_a_kernel_that_lost_its_c_linkage_is_not_found():
    assert heads(around(MIDDLE), around(kernel("_Z6middlePf", 8))) == [("kernel-removed", "error", "middle")]


def test_local_kernels_of_one_name_whose_symbols_change_with_the_build():
    def local(symbol, size):
        return kernel(symbol, size, name="(anonymous namespace)::step(Job)")

    old = around(local("a", 4), local("b", 8))
    assert heads(old, around(local("c", 8), local("d", 4))) == []
    assert heads(old, around(local("c", 16), local("d", 4))) == [("layout-changed", "error", "b")]


def regions(counts_by_line, file="51"):
    symbols = {f"__omp_offloading_fe00_{file}_solve_l{line}": count for line, count in counts_by_line.items()}
    return around(*(kernel(symbol, *[8] * count) for symbol, count in symbols.items()))


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ({20: 2, 30: 3, 45: 3}, []),
        ({20: 2, 30: 4, 45: 3}, [("layout-changed", "l20")]),
        ({20: 2, 45: 3}, [("kernel-removed", "l20")]),
        ({20: 2, 30: 3}, [("kernel-removed", "l35")]),
        ({10: 5, 20: 2, 30: 3, 45: 3}, [("kernel-added", "l10")]),
    ],
)
def test_openmp_regions_whose_lines_moved(now, expected):
    findings = found(regions({10: 2, 20: 3, 35: 3}), regions(now, file="77"))
    assert [(each.code, each.kernel.rpartition("_")[-1]) for each in findings] == expected
