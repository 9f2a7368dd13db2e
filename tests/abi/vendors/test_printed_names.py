"""GPUs as tools and clouds print them."""

import pytest

from kabi.abi.vendors import listings, registry
from tests.abi.vendors.test_names import refusal

PRINTED = {
    "GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-5d2f0a10-a100-4090-b200-0123456789ab)": "sm_90",
    "NVIDIA A100-SXM4-40GB MIG 1g.5gb": "sm_80",
    "GRID A100DX-80C": "sm_80",
    "NVIDIA H100XM-1-10C": "sm_90",
    "GRID RTX6000P-4Q": "sm_75",
    "NVIDIA RTX6000-Ada-48Q": "sm_89",
    "NVIDIA A10-4Q": "sm_86",
    "NVIDIA GH200 480 GB": "sm_90",
    "Tesla K40m": "sm_35",
    "NVIDIA TITAN X (Pascal)": "sm_61",
    "GeForce GTX TITAN X": "sm_52",
    "Quadro RTX 5000 with Max-Q Design": "sm_75",
    "Quadro RTX A6000": "sm_86",
    "Quadro M2000M": "sm_50",
    "NVIDIA RTX 4000 SFF Ada Generation": "sm_89",
    "NVIDIA RTX 2000E Ada Generation": "sm_89",
    "NVIDIA GeForce RTX 4090D": "sm_89",
    "NVIDIA GeForce RTX 3050 A Laptop GPU": "sm_89",
    "GeForce RTX 4090 Strix": "sm_89",
    "RTX 6000 Pro Blackwell": "sm_120",
    "NVIDIA GeForce GTX 880M": "sm_30",
    "Orin (nvgpu)": "sm_87",
    "NVIDIA Jetson Orin Nano Super Developer Kit": "sm_87",
    "NVIDIA Tegra X1": "sm_53",
    "NVIDIA Thor": "sm_110",
    "Vera Rubin NVL72": "sm_107",
    "ASUS ROG Strix GeForce RTX 4090": "sm_89",
    "compute capability 8.6": "sm_86",
    "MI250X (gfx90a:xnack-)": "gfx90a:xnack-",
    "8x H100": "sm_90",
    "gpu:a100:2": "sm_80",
    "(8, 6)": "sm_86",
    "_CudaDeviceProperties(name='NVIDIA L4', major=8, minor=9, total_memory=22478MB)": "sm_89",
    "_CudaDeviceProperties(name='AMD Radeon Graphics', gcnArchName='gfx90a:xnack-', major=9)": "gfx90a:xnack-",
    "3b:00.0 3D controller [0302]: NVIDIA Corporation GA100 [A100 PCIe 40GB] [10de:20f1] (rev a2)": "sm_80",
    "03:00.0 Display controller: Advanced Micro Devices, Inc. [AMD/ATI] Navi 22 (rev c1)": "gfx1031",
    "Aqua Vanjaram [Instinct MI355X]": "gfx950",
    "  Marketing Name:    AMD Radeon RX 7700S": "gfx1102",
    "Name: amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-": "gfx942:sramecc+:xnack-",
    "GPU[0] : Card Series: AMD Instinct MI300X OAM": "gfx942",
    "MARKET_NAME: AMD Instinct MI308X": "gfx942",
    "AMD Ryzen 7 7840HS w/ Radeon 780M Graphics": "gfx1103",
    "AMD RYZEN AI MAX+ 395 w/ Radeon 8060S": "gfx1151",
    "AMD Radeon Graphics (gfx1103)": "gfx1103",
    "AMD Radeon Pro 5600M": "gfx1011",
    "a2-ultragpu-8g": "sm_80",
    "a4x-highgpu-4g": "sm_100",
    "nvidia-tesla-t4-vws": "sm_75",
    "nvidia-rtx-pro-6000": "sm_120",
    "ml.g6e.12xlarge": "sm_89",
    "p6-b300.48xlarge": "sm_103",
    "g4ad.xlarge": "gfx1011",
    "g2.2xlarge": "sm_30",
    "Standard_NC6s_v3": "sm_70",
    "Standard_NC4as_T4_v3": "sm_75",
    "Standard_ND96isr_MI300X_v5": "gfx942",
    "Standard_ND128isr_NDR_GB200_v6": "sm_100",
    "BM.GPU.A100-v2.8": "sm_80",
    "VM.GPU3.1": "sm_70",
}


@pytest.mark.parametrize(("text", "target"), PRINTED.items())
def test_a_name_as_it_is_printed(text, target):
    (name,) = listings.names_in(text)
    assert str(registry.gpu_named(name)) == target


@pytest.mark.parametrize(
    ("name", "targets"),
    [
        ("TITAN X", "sm_52 or sm_61"),
        ("RTX 6000", "sm_75, sm_89 or sm_120"),
        ("Ampere", "sm_80, sm_86 or sm_87"),
        ("780M", "sm_30 or gfx1103"),
        ("Radeon 840M", "gfx1152 or gfx1153"),
    ],
)
def test_a_name_that_fits_several_processors_lists_them(name, targets):
    assert f"could be {targets};" in refusal(name)


@pytest.mark.parametrize(
    "name", ["t4g.large", "m4.xlarge", "p4.xlarge", "n1-standard-8", "Standard_A2_v2", "VM.Standard.A1.Flex"]
)
def test_a_machine_type_is_not_read_as_a_product(name):
    assert "is a machine type" in refusal(name)


@pytest.mark.parametrize(
    "name",
    [
        "AMD Ryzen 5 7600",
        "AMD 7900X",
        "AMD A10-7850K",
        "Apple M4",
        "GeForce 6800",
        "GeForce GTX 580",
        "Radeon HD 7700",
        "AMD Radeon Graphics",
    ],
)
def test_a_namesake_is_not_taken_for_a_gpu(name):
    assert "is no GPU that kabi knows" in refusal(name)


def test_every_alias_is_of_a_gpu_in_the_table():
    for vendor in registry.VENDORS:
        assert vendor.aliases.keys() <= {row.processor for row in vendor.table}
