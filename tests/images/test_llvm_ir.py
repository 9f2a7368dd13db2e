"""The target and the layout of IR that leaves some of them unsaid. The figures are those of llc 22 and clang 23."""

import pytest
from llvmlite import binding

import kabi

LOCAL_MEMORY = "ptr addrspace(1) %x, ptr addrspace(3) %tile, i32 %n"


def module(triple, convention, params="", rest=""):
    head = f'target triple = "{triple}"\n' if triple else ""
    return f"{head}define {convention} void @k({params}) {{\n  ret void\n}}\n{rest}"


def helper_for(cpu):
    return f'define void @helper() #0 {{\n  ret void\n}}\nattributes #0 = {{ "target-cpu"="{cpu}" }}\n'


def images(path):
    (file,) = kabi.inspect(path).files
    assert not file.problems
    return file.images


@pytest.mark.parametrize("as_bitcode", [False, True])
@pytest.mark.parametrize(
    ("triple", "convention", "params", "expected"),
    [
        ("amdgcn-amd-amdhsa", "amdgpu_kernel", LOCAL_MEMORY, [(0, 8), (8, 4), (12, 4)]),
        ("", "amdgpu_kernel", LOCAL_MEMORY, [(0, 8), (8, 4), (12, 4)]),
        ("unknown-unknown-unknown", "ptx_kernel", LOCAL_MEMORY, [(0, 8), (8, 8), (16, 4)]),
        ("nvptx64", "ptx_kernel", "i8 %c, i128 %wide", [(0, 1), (16, 16)]),
        ("nvptx", "ptx_kernel", "ptr %x, i32 %n", [(0, 4), (4, 4)]),
        ("spir", "spir_kernel", "ptr %x", [(None, 4)]),
        ("spir64", "spir_kernel", 'ptr %x, target("spirv.Sampler") %s', [(None, 8), (None, 8)]),
    ],
)
def test_layout_is_the_targets_own(triple, convention, params, expected, as_bitcode, write):
    text = module(triple, convention, params)
    (image,) = images(write(binding.parse_assembly(text).as_bitcode() if as_bitcode else text))
    assert [(param.offset, param.size) for param in image.kernels[0].params] == expected


def test_a_stated_layout_wins(write):
    (image,) = images(write(module("nvptx64", "ptx_kernel", LOCAL_MEMORY, 'target datalayout = "e-p3:32:32"\n')))
    assert [param.size for param in image.kernels[0].params] == [8, 4, 4]


def test_no_triple_and_no_kernel_is_no_image(write):
    assert not images(write(module("", ""), "host.ll"))


@pytest.mark.parametrize(
    ("triple", "cpu", "arch"),
    [
        ("nvptx64", "sm_80", "sm_80"),
        ("nvptx64", "x86-64", None),
        ("amdgcn", "gfx90a", "gfx90a"),
        ("amdgcn", "sm_80", None),
        ("amdgpu9.42-amd-amdhsa", "gfx9-4-generic", "gfx942"),
        ("amdgpu9.0a", "generic", "gfx90a"),
        ("amdgpu12.00", "generic", "gfx1200"),
        ("amdgpu9.5", "generic", "gfx9-4-generic"),
        ("amdgpu10", "generic", "gfx10-1-generic"),
        ("amdgpu11", "generic", "gfx11-generic"),
        ("amdgpu8", "generic", None),
    ],
)
def test_target(triple, cpu, arch, write):
    convention = "ptx_kernel" if triple == "nvptx64" else "amdgpu_kernel"
    (image,) = images(write(module(triple, convention, rest=helper_for(cpu))))
    assert image.arch == arch
