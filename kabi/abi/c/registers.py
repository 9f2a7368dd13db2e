"""What the bytes that a function stores from its argument registers say about an argument's size."""

from kabi.abi.c.alignment import align_up

# Four doubles, on AArch64. x86-64 passes half as much.
MOST_BYTES_IN_REGISTERS = 32
_WORD = 8


def shows_more(stored: int, size: int) -> bool:
    """Whether so many stored bytes are too many for a value of this size.

    GCC stores whole words of a struct that no single instruction fits.
    """
    fits_an_instruction = size.bit_count() == 1
    return stored > (size if fits_an_instruction else align_up(size, _WORD))
