"""Kernels of one library that look meant for other GPUs, each beside the fault that it resembles."""

from dataclasses import replace

import pytest

from kabi.images.names import readable_name
from tests.checks.ignoring import with_ignored
from tests.checks.loading.records import binary, image, judged, unit, verdict

FLOAT = "_Z5widenIfEvPKT_Pf"
CHAR = "_Z5widenIcEvPKT_Pf"
SHORT = "_Z5widenIsEvPKT_Pf"
OTHER_TEMPLATE = "_Z6narrowIsEvPKT_Pf"


def causes(*units, gpu, driver=None):
    findings = judged(binary(*units), gpus=gpu, driver=driver).findings
    return [(finding.code, finding.severity, *finding.kernels) for finding in findings]


@pytest.mark.parametrize(
    ("targets", "gpu", "expected"),
    [
        ("sm_100f", "sm_120", "selective"),
        ("sm_90a sm_100a", "sm_120", "selective"),
        ("sm_90a sm_120", "sm_100", "selective"),
        ("sm_100", "sm_120", "partial"),
        ("sm_90 sm_100a", "sm_120", "partial"),
        ("sm_100a", "sm_103", "partial"),
        ("sm_101a", "sm_110", "partial"),
        ("sm_90a sm_100a sm_101a sm_103a sm_107a", "sm_120", "partial"),
    ],
)
def test_a_specialised_unit_is_excused_on_other_generations_unless_it_is_the_widest(targets, gpu, expected):
    assert verdict(unit("sm_90 sm_100 sm_101 sm_110 sm_120", "a"), unit(targets, "b"), gpu=gpu) == expected


def test_a_kernel_of_newer_gpus_is_excused_unless_an_older_one_has_it():
    images = [image("sm_80", "a"), image("sm_90", "a fp8"), image("sm_100", "a")]
    assert causes(images, gpu="sm_80") == [("no-image", "warning", "fp8")]
    assert causes(images, gpu="sm_90") == []
    assert causes(images, gpu="sm_100") == [("no-image", "error", "fp8")]


def test_nothing_is_excused_where_nothing_loads():
    assert causes([image("sm_80", ""), image("sm_90", "fp8")], gpu="sm_80") == [("no-image", "error", "fp8")]


def test_each_finding_names_only_the_kernels_lost_to_its_cause():
    units = [
        unit("sm_80 sm_90 sm_100", "sound"),
        [image("sm_90", "new", toolkit="13.0"), *unit("sm_80 sm_100", "new guarded")],
        unit("sm_80 sm_100", "missed"),
        unit("sm_100", "later"),
    ]
    assert causes(*units, gpu="sm_90", driver="12.4") == [
        ("driver-too-old", "error", "new"),
        ("no-image", "error", "guarded", "missed"),
        ("no-image", "warning", "later"),
    ]


@pytest.mark.parametrize("kernels", ["ns::b<int>(int) c", "b c d e"])
def test_the_globs_that_an_error_offers_accept_it(kernels):
    library = binary(unit("sm_80 sm_90", "a"), unit("sm_80", kernels), path="x.whl!x/lib[1].so")
    (error,) = judged(library, gpus="sm_90").findings
    globs = [option.strip(" '") for option in error.message.removesuffix(".").split("--ignore")[1:]]
    assert with_ignored(error, globs).severity == "note"


def instances(target, *symbols):
    built = image(target, " ".join(symbols))
    built.kernels = [replace(kernel, name=readable_name(kernel.symbol)) for kernel in built.kernels]
    return built


@pytest.mark.parametrize(
    ("chosen", "spelled", "expected"),
    [
        pytest.param([FLOAT, SHORT], [FLOAT, SHORT], "native", id="replaced"),
        pytest.param([FLOAT, SHORT], [FLOAT, CHAR], "partial", id="registered"),
        pytest.param([FLOAT, SHORT], [FLOAT, f"_Z3stub{CHAR}"], "partial", id="the end of another string"),
        pytest.param([FLOAT, SHORT], [], "partial", id="no registration is seen"),
        pytest.param([FLOAT], [FLOAT], "partial", id="nothing in its place"),
        pytest.param([FLOAT, OTHER_TEMPLATE], [FLOAT, OTHER_TEMPLATE], "partial", id="another template"),
    ],
)
def test_an_instance_that_the_host_does_not_register_may_be_replaced(chosen, spelled, expected):
    images = [instances("sm_75", FLOAT, CHAR), instances("sm_90", *chosen)]
    result = judged(binary(images, spelled_symbols=frozenset(spelled)), gpus="sm_90")
    assert result.coverage[0].verdict == expected
    assert bool(result.findings) == (expected == "partial")
