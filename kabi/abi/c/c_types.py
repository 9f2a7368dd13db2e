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
_WIDEST_VECTOR = 16


@lru_cache(maxsize=1 << 12)
def _alignment_of(type: str | None, size: int) -> int | None:
    """Of a type whose alignment the language fixes."""
    if type is None:
        return None
    if type.endswith(("*", "&", "* restrict")) or _SCALAR.fullmatch(type):
        return size
    return size if _VECTOR.fullmatch(type) and size <= _WIDEST_VECTOR else None


def struct_sizes(params: Sequence[Param]) -> tuple[int, int] | None:
    """The least and the greatest `sizeof` that a C struct with this layout can have."""
    least, greatest, end = 1, 1, 0
    for param in params:
        offset, size = param.offset, param.size
        if size == 0:
            continue
        if offset is None or size is None or offset < end:
            return None
        # An unknown alignment is greater than the padding before it, and divides the size and the offset.
        known = param.alignment or _alignment_of(param.type, size)
        low, high = known or 1 << (offset - end).bit_length(), known or (size | offset) & -(size | offset)
        if low > high or end + -end % low != offset:
            # No C struct has this layout: NVIDIA aligns the address, not the offset.
            return None
        least, greatest, end = low if low > least else least, high if high > greatest else greatest, offset + size
    return align_up(end, least), align_up(end, greatest)
