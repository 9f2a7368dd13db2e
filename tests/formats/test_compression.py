"""LZ4 blocks are decoded into a buffer that is used again."""

import pytest

from kabi.formats.compression import lz4_block
from kabi.model.errors import Damaged


def literals(text):
    """A block of fewer than 15 bytes, without matches."""
    return memoryview(bytes([len(text) << 4]) + text)


def test_a_later_block_leaves_a_part_of_an_earlier_one_alone():
    part = lz4_block(literals(b"first block"), 11)[:5]
    later = lz4_block(literals(b"other"), 5)
    assert (bytes(part), bytes(later)) == (b"first", b"other")


@pytest.mark.parametrize("stated", [0, 4, 6])
def test_a_wrong_size_is_not_made_up_from_an_earlier_block(stated):
    lz4_block(literals(b"first block"), 11)
    with pytest.raises(Damaged, match="LZ4"):
        lz4_block(literals(b"other"), stated)
