"""Tile IR and relocatable PTX suit some GPUs, but no driver is known to take them."""

import pytest

from kabi.model.binary import FILLER_KERNEL, Image
from tests.checks.loading.records import binary, image, judged, kernels_named, unit


def tile_ir(kernels="k"):
    return Image("tile-ir", "sm_80", kernels=kernels and kernels_named(kernels))


SPARE = image("compute_80", "k dropped", is_spare=True)


@pytest.mark.parametrize(
    ("units", "gpu", "verdict", "errors", "problems"),
    [
        pytest.param([[image("sm_80"), tile_ir()]], "A100", "native", 0, 0, id="a cubin fits"),
        pytest.param([[image("sm_80"), tile_ir()]], "H100", "unknown", 0, 1, id="only Tile IR suits"),
        pytest.param([[tile_ir()]], "T4", "none", 1, 0, id="too old for Tile IR"),
        pytest.param([unit("sm_90", "a"), [tile_ir(None)]], "H100", "unknown", 0, 1, id="unlisted kernels"),
        pytest.param([unit("sm_90", "a"), [tile_ir(FILLER_KERNEL)]], "H100", "native", 0, 0, id="only a filler"),
        pytest.param([unit("sm_80", "a"), [tile_ir()]], "H100", "partial", 1, 1, id="another unit fails"),
        pytest.param([[image("sm_80"), SPARE]], "A100", "native", 0, 0, id="the link dropped a kernel"),
        pytest.param([[image("sm_80"), SPARE]], "H100", "unknown", 0, 1, id="only relocatable PTX suits"),
        pytest.param([[image("sm_80"), SPARE]], "T4", "none", 1, 0, id="too old for that PTX"),
        pytest.param([[SPARE, image("compute_80")]], "H100", "jit", 0, 0, id="plain PTX beside it"),
    ],
)
def test_a_long_shot_is_neither_a_pass_nor_a_fault(units, gpu, verdict, errors, problems):
    result = judged(binary(*units), gpus=gpu)
    assert result.coverage[0].verdict == verdict
    assert [finding.severity for finding in result.findings] == ["error"] * errors
    assert [problem.kind for problem in result.problems] == ["unsupported"] * problems
