"""LLVM's bitstream: blocks of records, with abbreviations. Blocks are skipped until someone enters them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kabi.formats.cursor import at, take
from kabi.model.errors import KabiError

_END_BLOCK, _ENTER_BLOCK, _DEFINE_ABBREVIATION, _UNABBREVIATED = range(4)
_LITERAL, _FIXED, _VBR, _ARRAY, _CHAR6, _BLOB = range(6)
_BLOCK_INFO, _SET_BLOCK_ID = 0, 1
_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

Abbreviation = list[tuple[int, int]]


class Record(NamedTuple):
    code: int
    fields: list[int]
    blob: memoryview | None = None


class Bits:
    def __init__(self, data: memoryview, start: int, end: int) -> None:
        self.data, self.position, self.end = data, start * 8, end * 8

    def fail(self, message: str) -> KabiError:
        return KabiError(f"truncated or damaged bitcode: {message}", at(self.position // 8))

    def fixed(self, width: int) -> int:
        start = self.position
        self.position = end = start + width
        if end > self.end:
            raise self.fail("a record runs past the end of its block")
        return int.from_bytes(self.data[start >> 3 : end + 7 >> 3], "little") >> (start & 7) & (1 << width) - 1

    def vbr(self, width: int) -> int:
        more, value = 1 << width - 1, 0
        for shift in range(0, 96, width - 1):
            chunk = self.fixed(width)
            if chunk < more:
                return value | chunk << shift
            value |= chunk - more << shift
        raise self.fail("a number is too long")

    def count(self) -> int:
        count = self.vbr(6)
        if count > self.end - self.position:
            raise self.fail(f"a list of {count:,} items cannot fit in its block")
        return count

    def bytes(self, size: int, what: str) -> tuple[int, memoryview]:
        """Word-aligned bytes, and their offset."""
        start = (self.position + 31) // 32 * 4
        chunk = take(self.data[: self.end // 8], start, size, what)
        self.position = (start + size + 3) // 4 * 32
        return start, chunk

    def scalar(self, encoding: int, argument: int) -> int:
        if encoding == _LITERAL:
            return argument
        if encoding == _CHAR6:
            return _CHARACTERS[self.fixed(6)]
        return self.fixed(argument) if encoding == _FIXED else self.vbr(argument)


@dataclass(frozen=True)
class Block:
    id: int
    data: memoryview
    start: int
    end: int
    width: int
    # The abbreviations that BLOCKINFO gives to blocks of each id.
    shared: dict[int, list[Abbreviation]]

    def __iter__(self) -> Iterator["Record | Block"]:
        bits = Bits(self.data, self.start, self.end)
        abbreviations = list(self.shared.get(self.id, ()))
        receiver = abbreviations
        while (kind := bits.fixed(self.width)) != _END_BLOCK:
            if kind == _ENTER_BLOCK:
                block = _enter(bits, self.shared)
                yield from block if block.id == _BLOCK_INFO and self.id != _BLOCK_INFO else (block,)
            elif kind == _DEFINE_ABBREVIATION:
                receiver.append(_abbreviation(bits))
            else:
                record = _record(bits, kind, abbreviations)
                if self.id != _BLOCK_INFO:
                    yield record
                elif record.code == _SET_BLOCK_ID and record.fields:
                    receiver = self.shared.setdefault(record.fields[0], [])

    def records(self) -> Iterator[Record]:
        return (item for item in self if isinstance(item, Record))


def top_level(data: memoryview) -> Iterator[Block]:
    bits = Bits(data, 4, len(data))
    shared: dict[int, list[Abbreviation]] = {}
    while bits.position + 64 <= bits.end and bits.fixed(2) == _ENTER_BLOCK:
        yield _enter(bits, shared)


def _enter(bits: Bits, shared: dict[int, list[Abbreviation]]) -> Block:
    block_id, width = bits.vbr(8), bits.vbr(4)
    if not 2 <= width <= 32:
        raise bits.fail(f"a block's abbreviations are {width} bits wide")
    words = int.from_bytes(bits.bytes(4, "a bitcode block's length")[1], "little")
    start, body = bits.bytes(4 * words, "a bitcode block")
    return Block(block_id, bits.data, start, start + len(body), width, shared)


def _abbreviation(bits: Bits) -> Abbreviation:
    operands = []
    for _ in range(bits.vbr(5)):
        if bits.fixed(1):
            operands.append((_LITERAL, bits.vbr(8)))
            continue
        encoding = bits.fixed(3)
        width = bits.vbr(5) if encoding in (_FIXED, _VBR) else None
        if not _FIXED <= encoding <= _BLOB or (width or 0) > 64 or (encoding, width) == (_VBR, 1):
            raise bits.fail("an abbreviation has an invalid operand")
        operands.append((_LITERAL, 0) if width == 0 else (encoding, width or 0))
    encodings = [encoding for encoding, _ in operands]
    scalars = encodings[:-2] + encodings[-1:] if encodings[-2:-1] == [_ARRAY] else encodings
    scalars = scalars[:-1] if encodings[-1:] == [_BLOB] and _ARRAY not in encodings else scalars
    if not scalars or _ARRAY in scalars or _BLOB in scalars or encodings[-2:] == [_ARRAY, _LITERAL]:
        raise bits.fail("an abbreviation has an array or a blob in the wrong place")
    return operands


def _record(bits: Bits, kind: int, abbreviations: list[Abbreviation]) -> Record:
    if kind == _UNABBREVIATED:
        code = bits.vbr(6)
        return Record(code, [bits.vbr(6) for _ in range(bits.count())])
    if kind - 4 >= len(abbreviations):
        raise bits.fail(f"abbreviation {kind} is not defined")
    abbreviation, fields, blob = abbreviations[kind - 4], [], None
    for encoding, argument in abbreviation:
        if encoding == _ARRAY:
            fields += _array(bits, *abbreviation[-1])
            break
        if encoding == _BLOB:
            blob = bits.bytes(bits.count(), "a bitcode blob")[1]
        else:
            fields.append(bits.scalar(encoding, argument))
    if not fields:
        raise bits.fail("a record has no code")
    return Record(fields[0], fields[1:], blob)


def _array(bits: Bits, encoding: int, argument: int) -> list[int]:
    count = bits.count()
    if (encoding, argument) == (_FIXED, 8):
        # Embedded images are stored so, and can be megabytes long.
        return list(bits.fixed(8 * count).to_bytes(count, "little"))
    return [bits.scalar(encoding, argument) for _ in range(count)]


def signed(field: int) -> int:
    """The sign is the lowest bit, and -0 stands for the most negative number."""
    return field >> 1 if field % 2 == 0 else -(field >> 1) or -(1 << 63)
