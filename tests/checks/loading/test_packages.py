"""Libraries that a package can do without on a GPU, each beside the fault that it resembles."""

from dataclasses import replace

import pytest

from kabi.abi.vendors import registry
from kabi.checks.loading.picked import picked_on
from tests.checks.loading.records import binary, judged, request_for, unit

TEN = "a b c d e f g h i j"


def library(name, targets, kernels="k", package="x.whl", toolkit=None, **fields):
    return binary(unit(targets, kernels, toolkit=toolkit), path=f"{package}!{name}", package=package, **fields)


def verdicts(*files, gpu, driver=None):
    (coverage,) = judged(*files, gpus=gpu, driver=driver).coverage
    return {file.path.partition("!")[2]: file.verdict for file in coverage.files}


def test_another_vendors_library_is_left_out_if_the_package_has_one_for_this_vendor():
    cuda = library("cuda.so", "sm_90", "a")
    rocm = library("rocm.so", "gfx942", "b")
    assert verdicts(cuda, rocm, gpu="H100") == {"cuda.so": "native"}
    assert verdicts(cuda, rocm, gpu="T4") == {"cuda.so": "none"}
    assert verdicts(cuda, rocm, gpu="MI300X") == {"rocm.so": "native"}
    assert verdicts(rocm, gpu="H100") == {"rocm.so": "none"}


@pytest.mark.parametrize(
    ("kernels", "expected"), [(TEN, "selective"), ("a b c d e f g h i", "selective"), ("a b c d e f g h", "none")]
)
def test_a_library_is_excused_if_one_with_nine_tenths_of_its_kernels_loads(kernels, expected):
    files = [library("old.so", "sm_70", kernels), library("new.so", "sm_90", TEN)]
    assert verdicts(*files, gpu="V100") == {"old.so": "native", "new.so": expected}


def test_builds_that_all_fail_do_not_excuse_each_other():
    assert set(verdicts(library("a.so", "sm_70"), library("b.so", "sm_90"), gpu="A100").values()) == {"none"}


def test_a_build_for_a_newer_driver_is_a_warning_that_names_the_one_that_loads():
    files = [library("cu12.so", "sm_90", toolkit="12.8"), library("cu13.so", "sm_90", toolkit="13.0")]
    (finding,) = judged(*files, gpus="H100", driver="12.8").findings
    assert (finding.code, finding.severity, finding.path) == ("driver-too-old", "warning", "x.whl!cu13.so")
    assert "cu12.so looks like another build of it" in finding.message


def test_a_build_for_each_mode_serves_a_gpu_whose_mode_is_open():
    files = [library("on.co", "gfx90a:xnack+"), library("off.co", "gfx90a:xnack-")]
    assert verdicts(*files, gpu="gfx90a") == {"on.co": "selective", "off.co": "selective"}


def test_a_build_for_another_host_does_not_stand_in():
    files = [library("arm.so", "sm_70", host_processor="aarch64"), library("x86.so", "sm_90", host_processor="x86_64")]
    assert verdicts(*files, gpu="V100")["x86.so"] == "none"


@pytest.mark.parametrize(
    ("targets", "gpu", "expected"),
    [
        ("sm_90a sm_120a", "A100", "selective"),
        ("sm_90a sm_120a", "B200", "selective"),
        ("sm_90a sm_120a", "GB10", "none"),
        ("sm_90a sm_120", "A100", "none"),
        ("sm_90a sm_100a sm_103a sm_120a", "A100", "none"),
    ],
)
def test_a_specialised_library_is_excused_beside_a_wider_one(targets, gpu, expected):
    core = library("core.so", "sm_80 sm_90 sm_100 sm_120", "a")
    assert verdicts(core, library("fast.so", targets, "b"), gpu=gpu)["fast.so"] == expected


@pytest.mark.parametrize(("targets", "kernels"), [("gfx942", "b"), ("sm_70", "a"), ("sm_90a", "b")])
class TestWhatIsNeverExcused:
    core = library("core.so", "sm_80 sm_90", "a")

    @pytest.mark.parametrize("name", ["libx.so.1.2", "libx.so.1"])
    def test_a_needed_library(self, targets, kernels, name):
        other = library("libx.so.1.2", targets, kernels, soname="libx.so.1")
        assert not judged(self.core, other, gpus="A100").fails()
        assert judged(replace(self.core, needed=[name]), other, gpus="A100").fails()

    def test_a_library_of_another_package(self, targets, kernels):
        assert judged(self.core, library("x.so", targets, kernels, package="y.whl"), gpus="A100").fails()

    def test_a_library_of_no_package(self, targets, kernels):
        files = [replace(file, package=None) for file in (self.core, library("x.so", targets, kernels))]
        assert judged(*files, gpus="A100").fails()


@pytest.mark.parametrize(
    ("targets_of_sibling", "expected"),
    [
        pytest.param(["sm_75 sm_80 sm_90", "sm_75", "sm_80"], "selective", id="it chooses among the same units"),
        pytest.param(["sm_75 sm_80 sm_90", "sm_75"], "partial", id="it missed the same flag"),
        pytest.param(["sm_75 sm_80 sm_90", "sm_80", "sm_90"], "partial", id="it has no such unit"),
        pytest.param(["sm_75 sm_80 sm_90 sm_100", "sm_75", "sm_80"], "partial", id="it is of another build"),
    ],
)
def test_a_narrow_unit_is_excused_if_a_library_of_the_same_build_chooses(targets_of_sibling, expected):
    units = [unit(targets, f"k{number}") for number, targets in enumerate(targets_of_sibling)]
    sibling = binary(*units, path="x.whl!big.so", package="x.whl")
    small = binary(unit("sm_75 sm_80 sm_90", "a"), unit("sm_75", "b"), path="x.whl!small.so", package="x.whl")
    assert verdicts(sibling, small, gpu="H100")["small.so"] == expected


def test_what_only_an_unused_library_needs_is_not_needed():
    rocm = [library("rocm.so", "gfx942", "b", needed=["blas.so"]), library("blas.so", "gfx942", "c")]
    assert verdicts(library("cuda.so", "sm_90"), *rocm, gpu="H100") == {"cuda.so": "native"}


def test_other_checks_are_given_only_the_images_that_would_run():
    files = [library("cu12.so", "sm_70 sm_80", toolkit="12.8"), library("cu13.so", "sm_80", toolkit="13.0")]
    (pick,) = picked_on(request_for(*files, gpus="L4", driver="12.8"), registry.gpu_named("L4"))
    assert (pick.library.path, [image.arch for image in pick.images]) == ("x.whl!cu12.so", ["sm_80"])


@pytest.mark.parametrize(("gpu", "count"), [("sm_87", 1), ("sm_110", 1), ("GB10", 1), ("GH200", 1), ("H200", 0)])
def test_a_library_for_another_host_than_the_gpus_own_gets_a_caveat(gpu, count):
    def caveats(processor):
        return judged(library("a.so", "compute_80", host_processor=processor), gpus=gpu).caveats

    assert sum("is for x86_64" in caveat for caveat in caveats("x86_64")) == count
    assert not any("host code" in caveat for caveat in caveats("aarch64"))
