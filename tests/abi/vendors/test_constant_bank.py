import pytest

from kabi.abi.vendors.constant_bank import offsets

CHAR = (1, 1)


@pytest.mark.parametrize(
    ("sm", "expected"),
    [
        (61, [32, 64, 128]),
        (70, [32, 32, 32]),
        (89, [32, 32, 32]),
        (90, [16, 48, 112]),
        (100, [32, 64, 128]),
        (121, [32, 64, 128]),
    ],
)
def test_an_over_aligned_parameter_lies_where_the_gpus_bank_puts_it(sm, expected):
    assert [offsets([CHAR, (size, size)], sm)[1] for size in (32, 64, 128)] == expected


@pytest.mark.parametrize(("sm", "expected"), [(90, 240), (100, 256), (121, 256)])
def test_from_sm_100_on_the_base_moves_nothing_at_any_alignment(sm, expected):
    assert offsets([CHAR, (256, 256)], sm) == [0, expected]


@pytest.mark.parametrize("sm", [None, 130])
def test_on_an_unknown_gpu_offsets_are_known_up_to_16_byte_alignment(sm):
    assert offsets([CHAR, (16, 16), (64, 4)], sm) == [0, 16, 32]
    assert offsets([CHAR, (32, 32), CHAR], sm) == [0, None, None]
