"""The instructions of a SPIR-V module."""

from array import array
from collections.abc import Iterator, Sequence

from kabi.formats.cursor import at, starts_with, take, text
from kabi.model.errors import Damaged, KabiError, Unsupported

MAGIC = b"\x03\x02\x23\x07"
SWAPPED_MAGIC = b"\x07\x23\x02\x03"

OP_LINE = 8
OP_EXTENSION = 10
OP_EXT_INST_IMPORT = 11
OP_MEMORY_MODEL = 14
OP_ENTRY_POINT = 15
OP_CAPABILITY = 17
OP_FUNCTION = 54
OP_FUNCTION_END = 56
OP_NO_LINE = 317
# What a module starts with, up to its last entry point.
PREAMBLE_OPCODES = (OP_CAPABILITY, OP_EXTENSION, OP_EXT_INST_IMPORT, OP_MEMORY_MODEL, OP_ENTRY_POINT)
_MAY_FOLLOW_A_FUNCTION = (OP_FUNCTION, OP_LINE, OP_NO_LINE)

# The execution model of an entry point.
MODEL_COMPUTE_SHADER = 5
MODEL_KERNEL = 6

_MAGIC_WORD = int.from_bytes(MAGIC, "little")
_WORD_SIZE = 4
_HEADER_WORDS = 5
_HEADER_SIZE = _HEADER_WORDS * _WORD_SIZE
_VERSION_WORD = 1
# An instruction's first word holds its count of words above its opcode.
_COUNT_SHIFT = 16
_OPCODE_MASK = 0xFFFF


def is_spirv(data: memoryview) -> bool:
    """Whether the data starts as a module does, in either byte order."""
    return starts_with(data, MAGIC) or starts_with(data, SWAPPED_MAGIC)


def words(data: memoryview) -> Sequence[int]:
    """A module's words, whichever byte order it was written in."""
    take(data, 0, _HEADER_SIZE, "the SPIR-V header")
    whole_words = len(data) // _WORD_SIZE
    native = data[: whole_words * _WORD_SIZE].cast("I")
    if not starts_with(data, SWAPPED_MAGIC):
        return native
    swapped = array("I", native)
    swapped.byteswap()
    return swapped


def version(module: Sequence[int]) -> str:
    """The version of SPIR-V that the header gives, such as "1.4"."""
    _, major, minor, _ = module[_VERSION_WORD].to_bytes(_WORD_SIZE, "big")
    return f"{major}.{minor}"


def instructions(module: Sequence[int]) -> Iterator[tuple[int, Sequence[int]]]:
    """Each opcode and its operands. Zeros at the end are a container's padding."""
    index = _HEADER_WORDS
    while index < len(module):
        first_word = module[index]
        count = first_word >> _COUNT_SHIFT
        if count == 0 or first_word == _MAGIC_WORD:
            after_padding = next(filter(None, module[index:]), None)
            if after_padding is None:
                return
            if after_padding == _MAGIC_WORD:
                raise Unsupported("kabi does not read SPIR-V modules that lie end to end", at(_WORD_SIZE * index))
        if count == 0 or index + count > len(module):
            raise Damaged(f"truncated or damaged: a SPIR-V instruction claims {count} words", at(_WORD_SIZE * index))
        yield first_word & _OPCODE_MASK, module[index + 1 : index + count]
        index += count


def string(operands: Sequence[int]) -> str:
    """The string that starts the operands."""
    packed = b"".join(word.to_bytes(_WORD_SIZE, "little") for word in operands)
    characters, _, _ = packed.partition(b"\0")
    return text(characters)


def embedded_size(data: memoryview) -> int:
    """The length of the module that starts the data, or 0 if it has no function.

    A module does not record its length, but it ends with its last function.
    """
    offset = _HEADER_SIZE
    last_function_end = 0
    try:
        for opcode, operands in instructions(words(data)):
            if offset == last_function_end and opcode not in _MAY_FOLLOW_A_FUNCTION:
                break
            offset += _WORD_SIZE * (1 + len(operands))
            if opcode == OP_FUNCTION_END:
                last_function_end = offset
    except KabiError:
        # Straight after a function, what is no instruction is the data that follows the module.
        if offset != last_function_end:
            raise
    return last_function_end
