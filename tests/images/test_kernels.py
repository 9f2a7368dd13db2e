"""Facts beyond the truth files. The expected values are read off the sources in data/gpu/src."""

import pytest

import kabi
from kabi.formats.demangle import demangle, parameter_list, split_types
from tests.support import FIELD, GPU, OPENMP, patched
from tests.writers import ptx


def kernel(path, name):
    return kabi.inspect(path, kernel=name).files[0].images[0].kernels[0]


def test_types_and_the_c_struct():
    found = kernel(GPU / "layouts-zstd.fatbin", "aligned64")
    assert [param.type for param in found.params] == ["char", "Line", "int*"]
    tail = kernel(FIELD / "by-hand-gfx1100.co", "short_tail")
    assert (tail.buffer_size, tail.segment_size, tail.struct_size) == (10, 12, 16)


def test_block_sizes(write):
    assert kernel(FIELD / "triton-sm90a.cubin", "*").required_threads == (128, 1, 1)
    assert kernel(GPU / "grammar.ptx", "odd").required_threads == (32, 2, 1)
    assert kernel(write(ptx('k() .maxntid 16, 4 .pragma "nounroll";')), "k").max_threads == 64
    assert kernel(GPU / "opencl-64.spv", "fixed_size").required_threads == (8, 4, 1)
    assert kernel(GPU / "opencl-gfx1030.co", "fixed_size").required_threads == (8, 4, 1)


def test_version_2_is_laid_out_as_version_3_is():
    old = kernel(GPU / "hidden-v2.co", "uses_hidden")
    new = kernel(GPU / "hidden-v3.co", "uses_hidden")
    assert (old.params, old.hidden) == (new.params, new.hidden)


@pytest.mark.parametrize(
    ("target", "offset"), [("sm_61", 128), ("sm_80", 32), ("sm_90a", 112), ("sm_100f", 128), ("sm_130", None)]
)
def test_an_over_aligned_offset_depends_on_the_gpu(target, offset, write):
    found = kernel(write(ptx("k(.param .u8 a, .param .align 128 .b8 b[128])", target=target)), "k")
    assert [param.offset for param in found.params] == [0, offset]


def test_a_texture_reference_takes_no_room(write):
    found = kernel(write(ptx("k(.param .u32 a, .param .texref t)")), "k")
    assert [(param.offset, param.size) for param in found.params] == [(0, 4), (None, 0)]
    assert found.buffer_size == 4


def test_ptx_that_ends_inside_a_kernel(write):
    with pytest.raises(kabi.KabiError, match="truncated"):
        kabi.inspect(write(ptx("k()")[:-3]))


@pytest.mark.parametrize(
    ("symbol", "types"),
    [
        ("_Z1kv", []),
        ("_Z1kPFviiESt4pairIifE", ["void (*)(int, int)", "std::pair<int, float>"]),
        ("_ZN12_GLOBAL__N_11kIfEEvT_", ["float"]),
        ("__nv_static_30__47ff0ba8_9_second_cu_60b126a1__Z10file_localsPi", ["short", "int*"]),
    ],
)
def test_types_from_a_name(symbol, types):
    assert split_types(parameter_list(demangle(symbol))) == types


def test_flangs_debug_information_is_not_a_signature(tmp_path):
    program = OPENMP / "members-clang22-O2-g"
    (tmp_path / "app").write_bytes(patched(program, b"clang version", b"flang version"))

    def lists_known(path):
        (file,) = kabi.inspect(path).files
        return {kernel.params is not None for image in file.images for kernel in image.kernels}

    assert (lists_known(program), lists_known(tmp_path / "app")) == ({True}, {False})
