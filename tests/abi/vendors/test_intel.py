"""Intel's GPUs by name. The IP versions are those that `ocloc ids` 26.27 prints."""

import pytest

import kabi
from kabi.abi.vendors import arch_selects, intel_gpus, listings, registry
from kabi.cli.options import gpu_names
from tests.abi.vendors.test_names import refusal

NAMES = {
    "acm-g10": "acm-g10",
    "ATS-M75": "acm-g11",
    "dg2-g10-c0": "acm-g10",
    "dg2-g10-a0": "dg2-g10-a0",
    "arl-s": "mtl-u",
    "12.60.7": "pvc",
    "20.1.4": "bmg-g21",
    "50495488": "dg1",
    "0x9A49": "tgllp",
    "intel_gpu_bmg_g21": "bmg-g21",
    "intel_gpu_12_55_8": "acm-g10",
    "Intel(R) Arc(TM) A770M Graphics": "acm-g10",
    "Intel(R) Arc(TM) Pro A40/A50 Graphics": "acm-g11",
    "Intel(R) Arc(TM) 140V GPU (16GB)": "lnl-m",
    "Intel(R) Data Center GPU Max 1550": "pvc",
    "Intel(R) Data Center GPU Max 1550VG": "pvc-vg",
    "Intel(R) Iris(R) Xe MAX Graphics": "dg1",
    "Intel(R) UHD Graphics 770": "rpl-s",
    "Intel(R) Graphics [0xe20b]": "bmg-g21",
    "Intel(R) Core(TM) Ultra 7 155H": "mtl-h",
    "Core Ultra 9 285HX": "mtl-u",
    "b580": "bmg-g21",
    "  Device Name                  Intel(R) Arc(TM) A750 Graphics": "acm-g10",
    "00:02.0 VGA compatible controller: Intel Corporation Meteor Lake-P [Intel Arc Graphics] (rev 08)": "mtl-h",
    "03:00.0 Display controller [0380]: Intel Corporation Device [8086:0bd5] (rev 2f)": "pvc",
    "_XpuDeviceProperties(name='Intel(R) Arc(TM) Graphics', type='gpu', device_id=0x64A0)": "lnl-m",
    "[ext_oneapi_level_zero:gpu:0] Intel(R) Level-Zero, Intel(R) Arc(TM) A380 Graphics 1.3 [1.3.26241]": "acm-g11",
    "[opencl:gpu:2] Intel(R) OpenCL HD Graphics, Intel(R) Graphics [0x56a0] 3.0 [22.49.25018.23]": "acm-g10",
    "[cuda:gpu][cuda:0] NVIDIA CUDA BACKEND, NVIDIA A100-SXM4-40GB 8.0 [CUDA 12.2]": "sm_80",
    "[hip:gpu][hip:0] AMD HIP BACKEND, AMD Instinct MI210 gfx90a:xnack- [HIP 60140.9]": "gfx90a:xnack-",
    "Arc A40": "acm-g11",
    "A30M": "acm-g11",
    "A40": "sm_86",
    "12.0": "sm_120",
    "Arcturus": "gfx908",
}
SYCL_LS = """\
[level_zero:gpu][level_zero:0] Intel(R) oneAPI Unified Runtime over Level-Zero, Intel(R) Arc(TM) Graphics 12.71.4 [1.6]
[opencl:cpu][opencl:0] Intel(R) OpenCL, Intel(R) Core(TM) Ultra 7 258V OpenCL 3.0 (Build 0) [2024.18.12.0.05_160000]
[opencl:gpu][opencl:1] Intel(R) OpenCL Graphics, Intel(R) Arc(TM) Graphics OpenCL 3.0 NEO  [24.39.31294]
[opencl:gpu][opencl:2] Intel(R) OpenCL Graphics, Intel(R) Arc(TM) B580 Graphics OpenCL 3.0 NEO  [24.39.31294]
"""
CLINFO = """\
Platform #0: Intel(R) OpenCL Graphics
 +-- Device #0: Intel(R) Arc(TM) A770 Graphics
 `-- Device #1: Intel(R) UHD Graphics 770
Platform #1: Intel(R) OpenCL
 `-- Device #0: 13th Gen Intel(R) Core(TM) i9-13900K
"""


def gpus_in(text):
    return [str(registry.gpu_named(name)) for name in listings.names_in(text)]


@pytest.mark.parametrize(("name", "processor"), NAMES.items())
def test_a_name_gives_its_processor(name, processor):
    assert gpus_in(name) == [processor]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_whole_listing_gives_each_gpu_once_and_no_processor(line_end):
    assert gpus_in(SYCL_LS.replace("\n", line_end)) == ["mtl-h", "bmg-g21"]
    assert gpus_in(CLINFO.replace("\n", line_end)) == ["acm-g10", "rpl-s"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Intel(R) Arc(TM) Graphics", "could be mtl-h, arl-h or lnl-m"),
        ("Intel(R) Iris(R) Xe Graphics", "could be tgllp, adl-p or dg1"),
        ("Intel(R) UHD Graphics 730", "could be rkl or rpl-s"),
        ("Intel(R) Graphics [0xffff]", "could be"),
        ("Intel(R) Graphics [0xe20b] Intel(R) Graphics [0x56a0]", "could be"),
        ("dg2", "could be acm-g10, acm-g11 or acm-g12"),
        ("A770 H100", "names several GPUs"),
        ("NVIDIA A770", "no GPU that kabi knows"),
        ("Arc A100", "no GPU that kabi knows"),
        ("12.55.3", "no GPU that kabi knows"),
        ("spir64", "no GPU that kabi knows"),
    ],
)
def test_nothing_is_guessed(name, reason):
    assert reason in refusal(name)


def test_a_packed_ip_version_is_named_or_else_spelled():
    assert intel_gpus.arch_of(0x030DC008) == "acm-g10"
    assert intel_gpus.arch_of(0x0A004001) == "40.1.1"


@pytest.mark.parametrize("wanted", ["acm-g10", "DG2", "dg2-g10", "12.55.8", "intel_gpu_acm_g10"])
def test_arch_takes_every_spelling(wanted):
    assert arch_selects(wanted, "acm-g10")
    assert not arch_selects(wanted, "acm-g11")


def test_explain_and_completion_know_them():
    (topic,) = kabi.explain("Arc A380").topics
    assert topic.title == "Arc A380: acm-g11"
    assert "12.56.5" in topic.text
    assert {"bmg-g21", "Arc-B580"} <= set(gpu_names())


@pytest.mark.parametrize(
    ("error", "code"),
    [
        ("what():  Required aspect fp64 is not supported on the device", "needs-feature"),
        ("Sub-group size 8 is not supported on the device", "needs-feature"),
        ("No kernel named _ZTS4axpy was found", "no-image"),
        ("UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE", "launch-refused"),
    ],
)
def test_its_errors_lead_to_their_cause(error, code):
    assert [topic.topic for topic in kabi.explain(error).topics] == [code]
