"""The instructions of a SPIR-V module."""

from array import array
from collections.abc import Iterator, Sequence

from kabi.formats.cursor import at, starts_with, take, text
from kabi.model.errors import KabiError

MAGIC, SWAPPED_MAGIC = b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"
OP_CAPABILITY, OP_FUNCTION, OP_FUNCTION_END = 17, 54, 56
_HEADER_WORDS = 5
_LINE_OPCODES = (8, 317)


def is_spirv(data: memoryview) -> bool:
    return starts_with(data, MAGIC) or starts_with(data, SWAPPED_MAGIC)


def words(data: memoryview) -> Sequence[int]:
    take(data, 0, 4 * _HEADER_WORDS, "the SPIR-V header")
    native = data[: len(data) & ~3].cast("I")
    if not starts_with(data, SWAPPED_MAGIC):
        return native
    swapped = array("I", native)
    swapped.byteswap()
    return swapped


def version(module: Sequence[int]) -> str:
    return f"{module[1] >> 16 & 0xFF}.{module[1] >> 8 & 0xFF}"


def instructions(module: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    """Each opcode and its operands. Zeros at the end are a container's padding."""
    index = _HEADER_WORDS
    while index < len(module):
        count = module[index] >> 16
        if count == 0 and not any(module[index:]):
            return
        if count == 0 or index + count > len(module):
            raise KabiError(f"truncated or damaged: a SPIR-V instruction claims {count} words", at(4 * index))
        yield module[index] & 0xFFFF, module[index + 1 : index + count]
        index += count


def string(operands: Sequence[int]) -> str:
    return text(b"".join(word.to_bytes(4, "little") for word in operands).partition(b"\0")[0])


def embedded_size(data: memoryview) -> int:
    """A module does not record its length, but it ends with its last function."""
    size, end = 4 * _HEADER_WORDS, 0
    try:
        for opcode, operands in instructions(words(data)):
            if end == size and opcode not in (OP_FUNCTION, *_LINE_OPCODES):
                break
            size += 4 + 4 * len(operands)
            end = size if opcode == OP_FUNCTION_END else end
    except KabiError:
        if end != size:
            raise
    return end
