"""Intel's limits: at each, and one past it."""

import pytest

from kabi.model.binary import Resources
from tests.checks.launching.test_acceptance import doubt, passed
from tests.checks.records import image, kernel


def zebin(arch, registers=128, simd=16, shared=0):
    return image(arch, kernel("k", resources=Resources(registers, shared, 0, simd=simd)), format="intel-elf")


def spirv(*sizes, **fields):
    return image(None, kernel("k", *sizes, **fields), format="spirv")


@pytest.mark.parametrize(
    ("code", "what", "most"),
    [
        (zebin("tgllp"), "threads", 512),
        (zebin("pvc"), "threads", 1024),
        (zebin("pvc", registers=256), "registers", 512),
        (zebin("pvc", registers=256, simd=32), "threads", 1024),
        (zebin("ptl-h", registers=192), "registers", 640),
    ],
)
def test_the_largest_work_group(code, what, most):
    assert passed(code, block=most) == []
    assert passed(code, block=most + 1) == [("error", what, most + 1, most)]


@pytest.mark.parametrize(("arch", "room"), [("acm-g10", 65536 - 256), ("bmg-g21", 131072 - 256)])
def test_local_memory(arch, room):
    assert passed(zebin(arch, shared=256), shared=room) == []
    assert passed(zebin(arch, shared=256), shared=room + 1) == [("error", "shared", room + 1, room)]


def test_parameters_agree_with_ocloc():
    assert passed(spirv(8, 2040), gpu="pvc") == []
    assert passed(spirv(8, 2041), gpu="pvc") == [("error", "parameters", 2049, 2048)]


def test_spirv_is_held_to_its_required_work_group():
    code = spirv(required_threads=(16, 1, 1))
    assert passed(code, gpu="A770", block=16) == []
    assert passed(code, gpu="A770", block=32) == [("error", "required-block", (32, 1, 1), (16, 1, 1))]


def test_spirv_is_in_doubt_only_where_the_compiler_picks_the_registers():
    assert passed(spirv(), gpu="A770", block=1024) == []
    assert passed(spirv(), gpu="pvc", block=512) == []
    assert "registers are not known" in doubt(spirv(), gpu="pvc", block=513)
