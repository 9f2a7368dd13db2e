"""Small SPIR-V modules. An instruction is a tuple of its opcode and its operands."""

import struct

NAME, LINE, MEMORY_MODEL, ENTRY_POINT, MODE, CAPABILITY = 5, 8, 14, 15, 16, 17
VOID, BOOL, INT, FLOAT, VECTOR, SAMPLER, ARRAY, STRUCT, POINTER, SIGNATURE = 19, 20, 21, 22, 23, 26, 28, 30, 32, 33
FORWARD_POINTER, CONSTANT, SPEC_CONSTANT, FUNCTION, PARAMETER, END = 39, 43, 50, 54, 55, 56
DECORATE, GROUP_DECORATE, MODE_ID, UNTYPED_POINTER = 71, 74, 331, 4417
LOCAL, GLOBAL, PRIVATE = 4, 5, 7

# The ids that `with_kernel` defines. Those from 10 to 99 are free.
KERNEL, NOTHING, KERNEL_TYPE, I8, I32, F32, THREE = range(1, 8)
FIRST_PARAMETER = 100
BY_VALUE = (DECORATE, FIRST_PARAMETER, 38, 2)


def spirv_module(*instructions):
    words = [0x07230203, 0x10000, 0, 9, 0]
    for opcode, *operands in instructions:
        words += [(len(operands) + 1) << 16 | opcode, *operands]
    return struct.pack(f"<{len(words)}I", *words)


def with_kernel(*declarations, params=(), before=(), body=()):
    """A module with the kernel `k`, whose parameters have the types in `params`, after the functions in `before`."""
    return spirv_module(
        (MEMORY_MODEL, 2, 2),
        (ENTRY_POINT, 6, KERNEL, ord("k")),
        (VOID, NOTHING),
        (INT, I8, 8, 0),
        (INT, I32, 32, 0),
        (FLOAT, F32, 32),
        (CONSTANT, I32, THREE, 3),
        *declarations,
        (SIGNATURE, KERNEL_TYPE, NOTHING, *params),
        *before,
        (FUNCTION, NOTHING, KERNEL, 0, KERNEL_TYPE),
        *[(PARAMETER, type, FIRST_PARAMETER + index) for index, type in enumerate(params)],
        *body,
        (END,),
    )


def seeds():
    """What the compiled samples lack."""
    modes = [(CAPABILITY, 10), (MODE, KERNEL, 35, 16), (MODE_ID, KERNEL, 38, THREE, THREE, THREE)]
    yield with_kernel(*modes, (UNTYPED_POINTER, 10, GLOBAL), (NAME, FIRST_PARAMETER, ord("x")), params=[10])
    packed = [(DECORATE, 20, 10), (GROUP_DECORATE, 20, 12)]
    types = [(VECTOR, 10, F32, 3), (ARRAY, 11, 10, THREE), (STRUCT, 12, I8, 11), (POINTER, 13, PRIVATE, 12)]
    yield with_kernel(BY_VALUE, *packed, *types, params=[13])
