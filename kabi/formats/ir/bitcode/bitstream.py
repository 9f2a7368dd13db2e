"""LLVM's bitstream: blocks of records, with abbreviations. Blocks are skipped until someone enters them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kabi.formats.cursor import at, take
from kabi.model.errors import Damaged, KabiError
from kabi.model.wording import counted

# Each item of a block starts with one of these ids, or with that of an abbreviation.
_END_BLOCK = 0
_ENTER_BLOCK = 1
_DEFINE_ABBREVIATION = 2
_UNABBREVIATED = 3
_FIRST_ABBREVIATION = 4

# How an abbreviation's operand is encoded. A VBR is a number in chunks, whose top bits say whether more follow.
_LITERAL = 0
_FIXED = 1
_VBR = 2
_ARRAY = 3
_CHAR6 = 4
_BLOB = 5
_CHAR6_ALPHABET = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

# The widths in bits of the stream's own fields, or of their chunks.
_TOP_LEVEL_ID_WIDTH = 2
_BLOCK_ID_WIDTH = 8
_ID_WIDTH_WIDTH = 4
_OPERAND_COUNT_WIDTH = 5
_LITERAL_WIDTH = 8
_ENCODING_WIDTH = 3
_OPERAND_WIDTH_WIDTH = 5
_PLAIN_FIELD_WIDTH = 6
_CHAR6_WIDTH = 6

_WIDEST_ID = 32
_WIDEST_OPERAND = 64
_WIDEST_NUMBER = 96
_WORD_SIZE = 4
_WORD_BITS = 32
_BLOCK_HEADER_BITS = 2 * _WORD_BITS

# The block that defines abbreviations for other blocks, and its record that says for which.
_BLOCK_INFO = 0
_SET_BLOCK_ID = 1

# Each operand is an encoding with its width, or with a literal's value. One is unpacked for every field of every
# record, and Python has a fast path for that only with bare tuples.
Abbreviation = list[tuple[int, int]]


class Record(NamedTuple):
    code: int
    fields: list[int]
    blob: memoryview | None = None


class Bits:
    """Reads numbers, lowest bit first, from between two byte offsets. `position` and `end` count bits."""

    def __init__(self, data: memoryview, start: int, end: int) -> None:
        self.data = data
        self.position = start * 8
        self.end = end * 8

    def fail(self, message: str) -> KabiError:
        """The error for damage at the present position."""
        return Damaged(f"truncated or damaged bitcode: {message}", at(self.position // 8))

    def fixed(self, width: int) -> int:
        """The next number of `width` bits."""
        start = self.position
        end = start + width
        self.position = end
        if end > self.end:
            raise self.fail("a record runs past the end of its block")
        # Every field comes through here, so it calls no helper: one slice gives all the bytes that the bits touch.
        touched = int.from_bytes(self.data[start // 8 : (end + 7) // 8], "little")
        return (touched >> (start % 8)) & ((1 << width) - 1)

    def vbr(self, width: int) -> int:
        """The next number that is written in chunks of `width` bits."""
        more = 1 << (width - 1)
        chunk = self.fixed(width)
        # Most numbers are one chunk, and are spared the cost of starting a loop.
        if chunk < more:
            return chunk
        value = chunk - more
        for shift in range(width - 1, _WIDEST_NUMBER, width - 1):
            chunk = self.fixed(width)
            if chunk < more:
                return value | (chunk << shift)
            value |= (chunk - more) << shift
        raise self.fail("a number is too long")

    def count(self) -> int:
        """The length of the list that follows."""
        count = self.vbr(_PLAIN_FIELD_WIDTH)
        if count > self.end - self.position:
            raise self.fail(f"a list of {counted(count, 'item')} cannot fit in its block")
        return count

    def aligned(self, size: int, what: str) -> tuple[int, memoryview]:
        """The offset of the next word, and the `size` bytes that start there. Their padding is skipped."""
        start = (self.position + _WORD_BITS - 1) // _WORD_BITS * _WORD_SIZE
        chunk = take(self.data[: self.end // 8], start, size, what)
        self.position = (start + size + _WORD_SIZE - 1) // _WORD_SIZE * _WORD_BITS
        return start, chunk

    def scalar(self, encoding: int, argument: int) -> int:
        """The next field, as one operand of an abbreviation describes it."""
        if encoding == _LITERAL:
            return argument
        if encoding == _CHAR6:
            return _CHAR6_ALPHABET[self.fixed(_CHAR6_WIDTH)]
        if encoding == _FIXED:
            return self.fixed(argument)
        return self.vbr(argument)


@dataclass(frozen=True)
class Block:
    """A block that has not been read. Iterating gives its records and inner blocks."""

    id: int
    data: memoryview
    start: int
    end: int
    id_width: int
    # The abbreviations that BLOCKINFO gives to blocks of each id.
    shared: dict[int, list[Abbreviation]]

    def __iter__(self) -> Iterator["Record | Block"]:
        bits = Bits(self.data, self.start, self.end)
        abbreviations = list(self.shared.get(self.id, ()))
        # Where a new abbreviation goes: in BLOCKINFO, to the blocks that it last named.
        receiver = abbreviations
        while (item_id := bits.fixed(self.id_width)) != _END_BLOCK:
            if item_id == _ENTER_BLOCK:
                block = _enter(bits, self.shared)
                if block.id == _BLOCK_INFO and self.id != _BLOCK_INFO:
                    # It is read at once, since later blocks need its abbreviations.
                    yield from block
                else:
                    yield block
            elif item_id == _DEFINE_ABBREVIATION:
                receiver.append(_abbreviation(bits))
            else:
                record = _record(bits, item_id, abbreviations)
                if self.id != _BLOCK_INFO:
                    yield record
                elif record.code == _SET_BLOCK_ID and record.fields:
                    receiver = self.shared.setdefault(record.fields[0], [])

    def where(self) -> str:
        """The place of the block, for an error."""
        return at(self.start)

    def records(self) -> Iterator[Record]:
        """The block's own records, without its inner blocks."""
        return (item for item in self if isinstance(item, Record))


def top_level(data: memoryview) -> Iterator[Block]:
    """The blocks that follow the word of magic."""
    bits = Bits(data, _WORD_SIZE, len(data))
    shared: dict[int, list[Abbreviation]] = {}
    while bits.position + _BLOCK_HEADER_BITS <= bits.end:
        if bits.fixed(_TOP_LEVEL_ID_WIDTH) != _ENTER_BLOCK:
            return
        yield _enter(bits, shared)


def _enter(bits: Bits, shared: dict[int, list[Abbreviation]]) -> Block:
    """Reads a block's header, and steps over its body."""
    block_id = bits.vbr(_BLOCK_ID_WIDTH)
    id_width = bits.vbr(_ID_WIDTH_WIDTH)
    if not _TOP_LEVEL_ID_WIDTH <= id_width <= _WIDEST_ID:
        raise bits.fail(f"a block's abbreviations are {id_width} bits wide")
    _, length = bits.aligned(_WORD_SIZE, "a bitcode block's length")
    size = _WORD_SIZE * int.from_bytes(length, "little")
    start, _ = bits.aligned(size, "a bitcode block")
    return Block(block_id, bits.data, start, start + size, id_width, shared)


def _abbreviation(bits: Bits) -> Abbreviation:
    count = bits.vbr(_OPERAND_COUNT_WIDTH)
    operands = [_operand(bits) for _ in range(count)]
    if not _is_in_order([encoding for encoding, _ in operands]):
        raise bits.fail("an abbreviation has an array or a blob in the wrong place")
    return operands


def _operand(bits: Bits) -> tuple[int, int]:
    is_literal = bits.fixed(1)
    if is_literal:
        return _LITERAL, bits.vbr(_LITERAL_WIDTH)
    encoding = bits.fixed(_ENCODING_WIDTH)
    if encoding in (_ARRAY, _CHAR6, _BLOB):
        return encoding, 0
    if encoding in (_FIXED, _VBR):
        width = bits.vbr(_OPERAND_WIDTH_WIDTH)
        if width == 0:
            return _LITERAL, 0
        # A chunk of one bit has no room for any of the number.
        narrowest = 2 if encoding == _VBR else 1
        if narrowest <= width <= _WIDEST_OPERAND:
            return encoding, width
    raise bits.fail("an abbreviation has an invalid operand")


def _is_in_order(encodings: list[int]) -> bool:
    """Whether the operands are scalars, which may end with a blob, or with an array and its element."""
    match encodings:
        case [*leading, container, element] if container == _ARRAY and element != _LITERAL:
            scalars = [*leading, element]
        case [*leading, last] if last == _BLOB:
            scalars = leading
        case _:
            scalars = encodings
    return bool(scalars) and _ARRAY not in scalars and _BLOB not in scalars


def _record(bits: Bits, item_id: int, abbreviations: list[Abbreviation]) -> Record:
    if item_id == _UNABBREVIATED:
        code = bits.vbr(_PLAIN_FIELD_WIDTH)
        return Record(code, [bits.vbr(_PLAIN_FIELD_WIDTH) for _ in range(bits.count())])
    index = item_id - _FIRST_ABBREVIATION
    if index >= len(abbreviations):
        raise bits.fail(f"abbreviation {item_id} is not defined")
    abbreviation = abbreviations[index]
    fields = []
    blob = None
    for encoding, argument in abbreviation:
        if encoding == _ARRAY:
            # The last operand describes the elements.
            fields += _array(bits, *abbreviation[-1])
            break
        if encoding == _BLOB:
            _, blob = bits.aligned(bits.count(), "a bitcode blob")
        else:
            fields.append(bits.scalar(encoding, argument))
    if not fields:
        raise bits.fail("a record has no code")
    return Record(fields[0], fields[1:], blob)


def _array(bits: Bits, encoding: int, argument: int) -> list[int]:
    count = bits.count()
    if encoding == _FIXED and argument == 8:
        # Embedded images are arrays of bytes, megabytes long. Read as one number, they cost no call for each byte.
        return list(bits.fixed(8 * count).to_bytes(count, "little"))
    return [bits.scalar(encoding, argument) for _ in range(count)]


def signed(field: int) -> int:
    """The number in a field whose lowest bit is the sign."""
    magnitude = field >> 1
    if field % 2 == 0:
        return magnitude
    # -0 stands for the most negative number.
    return -magnitude if magnitude else -(1 << 63)
