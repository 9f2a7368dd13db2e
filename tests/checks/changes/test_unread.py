from kabi.checks.changes.diff import compare
from kabi.model.findings import Diff
from tests.checks.records import binary, image, kernel

KEPT = image("sm_80", kernel("kept"))
LOST = image("sm_80", kernel("lost"), unit=1)


def lto(unit):
    return image("sm_80", format="lto-ir", kernels=None, unit=unit)


def compared(old, new):
    result = Diff()
    compare(binary(*old), binary(*new), result)
    errors = [finding.code for finding in result.findings if finding.severity == "error"]
    return errors, [problem.kind for problem in result.problems], len(set(result.caveats))


def test_a_kernel_that_may_have_become_lto_ir_is_not_removed():
    assert compared([KEPT, LOST], [KEPT, lto(1)]) == ([], ["unsupported"], 1)


def test_lto_ir_beside_a_readable_image_hides_nothing():
    assert compared([KEPT, LOST], [KEPT, lto(0)]) == (["kernel-removed"], [], 0)


def test_lto_ir_of_both_releases_is_a_caveat_and_hides_no_removal():
    assert compared([KEPT, LOST, lto(2)], [KEPT, lto(1)]) == (["kernel-removed"], [], 1)


def test_any_other_unread_image_is_a_problem_and_loses_no_kernel():
    old = [KEPT, image("sm_90", kernel("kept"))]
    assert compared(old, [KEPT, image("sm_90", kernels=None)]) == ([], ["unsupported"], 0)
    assert compared(old, [KEPT, image("sm_90")]) == (["target-dropped"], [], 0)
