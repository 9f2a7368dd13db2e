"""The `sizeof` of a struct made of a kernel's parameters, worked out by the C rules."""

import pytest

from kabi.abi.c.c_types import struct_sizes
from kabi.model.binary import Param


def before_a_char(size, type, alignment=None):
    """The sizes of `struct { TYPE first; char last; }`, whose tail padding shows the type's alignment."""
    return struct_sizes([Param(0, size, type, alignment=alignment), Param(size, 1, "char")])


@pytest.mark.parametrize(
    ("type", "size"),
    [
        ("float*", 8),
        ("Options&", 8),
        ("int* restrict", 8),
        ("local ptr", 4),
        ("unsigned long long", 8),
        ("__half", 2),
        ("u32", 4),
        ("i64", 8),
        ("float4", 16),
        ("uchar2", 2),
        ("HIP_vector_type<float, 2u>", 8),
    ],
)
def test_a_type_that_is_aligned_to_its_size(type, size):
    assert before_a_char(size, type) == (2 * size, 2 * size)


@pytest.mark.parametrize(
    ("type", "size", "sizes"),
    [(None, 8, (9, 16)), ("Options", 24, (25, 32)), ("float3", 12, (13, 16)), ("double4", 32, (33, 64))],
)
def test_a_type_whose_alignment_is_not_known(type, size, sizes):
    assert before_a_char(size, type) == sizes


def test_a_recorded_alignment_wins_over_the_type():
    assert before_a_char(16, "float4", alignment=4) == (20, 20)


def test_the_widest_member_aligns_the_struct():
    params = [Param(0, 8, "float*"), Param(8, 1, "char"), Param(16, 16, "float4"), Param(32, 2, "short")]
    assert struct_sizes(params) == (48, 48)


def test_chars_need_no_padding():
    assert struct_sizes([Param(offset, 1, "char") for offset in range(3)]) == (3, 3)


def test_padding_proves_an_alignment():
    assert struct_sizes([Param(0, 4, "int"), Param(8, 8), Param(16, 1, "char")]) == (24, 24)


def test_an_offset_limits_an_alignment():
    assert struct_sizes([Param(0, 4, "int"), Param(4, 16), Param(20, 1, "char")]) == (24, 24)


def test_a_texture_reference_is_no_member():
    assert struct_sizes([Param(0, 4, "int"), Param(None, 0, "texref"), Param(4, 1, "char")]) == (8, 8)


def test_no_parameters():
    assert struct_sizes([]) == (0, 0)


@pytest.mark.parametrize(
    "second",
    [
        pytest.param(Param(None, 4), id="no offset"),
        pytest.param(Param(4, None), id="no size"),
        pytest.param(Param(2, 2), id="overlap"),
        pytest.param(Param(4, 8, "double"), id="misaligned"),
        pytest.param(Param(8, 4, "int"), id="more padding than the type needs"),
        pytest.param(Param(8, 4), id="more padding than the size allows"),
        pytest.param(Param(48, 64, alignment=64), id="aligned by address"),
    ],
)
def test_a_layout_that_no_struct_has(second):
    assert struct_sizes([Param(0, 4, "int"), second]) is None
