"""Where NVIDIA's assembler puts a kernel's parameters."""

from collections.abc import Sequence

from kabi.abi.c.alignment import place

# The start of the parameters in constant bank 0. It is the address that is aligned, not the offset,
# so past 16-byte alignment the offsets depend on the GPU. Before sm_70 they are laid out as if from 0.
_BASES = ((range(70), 0), (range(70, 90), 0x160), (range(90, 91), 0x210), (range(100, 122), 0x380))
PORTABLE_ALIGNMENT = 16


def offsets(shapes: Sequence[tuple[int, int]], sm: int | None) -> list[int | None]:
    """For each (size, alignment). On an unknown GPU, None from the first over-aligned parameter on."""
    for gpus, base in _BASES:
        if sm in gpus:
            return [*place(shapes, base)]
    portable = next((i for i, (_, alignment) in enumerate(shapes) if alignment > PORTABLE_ALIGNMENT), len(shapes))
    return [*place(shapes[:portable]), *[None] * (len(shapes) - portable)]
