import pytest

import kabi
from tests.checks.sides.linkage_samples import sample


@pytest.mark.parametrize("name", ["librdc.so", "librdc-bare.so"])
@pytest.mark.parametrize(
    ("gpu", "verdict", "codes"), [("A100", "native", []), ("H100", "jit", []), ("T4", "none", ["no-image"])]
)
def test_section_headers_do_not_change_the_verdict_on_a_linked_library(write, name, gpu, verdict, codes):
    result = kabi.check(write(sample(f"others/{name}")), gpus=gpu)
    assert result.coverage[0].verdict == verdict
    assert [finding.code for finding in result.findings] == codes


def test_only_the_objects_await_a_link(write):
    (file,) = kabi.inspect(write(sample("others/librdc-bare.so"))).files
    assert {image.unit: image.awaits_link for image in file.images} == {0: True, 1: True, 2: False}
