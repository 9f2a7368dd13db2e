"""A launch's figures, as people write them."""

import pytest

from kabi.model.errors import KabiError
from kabi.model.shape import shape_of, spelled


@pytest.mark.parametrize(
    "typed",
    ["32x8", "32,8", "32, 8, 1", "32 X 8", "32 8", "(32, 8)", "dim3(32,8)", "[32,8]", "0x20x0x8", (32, 8), [32, 8]],
)
def test_spellings_of_a_block(typed):
    assert shape_of(typed, None, None).block == (32, 8, 1)


@pytest.mark.parametrize("typed", [256, "256", "0x100", " 256 ", "2_56"])
def test_one_number_is_x(typed):
    assert shape_of(None, typed, None).grid == (256, 1, 1)


@pytest.mark.parametrize("typed", [49152, "49,152", "48K", "48k", "48KiB", "48 KB", "0xC000", "49152 bytes", "48.0K"])
def test_spellings_of_a_size(typed):
    assert shape_of(None, None, typed).shared == 49152


@pytest.mark.parametrize(
    "typed", ["", "0", "8,0", "-1", "1,024", "1,2,3,4", "32x", "1.5", "1_", "1__0", "big", "9" * 5000, True, (), 2.5]
)
def test_nonsense_is_no_block(typed):
    with pytest.raises(KabiError, match="--block"):
        shape_of(typed, None, None)


@pytest.mark.parametrize("typed", ["", "-1", "K", "0.3K", "49.000", "48Q", "4,8", "1e3", -1, True])
def test_nonsense_is_no_size(typed):
    with pytest.raises(KabiError, match="--shared"):
        shape_of(None, None, typed)


def test_no_dynamic_memory_is_still_a_launch():
    assert str(shape_of(None, None, 0)) == "0 dynamic shared bytes"
    assert shape_of(None, None, None) is None


def test_only_trailing_ones_are_left_out():
    assert [spelled(each) for each in [(1, 1, 1), (1, 11, 1), (4, 1, 2)]] == ["1", "1x11", "4x1x2"]
