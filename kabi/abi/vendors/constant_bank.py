"""Where NVIDIA's assembler puts a kernel's parameters."""

from collections.abc import Sequence
from itertools import takewhile

from kabi.abi.c.alignment import place

# For a range of SMs, the start of the parameters in constant bank 0. It is the address that is aligned, not the
# offset, so past 16-byte alignment the offsets depend on the GPU. Before sm_70, and from sm_100 on,
# they are laid out as if from 0.
_BASES = {
    range(70): 0,
    range(70, 90): 0x160,
    range(90, 91): 0x210,
    range(100, 122): 0,
}
PORTABLE_ALIGNMENT = 16


def offsets(shapes: Sequence[tuple[int, int]], sm: int | None) -> list[int | None]:
    """The offset of each (size, alignment). On an unknown GPU, None from the first over-aligned parameter on."""
    for gpus, base in _BASES.items():
        if sm in gpus:
            return list(place(shapes, base))
    portable = list(takewhile(_is_portable, shapes))
    unknown = [None] * (len(shapes) - len(portable))
    return [*place(portable), *unknown]


def _is_portable(shape: tuple[int, int]) -> bool:
    _, alignment = shape
    return alignment <= PORTABLE_ALIGNMENT
