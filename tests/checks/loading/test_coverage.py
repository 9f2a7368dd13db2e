import tracemalloc

import pytest

import kabi
from tests.support import FIELD, GPU
from tests.writers import archived, fatbin, ptx, zipped

WHEEL = FIELD / "tinyops-1.0-py3-none-linux_x86_64.whl"
CUBIN = (FIELD / "by-hand-sm86.cubin").read_bytes()
SPECIFIC = 0x100000


def cubins(*sms):
    """A unit. The fatbin's entries, not the cubins, say which GPU each is for."""
    return fatbin(*((2, sm, CUBIN, 0, 0) for sm in sms))


def verdict(path, gpu, driver=None):
    return kabi.check(path, gpus=gpu, driver=driver).coverage[0].verdict


def test_an_unknown_gpu_or_driver(cli):
    assert "'RTX 5090'" in cli("check", WHEEL, "--gpu", "RTX 5099").refusal()
    assert "no driver" in cli("check", WHEEL, "--gpu", "H100", "--driver", "new").refusal()


@pytest.mark.parametrize(
    ("path", "gpu", "driver", "expected"),
    [
        (WHEEL, "RTX 4090", None, "native"),
        (WHEEL, "Jetson Thor", None, "partial"),
        (WHEEL, "Jetson AGX Orin", None, "none"),
        (WHEEL, "MI300X", None, "none"),
        (WHEEL, "H100", "550.54.14", "none"),
        (FIELD / "windows-cuda.zip", "sm_120", "13.0", "jit"),
        (FIELD / "windows-hip.zip", "Radeon 860M", None, "none"),
        (FIELD / "with-spirv.hipfb", "gfx1100", None, "jit"),
        (FIELD / "triton-sm90a.cubin", "B200", None, "none"),
        (GPU / "large-sm100f.ptx", "B300", None, "jit"),
        (GPU / "large-sm100f.ptx", "sm_120", None, "none"),
        (GPU / "layouts-v6-generic.co", "gfx1152", None, "native"),
        (FIELD / "libsplit.so", "gfx90a", None, "unknown"),
    ],
)
def test_verdicts(path, gpu, driver, expected):
    assert verdict(path, gpu, driver) == expected


@pytest.mark.parametrize(
    ("units", "gpu", "expected"),
    [
        ([cubins(80, 90), cubins(80)], "sm_90", "partial"),
        ([cubins(80, 90), cubins(90)], "sm_80", "selective"),
        ([cubins(75, 80, 90), cubins(75), cubins(80)], "sm_90", "selective"),
        ([cubins(75, 80), cubins(90)], "sm_90", "partial"),
        ([fatbin((2, 90, CUBIN, 0, 0), (1, 80, ptx("only_in_ptx()"), 0, 0))], "sm_90", "partial"),
        ([fatbin((1, 90, ptx("k()", target="sm_90a"), SPECIFIC, 0))], "sm_100", "none"),
    ],
    ids=["a hole", "a newer feature", "a library that chooses", "the widest fails", "no second try", "a suffix"],
)
def test_what_is_excused(units, gpu, expected, write):
    assert verdict(write(b"".join(units)), gpu) == expected
    assert verdict(write(archived({f"{i}.o": unit for i, unit in enumerate(units)}), "lib.a"), gpu) == expected


def test_strict_and_ignore(write, cli):
    selective = write(cubins(80, 90) + cubins(90))
    assert [cli("check", selective, "--gpu", "A100", *flag).status for flag in ([], ["--strict"])] == [0, 1]
    outcome = cli("check", WHEEL, "--gpu", "sm_110", "--json")
    (finding,) = outcome.json["findings"]
    assert "sm_80 sm_90, and no PTX. Build it with -gencode arch=compute_110,code=sm_110" in finding["message"]
    assert (outcome.status, cli("check", WHEEL, "--gpu", "sm_110", "--ignore", "libquant*").status) == (1, 0)


def test_ignoring_a_kernel_accepts_only_that_kernel(write):
    path = write(fatbin((2, 90, CUBIN, 0, 0), (1, 80, ptx("first()", "second()"), 0, 0)))
    ignored = (["first"], ["first", "sec*"])
    assert [kabi.check(path, gpus="H100", ignore=patterns).fails() for patterns in ignored] == [True, False]


def test_an_unreadable_library_is_never_a_pass(write, cli):
    assert cli("check", write(zipped({"good": CUBIN, "bad": CUBIN[:3000]})), "--gpu", "sm_86").status == 3


def test_an_old_driver_is_its_own_finding():
    assert {finding.code for finding in kabi.check(WHEEL, gpus="H100", driver="12.4").findings} == {"driver-too-old"}


def test_a_list_of_gpus_is_judged_whole(write):
    path = write(ptx("k()", target="sm_90"))
    verdicts = [(each.arch, each.verdict) for each in kabi.check(path, gpus="H100, rtx-4090;8.0").coverage]
    assert verdicts == [("sm_90", "jit"), ("sm_89", "none"), ("sm_80", "none")]
    with pytest.raises(kabi.KabiError, match="names several GPUs"):
        kabi.check(path, gpus="H100 RTX 4090")


def test_a_check_without_a_question_says_what_to_ask(write, cli):
    outcome = cli("check", write(ptx("k()")))
    assert (outcome.out, "--gpu tells whether its kernels load" in outcome.err) == ("nothing was judged\n", True)


@pytest.mark.parametrize("line", ["NVIDIA H100 80GB HBM3, 81559 MiB, 535.104.05", "H100, GPU-4f2c, 700.00 W", "H100,"])
def test_a_line_of_nvidia_smi_is_one_gpu(line):
    assert [each.arch for each in kabi.check(FIELD / "by-hand-sm86.cubin", gpus=line).coverage] == ["sm_90"]


def test_a_member_that_claims_many_folders_takes_little_memory(write):
    library = (FIELD / "by-hand-sm86.cubin").read_bytes()
    wheel = write(zipped({"d/" * 30_000 + "k.cubin": library}), "deep.whl")
    tracemalloc.start()
    result = kabi.check(wheel, gpus="T4", ignore=["d/k.cubin"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [finding.severity for finding in result.findings] == ["note"]
    assert peak < 100 << 20
