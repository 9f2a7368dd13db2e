"""Which code loads on Intel's GPUs, and what it needs of them."""

import pytest

import kabi
from kabi.checks.loading import features
from kabi.model.binary import Image, Kernel
from kabi.model.findings import Check
from tests.checks.loading.records import binary, image, kernels_named, request_for, verdict
from tests.support import DATA, FIELD, GPU

SYCL = DATA / "sycl"


def verdicts(path, gpus):
    return " ".join(each.verdict for each in kabi.check(path, gpus=gpus.split()).coverage)


def spirv(*kernels, is_sycl=True):
    return Image("spirv", None, kernels=list(kernels), is_sycl=is_sycl)


def kernel(symbol, **needs):
    return Kernel(symbol, symbol, None, None, None, **needs)


def needs(*images, gpu):
    result = Check()
    features.judge(request_for(binary(*([each] for each in images)), gpus=gpu), result)
    return [(each.severity, each.cause, each.kernels) for each in result.findings]


@pytest.mark.parametrize(
    ("name", "gpus", "expected"),
    [
        ("captures-jit", "skl A770 pvc H100 MI300X", "jit jit jit none none"),
        ("libcaptures-acm.so", "A770 A380 dg2-g10-a0 pvc", "native native none none"),
        # The archive files its code under bmg-g21's IP version, where the driver of lnl-m does not look.
        ("captures-pvc-bmg-jit", "pvc B580 lnl-m mtl-h", "native native jit jit"),
        # The runtime hands code for intel_gpu_acm_g10 to no other GPU.
        ("libneeds-pvc-acm.so", "A770 pvc A380 B580", "selective selective none none"),
    ],
)
def test_verdicts(name, gpus, expected):
    assert verdicts(SYCL / name, gpus) == expected


def test_relatives_share_a_member_that_is_named_for_their_family(write):
    program = (SYCL / "captures-pvc-bmg-jit").read_bytes().replace(b"64.20.1.0/", b"64.bmg/   ")
    assert verdicts(write(program), "B580 lnl-m ptl-h") == "native native jit"


def test_a_kernel_that_the_compiler_left_out_is_a_warning():
    (finding,) = kabi.check(SYCL / "libneeds-pvc-acm.so", gpus="pvc").findings
    assert (finding.code, finding.severity, finding.kernel) == ("no-image", "warning", "_ZTS5eight")


def test_a_kernel_that_could_have_been_built_is_a_hole():
    both = [Image("intel-elf", arch, kernels=kernels_named("a"), is_sycl=True) for arch in ("pvc", "acm-g10")]
    one = Image("intel-elf", "pvc", kernels=kernels_named("b"), is_sycl=True)
    assert verdict(both, [one], gpu="A770") == "partial"


def test_sycl_picks_for_each_kernel_however_the_targets_were_split():
    whole = spirv(*kernels_named("a b"))
    split = [[image("compute_80", symbol, is_sycl=True)] for symbol in "ab"]
    assert verdict([whole], *split, gpu="A100") == "jit"
    assert verdict([whole], *split, gpu="A770") == "jit"


def test_an_image_without_kernels_is_no_fault():
    assert (
        verdict([spirv()], [Image("intel-elf", "pvc", kernels=kernels_named("k"), is_sycl=True)], gpu="pvc") == "native"
    )


def test_each_kind_of_spirv_goes_to_its_own_vendor(tmp_path):
    assert verdicts(GPU / "opencl-64.spv", "B580 MI300X") == "jit unknown"
    assert verdict([spirv(kernel("__omp_offloading_1_2_f_l3"), is_sycl=False)], gpu="H100") == "none"
    assert verdicts(FIELD / "with-spirv.hipfb", "B580 gfx1100") == "none jit"
    kabi.extract(FIELD / "with-spirv.hipfb", tmp_path)
    assert verdicts(next(tmp_path.glob("*.spv")), "B580 gfx1100") == "none jit"


def test_the_remedy_for_sycl_is_a_sycl_option():
    (finding,) = kabi.check(SYCL / "captures-jit", gpus="H100").findings
    assert '"No kernel named"' in finding.message
    assert "-fsycl-targets=nvidia_gpu_sm_90" in finding.message


def test_a_double_is_a_warning_where_there_is_no_fp64():
    (finding,) = kabi.check(SYCL / "captures-jit", gpus=["A770", "B580"]).findings
    assert (finding.code, finding.severity, finding.arch) == ("needs-feature", "warning", "acm-g10")
    assert all("needs_fp64" in symbol for symbol in finding.kernels)


@pytest.mark.parametrize(
    ("facts", "lacking", "having", "cause"),
    [
        ({"aspects": ("fp16", "fp64")}, "A770", "mtl-h", "fp64"),
        ({"required_sub_group": 8}, "pvc", "A770", "sub-group-size"),
    ],
)
@pytest.mark.parametrize(("is_sycl", "severity"), [(True, "warning"), (False, "error")])
def test_a_feature_costs_sycl_a_kernel_and_others_the_module(facts, lacking, having, cause, is_sycl, severity):
    module = spirv(kernel("k", **facts), kernel("plain"), is_sycl=is_sycl)
    assert needs(module, gpu=lacking) == [(severity, cause, ("k",))]
    assert needs(module, gpu=having) == []


def test_a_library_gets_one_warning_for_all_its_needs():
    images = spirv(kernel("double", aspects=("fp64",))), spirv(kernel("big", required_threads=(32, 32, 1)))
    assert needs(*images, gpu="tgllp") == [("warning", "fp64,work-group-size", ("double", "big"))]
    assert needs(*images, gpu="pvc") == []


def test_explicit_simd_asks_for_no_sub_group():
    assert needs(spirv(kernel("k", required_sub_group=1)), gpu="pvc") == []


def test_a_driver_is_never_passed_in_silence():
    (problem,) = kabi.check(SYCL / "captures-jit", gpus="B580", driver="12.4").problems
    assert "does not judge Intel's drivers" in problem.message
    beside_nvidia = kabi.check(SYCL / "captures-jit", gpus="B580,H100", driver="12.4")
    assert not beside_nvidia.problems
    assert any("does not judge Intel's drivers" in caveat for caveat in beside_nvidia.caveats)
    with pytest.raises(kabi.KabiError, match="Intel's drivers are not judged"):
        kabi.check(SYCL / "captures-jit", gpus="B580", driver="25.18.33578.6")


def test_builds_of_one_source_raise_no_alarm_together():
    result = kabi.check(SYCL / "libcaptures-acm.so", SYCL / "libcaptures-zstd.so", gpus="A770")
    assert [finding.code for finding in result.findings] == ["needs-feature"]
    assert not result.problems
