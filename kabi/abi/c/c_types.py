"""The alignment of C and CUDA types, and the size of a struct made of a kernel's parameters."""

import re
from collections.abc import Sequence
from functools import lru_cache

from kabi.abi.c.alignment import align_up
from kabi.model.binary import Param

_SCALAR = re.compile(
    r"(?:(?:un)?signed )?(?:char|short|int|long|long long)|bool|float|double|_Float16|__half|__nv_bfloat16"
    r"|(?:\w+ )?ptr|[subf](?:8|16|32|64)|i\d\d?"
)
_VECTOR = re.compile(r"(?:u?(?:char|short|int|long|longlong)|float|double)([124])|HIP_vector_type<[\w ]+, ([124])u>")
_POINTER_ENDINGS = ("*", "&", "* restrict")
# Compilers disagree on the alignment of a wider vector.
_WIDEST_VECTOR = 16


def struct_sizes(params: Sequence[Param]) -> tuple[int, int] | None:
    """The least and the greatest `sizeof` that a C struct with this layout can have. None if no struct has it."""
    least_alignment = 1
    greatest_alignment = 1
    end = 0
    for param in params:
        if param.size == 0:
            continue
        if param.offset is None or param.size is None or param.offset < end:
            return None
        bounds = _alignment_bounds(param.type, param.alignment, param.size, param.offset, end)
        if bounds is None:
            return None
        low, high = bounds
        # Comparisons cost less than max(), and this runs for every parameter of a library's layouts.
        if low > least_alignment:
            least_alignment = low
        if high > greatest_alignment:
            greatest_alignment = high
        end = param.offset + param.size
    return align_up(end, least_alignment), align_up(end, greatest_alignment)


@lru_cache(maxsize=1 << 12)
def _alignment_bounds(
    type: str | None, recorded: int | None, size: int, offset: int, previous_end: int
) -> tuple[int, int] | None:
    """The least and the greatest alignment that would put a member at its offset. None if none would."""
    known = recorded or _fixed_alignment(type, size)
    if known:
        low = high = known
    else:
        low = _power_of_two_above(offset - previous_end)
        high = min(_lowest_bit(size), _lowest_bit(offset or size))
    if low > high or align_up(previous_end, low) != offset:
        # This happens in sound files too: NVIDIA aligns the address, not the offset.
        return None
    return low, high


def _fixed_alignment(type: str | None, size: int) -> int | None:
    """The alignment of a pointer, a scalar or a small vector, which is its size. None for any other type."""
    if type is None:
        return None
    if type.endswith(_POINTER_ENDINGS) or _SCALAR.fullmatch(type):
        return size
    if _VECTOR.fullmatch(type) and size <= _WIDEST_VECTOR:
        return size
    return None


def _power_of_two_above(number: int) -> int:
    return 1 << number.bit_length()


def _lowest_bit(number: int) -> int:
    """The greatest power of two that divides the number."""
    return number & -number
