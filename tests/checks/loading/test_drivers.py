from dataclasses import replace

import pytest

from kabi.abi.vendors import registry
from kabi.model.binary import Image
from kabi.model.errors import KabiError
from tests.checks.loading.records import binary, image, judged, kernels_named, unit


def too_old(*units, gpu, driver):
    findings = judged(binary(*units), gpus=gpu, driver=driver).findings
    return [finding for finding in findings if finding.code == "driver-too-old"]


def code_object(version, arch="gfx90a"):
    return [Image("amdgpu-elf", arch, isa_version=str(version), kernels=kernels_named("k"))]


@pytest.mark.parametrize(
    ("gpu", "old", "new"), [("B200", "12.6", "12.8"), ("L4", "515", "520"), ("B300", "572.16", "576.02")]
)
def test_a_driver_must_know_the_gpu(gpu, old, new):
    ptx = unit("compute_80", isa_version="7.0")
    (finding,) = too_old(ptx, gpu=gpu, driver=old)
    assert "does not know this GPU" in finding.message
    assert too_old(ptx, gpu=gpu, driver=new) == []


def test_a_driver_that_does_not_know_the_gpu_is_told_one_that_also_loads_the_images():
    (finding,) = too_old(unit("sm_100", toolkit="13.0"), gpu="B200", driver="12.2")
    assert "Install a driver for CUDA 13.0 (580 or later)." in finding.message


def test_a_missing_image_does_not_hide_that_the_driver_does_not_know_the_gpu():
    findings = judged(binary(unit("sm_80", toolkit="12.2")), gpus="B200", driver="12.2").findings
    assert [finding.code for finding in findings] == ["driver-too-old", "no-image"]


def test_zstd_needs_cuda_12_4():
    plain = image("sm_80", toolkit="12.8")
    packed = replace(plain, is_zstd_entry=True)
    (finding,) = too_old([packed], gpu="A100", driver="535.104.05")
    assert "zstd needs a driver for CUDA 12.4 (550 or later)" in finding.message
    assert "device kernel image is invalid" in finding.message
    assert too_old([packed], gpu="A100", driver="12.4") == []
    assert too_old([plain], gpu="A100", driver="12.2") == []


def test_only_the_kernel_with_large_parameters_needs_cuda_12_1():
    (kernel,) = kernels_named("k")
    kernels = [replace(kernel, symbol="small", buffer_size=4096), replace(kernel, symbol="large", buffer_size=6000)]
    cubin = [Image("cubin", "sm_80", toolkit="12.9", kernels=kernels)]
    (finding,) = too_old(cubin, gpu="A100", driver="12.0")
    assert finding.kernels == ("large",)
    assert too_old(cubin, gpu="A100", driver="12.1") == []


@pytest.mark.parametrize("name", ["rocm-6.2", "ROCm 6.2.4", "rocm6.2", "/opt/rocm-6.2.0"])
def test_code_object_6_needs_rocm_6_3(name):
    (finding,) = too_old(code_object(6), gpu="MI250X", driver=name)
    assert "needs ROCm 6.3" in finding.message
    assert "-mcode-object-version=5." in finding.message
    assert too_old(code_object(5), gpu="MI250X", driver=name) == []
    assert too_old(code_object(6), gpu="MI250X", driver="rocm-6.3") == []


def test_each_gpu_is_held_to_its_own_vendors_driver():
    library = binary(unit("sm_90", toolkit="13.0"), code_object(6))
    result = judged(library, gpus="H100 MI250X", driver="13.0,rocm-6.2")
    assert [finding.arch for finding in result.findings] == ["gfx90a"]


def test_two_drivers_of_one_vendor_are_refused_unless_they_agree():
    assert len(registry.drivers_named(["12.4", "550.54.14"])) == 1
    with pytest.raises(KabiError, match=r"both CUDA 12\.4 and CUDA 12\.8"):
        registry.drivers_named(["12.4", "570"])


@pytest.mark.parametrize(
    ("images", "gpu", "driver", "caveat"),
    [
        (unit("compute_80", isa_version="9.9"), "H100", "700.10", "newer than any that kabi knows"),
        (unit("sm_70", toolkit="12.4"), "V100", "590", "dropped sm_70 after CUDA 13.0"),
        (code_object(5, "gfx950"), "MI355X", "rocm-6.2", "from ROCm 7.0 on"),
        (code_object(7), "MI250X", "rocm-7.0", "which ROCm loads code object version 7"),
    ],
)
def test_what_is_not_established_is_a_caveat(images, gpu, driver, caveat):
    result = judged(binary(images), gpus=gpu, driver=driver)
    assert result.findings == []
    assert any(caveat in each for each in result.caveats)
