import pytest

from kabi.abi.vendors import arch_selects, listings, registry
from kabi.model.errors import KabiError


def refusal(name):
    with pytest.raises(KabiError) as error:
        registry.gpu_named(name)
    return str(error.value)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("RTX 5090", "sm_120"),
        ("rtx5090", "sm_120"),
        ("h100", "sm_90"),
        ("NVIDIA A100-SXM4-80GB", "sm_80"),
        ("nvidia_rtx_4090", "sm_89"),
        ("Tesla V100SXM2", "sm_70"),
        ("NVIDIA GeForce RTX 3080Ti Laptop GPU", "sm_86"),
        ("GTX 1650Ti", "sm_75"),
        ("NVIDIA RTX 2000 Ada Generation", "sm_89"),
        ("NVIDIA RTX A2000", "sm_86"),
        ("NVIDIA RTX PRO 6000 Blackwell Server Edition", "sm_120"),
        ("Jetson Orin Nano", "sm_87"),
        ("Jetson Nano", "sm_53"),
        ("AMD Instinct MI300X", "gfx942"),
        ("Radeon RX 7900 XTX", "gfx1100"),
        ("rx7800xt", "gfx1101"),
        ("AMD Radeon(TM) 890M", "gfx1150"),
        ("AMD Radeon PRO W7900", "gfx1100"),
        ("MI250X:xnack-", "gfx90a:xnack-"),
        (" gfx90a:xnack-:sramecc+ ", "gfx90a:sramecc+:xnack-"),
        ("SM_90a", "sm_90"),
        ("compute_100f", "sm_100"),
        ("sm86", "sm_86"),
        ("8.6", "sm_86"),
        ("12.0", "sm_120"),
    ],
)
def test_a_gpu_by_any_usual_name(name, target):
    assert str(registry.gpu_named(name)) == target


def test_every_product_resolves_as_the_shell_completes_it():
    for vendor in registry.VENDORS:
        for row in vendor.table:
            names = row.products.split(", ") if row.products else []
            for name in [row.processor, *names]:
                gpu = registry.gpu_named(name.replace(" ", "-"))
                assert (gpu.vendor, gpu.processor) == (vendor, row.processor), name


def test_products_are_listed_as_the_tables_have_them():
    products = registry.products()
    assert products.by_processor["sm_90"] == "H100, H200, GH200, H20, H800"
    assert products.processors["MI250X"] == "gfx90a"
    assert "gfx600" not in products.by_processor


@pytest.mark.parametrize(
    "name", ["sm_99", "gfx999", "gfx11-generic", "amdgcnspirv", "H100:xnack-", "my H100", "750", ""]
)
def test_a_name_that_is_no_known_gpu(name):
    assert refusal(name).startswith(f"{name!r} is no GPU that kabi knows; ")


def test_a_near_miss_gets_three_offers_and_a_far_one_an_example():
    assert refusal("RTX 5099").endswith("; did you mean 'RTX 5090', 'RTX A500' or 'RTX 5080'?")
    assert refusal("zzz").endswith("; give a target such as sm_90")


@pytest.mark.parametrize("name", ["H100 RTX 4090", "H100 or A100", "Jetson Orin Nano MI300X"])
def test_two_gpus_in_one_name(name):
    assert refusal(name).startswith(f"{name!r} names several GPUs, of sm_")


def test_two_products_with_one_processor_are_one_gpu():
    assert str(registry.gpu_named("H100 or H200")) == "sm_90"


def test_a_feature_both_on_and_off():
    assert refusal("gfx90a:xnack+:xnack-").endswith("has one feature both on and off")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("H100, rtx-4090;8.0", ["H100", "rtx-4090", "8.0"]),
        ("NVIDIA H100 80GB HBM3, 81559 MiB, 535.104.05", ["NVIDIA H100 80GB HBM3"]),
        ("H100, GPU-4f2c, 700.00 W", ["H100"]),
        ("H100,80", ["H100", "80"]),
        ("H100,", ["H100"]),
        ("index, name, memory.total [MiB]\n0, Tesla T4, 15360 MiB\n1, NVIDIA L4, [N/A]", ["Tesla T4", "NVIDIA L4"]),
        ("GPU 0: A30 (UUID: GPU-1)\n  MIG 1g.6gb  Device  0: (UUID: MIG-2)", ["GPU 0: A30 (UUID: GPU-1)"]),
        ("Advanced Micro Devices, Inc. Navi 21, (8, 6)", ["Advanced Micro Devices, Inc. Navi 21", "(8, 6)"]),
        ("535.104.05", ["535.104.05"]),
    ],
)
def test_a_list_leaves_out_the_other_columns_of_nvidia_smi(text, names):
    assert listings.names_in(text) == names


@pytest.mark.parametrize(("name", "target"), [("H100", "sm_90"), ("SM_90a", "sm_90a"), ("9.0a", "sm_90a")])
def test_a_target_keeps_its_suffix(name, target):
    assert str(registry.target_named(name)) == target


@pytest.mark.parametrize(
    ("wanted", "arch", "is_selected"),
    [
        ("sm_90", "sm_90", True),
        ("sm_90", "sm_90a", True),
        ("sm_90a", "sm_90a", True),
        ("sm_90a", "sm_90", False),
        ("sm_100", "sm_100f", True),
        ("sm_10", "sm_100", False),
        (" Compute_90 ", "sm_90", True),
        ("sm90", "sm_90", True),
        ("sm_80", "sm_86", False),
        ("gfx90a", "gfx90a:sramecc+:xnack-", True),
        ("gfx90a:xnack-", "gfx90a:xnack-", True),
        ("gfx90a:xnack-", "gfx90a", False),
        ("gfx90", "gfx90a", False),
        ("x86_64", "x86_64", True),
        ("sm_90", None, False),
    ],
)
def test_what_arch_selects(wanted, arch, is_selected):
    assert arch_selects(wanted, arch) is is_selected


def test_each_vendors_error_is_named():
    expected = '"no kernel image is available", or "invalid device function" on AMD'
    assert registry.launch_errors().startswith(expected)
