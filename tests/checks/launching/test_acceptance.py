"""Each limit of a launch: at it, and one past it."""

import json
from dataclasses import astuple

import pytest

from kabi.abi.vendors import registry
from kabi.checks.launching import acceptance
from kabi.checks.request import Request
from kabi.model.binary import Resources
from kabi.model.findings import Check
from kabi.model.shape import shape_of
from tests.checks.records import binary, image, kernel, remarks
from tests.support import DATA

SWEEP = json.loads((DATA / "launch" / "occupancy.json").read_text())


def compiled(arch, registers=16, shared=0, **fields):
    return image(arch, kernel("k", resources=Resources(registers, shared, 0), **fields))


def ptx(arch, *sizes, isa_version="8.1", **fields):
    return image(arch, kernel("k", *sizes, **fields), format="ptx", isa_version=isa_version)


def launched(*images, gpu=None, block=None, grid=None, shared=None):
    name = gpu or images[0].arch
    gpus = {name: registry.gpu_named(name)}
    request = Request([binary(*images)], [], gpus, (), None, {}, None, shape=shape_of(block, grid, shared))
    result = Check()
    acceptance.judge(request, result)
    return result


def passed(*images, **launch):
    """The severity and limit of each finding, where nothing is left in doubt."""
    result = launched(*images, **launch)
    assert not result.problems
    return [(each.severity, *astuple(each.limit)) for each in result.findings]


def doubt(*images, **launch):
    (problem,) = launched(*images, **launch).problems
    return problem.message


@pytest.mark.parametrize("arch", SWEEP)
def test_registers_agree_with_cuda_occupancy_h(arch):
    gpu = registry.gpu_named(arch)
    for registers in range(1, 256):
        threads = next(threads for last, threads in SWEEP[arch]["threads"] if registers <= last)
        assert gpu.vendor.largest_block(gpu, Resources(registers, 0, 0)) == threads


@pytest.mark.parametrize("arch", SWEEP)
def test_shared_memory_agrees_with_cuda_occupancy_h(arch):
    for static, by_default, opted_in in SWEEP[arch]["shared"]:
        code = compiled(arch, shared=static)
        assert passed(code, shared=by_default) == []
        assert passed(code, shared=opted_in + 1) == [("error", "shared", opted_in + 1, opted_in)]
        if opted_in > by_default:
            for dynamic in (by_default + 1, opted_in):
                assert passed(code, shared=dynamic) == [("warning", "shared", dynamic, by_default)]


@pytest.mark.parametrize(
    ("code", "fits", "too_much", "limit"),
    [
        (compiled("sm_80"), {"block": "32x32"}, {"block": 1025}, ("threads", 1025, 1024)),
        (compiled("sm_80"), {"block": "1x1x64"}, {"block": "1x1x65"}, ("threads", 65, 64)),
        (compiled("sm_80", max_threads=256), {"block": "1x256"}, {"block": 257}, ("threads", 257, 256)),
        (compiled("sm_80", registers=96), {"block": 640}, {"block": 641}, ("registers", 641, 640)),
        (compiled("sm_80"), {"grid": 2**31 - 1}, {"grid": 2**31}, ("grid", 2**31, 2**31 - 1)),
        (compiled("sm_80"), {"grid": "1x65535"}, {"grid": "1x65536"}, ("grid", 65536, 65535)),
        (compiled("sm_90", cluster=(2, 2, 1)), {"grid": "4x2"}, {"grid": 8}, ("cluster", (8, 1, 1), (2, 2, 1))),
        (
            compiled("sm_80", required_threads=(64, 2, 1)),
            {"block": "64x2"},
            {"block": 128},
            ("required-block", (128, 1, 1), (64, 2, 1)),
        ),
        (compiled("gfx90a", registers=256), {"block": "1x1x1024"}, {"block": 1025}, ("threads", 1025, 1024)),
        (compiled("gfx90a", shared=16), {"shared": 65520}, {"shared": 65521}, ("shared", 65521, 65520)),
        (compiled("gfx950"), {"shared": "160K"}, {"shared": 163841}, ("shared", 163841, 163840)),
        (
            compiled("gfx90a"),
            {"block": 256, "grid": 2**24 - 1},
            {"block": 256, "grid": 2**24},
            ("grid", 2**24, 2**24 - 1),
        ),
    ],
)
def test_a_limit(code, fits, too_much, limit):
    assert remarks(launched(code, **fits)) == []
    assert passed(code, **too_much) == [("error", *limit)]


def test_the_limits_are_the_gpus_and_the_kernel_that_of_the_picked_image():
    images = [compiled("sm_80"), compiled("sm_90", registers=128)]
    assert passed(*images, gpu="L4", block=1024, shared="100K") == [("error", "shared", 102400, 101376)]
    assert passed(*images, gpu="H100", block=1024) == [("error", "registers", 1024, 512)]


def test_every_remedy_names_a_block_that_fits():
    findings = launched(compiled("sm_80", registers=96), block=2048).findings
    assert ["at most 640" in each.message for each in findings] == [True, True]


def test_hip_does_not_compare_a_required_block_but_does_its_size():
    code = compiled("gfx1100", required_threads=(8, 8, 1), max_threads=64)
    assert passed(code, block=64) == [("warning", "required-block", (64, 1, 1), (8, 8, 1))]
    assert ("error", "threads", 128, 64) in passed(code, block=128)


def test_a_large_cluster_needs_an_opt_in():
    assert passed(compiled("sm_90", cluster=(8, 1, 1)), grid=16) == []
    assert passed(compiled("sm_90", cluster=(16, 1, 1)), grid=16) == [("warning", "cluster", 16, 8)]


def test_a_cluster_without_a_grid_is_a_caveat():
    (caveat,) = launched(compiled("sm_90", cluster=(2, 1, 1)), block=32).caveats
    assert "give --grid" in caveat


@pytest.mark.parametrize(
    ("isa_version", "arch", "space"), [("8.0", "sm_70", 4352), ("8.1", "sm_60", 4352), ("8.1", "sm_70", 32764)]
)
def test_parameter_space_needs_no_launch(isa_version, arch, space):
    assert passed(ptx(arch, space, isa_version=isa_version), gpu="A100") == []
    too_large = ptx(arch, space, 1, isa_version=isa_version)
    assert passed(too_large, gpu="A100") == [("error", "parameters", space + 1, space)]
    assert launched(too_large, gpu="A100", block=32).launch_verdicts[0].kernels == {"refused": 1}


def test_ptx_is_in_doubt_only_where_its_resources_could_matter():
    assert passed(ptx("sm_80"), block=256) == []
    assert passed(ptx("sm_80", max_threads=512), block=512) == []
    assert "registers are not known" in doubt(ptx("sm_80"), block=257)
    assert "static shared memory is not known" in doubt(ptx("sm_80"), shared=1)
    assert passed(ptx("sm_80"), block=1025) == [("error", "threads", 1025, 1024)]


def test_a_device_link_can_only_add_registers():
    code = compiled("sm_80", registers=96)
    code.relocatable = True
    assert "registers are not known" in doubt(code, block=640)
    assert passed(code, block=641) == [("error", "registers", 641, 640)]


def test_unknown_shared_memory_is_no_pass():
    assert passed(compiled("sm_107"), shared="48K") == []
    assert "how much shared memory" in doubt(compiled("sm_107"), shared="49K")


def test_a_vendor_without_limits_is_no_pass(monkeypatch):
    monkeypatch.setattr(registry.gpu_named("sm_80").vendor, "limits", lambda _: None)
    assert "launch limits of sm_80" in doubt(compiled("sm_80"), block=32)


def test_spirv_may_have_bounds_that_are_not_read():
    code = image("amdgcnspirv", kernel("k"), format="spirv")
    assert "launch bounds" in doubt(code, gpu="gfx90a", block=512)


def test_a_gpu_that_runs_no_kernel_is_no_pass():
    assert "no kernel runs on sm_80" in doubt(compiled("sm_90"), gpu="A100", block=32)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("ns::fill(float*)", "fill will"),
        ("void ns::fill<(Mode)1>(float*)", "fill<(Mode)1> will"),
        (f"void fill<{'int, ' * 500}int>(float*)", "fill<int, "),
    ],
    ids=["plain", "template", "long"],
)
def test_a_message_names_its_kernel_briefly(name, shown):
    (finding,) = launched(compiled("sm_80", name=name), grid="1x65536").findings
    assert finding.message.startswith(shown)
    assert len(finding.message) < 300
