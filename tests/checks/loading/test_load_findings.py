import pytest

from kabi.model.findings import Finding
from tests.checks.loading.records import binary, image, judged, unit


def findings(*units, gpu, driver=None):
    return judged(binary(*units), gpus=gpu, driver=driver).findings


def message(*units, gpu):
    (finding,) = findings(*units, gpu=gpu)
    return finding.message


@pytest.mark.parametrize("target", ["sm_90", "compute_80"])
def test_a_library_that_loads_has_no_finding(target):
    assert findings(unit(target), gpu="H100") == []


def test_a_missing_image_is_an_error_with_the_flag_that_builds_it():
    text = (
        'On sm_90, its kernel (k) will fail with "no kernel image is available". '
        "It has only sm_80 sm_100, and no PTX. Build it with -gencode arch=compute_90,code=sm_90. "
        "If nothing uses it there, accept this with --ignore lib.so."
    )
    expected = Finding("no-image", "error", text, "lib.so", kernel="k", arch="sm_90", kernels=("k",))
    assert findings(unit("sm_100 sm_80"), gpu="H100") == [expected]


def test_ptx_that_does_not_fit_is_listed():
    assert "It has only compute_100 sm_80. Build" in message(unit("sm_80 compute_100"), gpu="H100")


def test_a_tegra_is_told_why():
    why = "and no PTX. By NVIDIA's rule, Tegra takes no other GPU's cubin. Build"
    assert why in message(unit("sm_80"), gpu="sm_87")


def test_amd_has_its_own_error_and_flag():
    assert message(unit("gfx90a", "a"), unit("gfx942", "b"), gpu="gfx942:xnack-") == (
        'On gfx942:xnack-, 1 of its 2 kernels (a) will fail with "invalid device function", or no code object. '
        "For that it has gfx90a. Build it with --offload-arch=gfx942. "
        "If nothing launches it there, accept this with --ignore a."
    )


@pytest.mark.parametrize(
    ("kernels", "words"),
    [
        ("a b", "both of its kernels (a and b)"),
        ("a b c", "all of its 3 kernels (a, b and c)"),
        ("a b c d", "all of its 4 kernels (a, b, c and others)"),
        ("ns::f<int>(int) ns::f<char>(char)", "both of its kernels (f)"),
    ],
)
def test_lost_kernels_are_counted_and_a_few_named(kernels, words):
    (finding,) = findings(unit("sm_80", kernels), gpu="H100")
    assert finding.message.startswith(f"On sm_90, {words} will fail")
    assert (finding.kernel, finding.kernels) == (None, tuple(kernels.split()))


def test_lto_ir_has_no_kernels_to_name():
    assert message(unit("lto_90"), gpu="H100").startswith("On sm_90, its code will fail")


def test_a_kernel_that_the_chosen_image_lacks():
    assert message([image("sm_90", "a"), image("sm_80", "a b")], gpu="H100").endswith(
        ". The image that the driver picks lacks it. Compile it for this GPU too: look for a guard on its macro."
        " If nothing launches it there, accept this with --ignore b."
    )


def test_excused_kernels_are_a_warning_that_says_it_is_an_inference():
    (finding,) = findings(unit("sm_80 sm_90", "a"), unit("sm_90", "b"), gpu="A100")
    assert (finding.code, finding.severity) == ("no-image", "warning")
    assert finding.message == (
        "On sm_80, no image serves 1 of its 2 kernels (b). It looks meant for other GPUs only, which is an "
        "inference: a launch here would fail."
    )


def test_an_old_driver_is_told_the_newest_version_that_is_needed():
    units = [unit("sm_90", "a", toolkit="13.1"), unit("compute_90", "b", isa_version="8.7")]
    (finding,) = findings(*units, gpu="H100", driver="550")
    assert (finding.code, finding.severity) == ("driver-too-old", "error")
    assert finding.message == (
        "On sm_90, both of its kernels (a and b) will not load: a cubin from CUDA 13.1 needs a driver for CUDA "
        '13.0 (580 or later), and under CUDA 12.4 fails with "CUDA driver version is insufficient for CUDA runtime '
        'version". Update the driver, or build with CUDA 12.4 and -gencode arch=compute_90,code=sm_90.'
        " If nothing uses it there, accept this with --ignore lib.so."
    )


def test_an_old_driver_does_not_hide_a_missing_image():
    found = findings(unit("sm_90", "a", toolkit="13.0"), unit("sm_80", "b"), gpu="H100", driver="12.4")
    assert [finding.code for finding in found] == ["driver-too-old", "no-image"]


def test_a_new_driver_is_not_blamed_for_a_missing_image():
    found = findings(unit("sm_90", "a", toolkit="13.0"), unit("sm_80", "b"), gpu="H100", driver="13.0")
    assert [finding.code for finding in found] == ["no-image"]
