"""The alignment of C and CUDA types, and the size of a struct made of a kernel's parameters."""

import re
from collections.abc import Sequence

from kabi.abi.alignment import align_up
from kabi.model.binary import Param

_SCALAR = re.compile(
    r"(?:(?:un)?signed )?(?:char|short|int|long|long long)|bool|float|double|_Float16|__half|__nv_bfloat16"
    r"|(?:\w+ )?ptr|[subf](?:8|16|32|64)|i\d\d?"
)
_VECTOR = re.compile(r"(?:u?(?:char|short|int|long|longlong)|float|double)([124])|HIP_vector_type<[\w ]+, ([124])u>")
_WIDEST_VECTOR = 16


def alignment_of(param: Param) -> int | None:
    """From what the image records or, failing that, from a type whose alignment the language fixes."""
    if param.alignment or param.type is None or not param.size:
        return param.alignment
    if param.type.endswith(("*", "&", "* restrict")) or _SCALAR.fullmatch(param.type):
        return param.size
    return param.size if _VECTOR.fullmatch(param.type) and param.size <= _WIDEST_VECTOR else None


def struct_sizes(params: Sequence[Param]) -> tuple[int, int] | None:
    """The least and the greatest `sizeof` that a C struct with this layout can have."""
    least, greatest, end = 1, 1, 0
    for param in (param for param in params if param.size != 0):
        if param.offset is None or param.size is None or param.offset < end:
            return None
        # An unknown alignment is greater than the padding before it, and divides the size and the offset.
        known, both = alignment_of(param), param.size | param.offset
        low, high = known or 1 << (param.offset - end).bit_length(), known or both & -both
        if low > high or align_up(end, low) != param.offset:
            # No C struct has this layout: NVIDIA aligns the address, not the offset.
            return None
        least, greatest, end = max(least, low), max(greatest, high), param.offset + param.size
    return align_up(end, least), align_up(end, greatest)
