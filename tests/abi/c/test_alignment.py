"""The C rule for placing values, and NVIDIA's variant, which aligns the address in the constant bank."""

import pytest

from kabi.abi.c.alignment import align_up, place


@pytest.mark.parametrize(
    ("offset", "alignment", "aligned"), [(0, 8, 0), (1, 8, 8), (8, 8, 8), (9, 4, 12), (7, 1, 7), (7, 0, 7)]
)
def test_align_up(offset, alignment, aligned):
    assert align_up(offset, alignment) == aligned


def test_a_pointer_a_char_a_float4_and_a_short():
    assert place([(8, 8), (1, 1), (16, 16), (2, 2)]) == [0, 8, 16, 32]


@pytest.mark.parametrize(
    ("base", "alignment", "offset"), [(0x160, 128, 32), (0x210, 32, 16), (0x210, 64, 48), (0x210, 128, 112)]
)
def test_offsets_that_ptxas_gives_an_over_aligned_struct(base, alignment, offset):
    assert place([(1, 1), (alignment, alignment)], base) == [0, offset]
