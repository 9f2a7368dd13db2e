import pytest

from kabi.checks.changes.diff import compare
from kabi.model.binary import Resources
from kabi.model.findings import Diff
from tests.checks.records import binary, image, kernel


def taking(registers, arch="sm_80", shared=0, relocatable=False, **fields):
    resources = Resources(registers, shared, 0)
    return image(arch, kernel("k", 8, resources=resources, **fields), relocatable=relocatable)


def findings(old, new):
    result = Diff()
    compare(binary(*old), binary(*new), result)
    return [finding for finding in result.findings if finding.code == "resources-changed"]


@pytest.mark.parametrize(
    ("was", "now", "severities"),
    [
        (taking(32), taking(32), []),
        (taking(32), taking(64), ["note"]),
        (taking(32), taking(32, shared=4000), ["note"]),
        (taking(64), taking(65), ["warning"]),
        (taking(64, "sm_90a"), taking(65, "sm_90a"), ["warning"]),
        (taking(96), taking(64), ["note"]),
        (taking(64, max_threads=256), taking(128, max_threads=256), ["note"]),
        (taking(64, required_threads=(32, 4, 1)), taking(128, required_threads=(32, 4, 1)), ["note"]),
        (taking(32, "gfx90a"), taking(128, "gfx90a"), ["note"]),
        (taking(32), taking(128, "sm_90"), []),
        (taking(24, relocatable=True), taking(128), []),
    ],
)
def test_only_a_block_that_no_longer_fits_is_a_warning(was, now, severities):
    assert [finding.severity for finding in findings([was], [now])] == severities


def test_the_warning_names_the_target_on_which_the_block_shrinks():
    (finding,) = findings([taking(32, "sm_75"), taking(64)], [taking(40, "sm_75"), taking(96)])
    assert finding.message.startswith("On sm_80, registers go from 64 to 96. ")
    assert "from 1,024 to 640 threads" in finding.message
