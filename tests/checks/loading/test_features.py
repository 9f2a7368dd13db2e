import pytest

import kabi
from kabi.abi.vendors import registry
from kabi.abi.vendors.features import Workload
from kabi.model.binary import Hidden, Image, Kernel
from tests.support import DATA

CODE = DATA / "code"


def needed(name, gpu):
    findings = kabi.check(CODE / name, gpus=gpu).findings
    return [(finding.cause, finding.severity) for finding in findings if finding.code == "needs-feature"]


def shortfalls(image, *, requires_unified_memory=False):
    gpu = registry.gpu_named("gfx90a")
    return gpu.vendor.shortfalls(Workload([image], requires_unified_memory), gpu)


def test_a_hostcall_buffer_needs_atomics():
    assert needed("caller.co", "gfx90a") == [("pcie-atomics", "warning")]
    assert needed("stubs-gfx1100.co", "gfx1100") == []


def test_openmp_launches_without_atomics():
    hidden = (Hidden("hidden_hostcall_buffer", 0, 8),)
    kernel = Kernel("__omp_offloading_1_2_main_l3", "main, line 3", (), hidden, 0)
    assert shortfalls(Image("amdgpu-elf", "gfx90a", kernels=[kernel])) == []


@pytest.mark.parametrize("name", ["unified-clang19.o", "unified-clang22.o"])
@pytest.mark.parametrize(
    ("gpu", "severities"),
    [("gfx1100", ["warning"]), ("gfx90a:xnack-", ["warning"]), ("MI250X", ["note"]), ("gfx90a:xnack+", [])],
)
def test_unified_memory_needs_xnack(name, gpu, severities):
    assert needed(name, gpu) == [("xnack", severity) for severity in severities]


def test_mapped_memory_does_not():
    assert needed("mapped.o", "gfx1100") == []


def test_code_for_xnack_off_cannot_have_it():
    (shortfall,) = shortfalls(Image("amdgpu-elf", "gfx90a:xnack-"), requires_unified_memory=True)
    assert shortfall.severity == "warning"
    assert "Build it with :xnack+" in shortfall.consequence
