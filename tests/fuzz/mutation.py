"""Mutations beside the fuzzer's own."""

import random
import re

from kabi.formats.elf import Elf
from kabi.model.errors import KabiError

# Python refuses to convert a number of more than 4,300 digits.
_AMPLIFIED = 4400
_STRETCHED = 400_000
_EDGES = (0, 1, 0x7F, 0x80, 0xFF, 0xFFFF, 0x7FFF_FFFF, 0xFFFF_FFFF, (1 << 63) - 1, (1 << 64) - 1)


def _region(data, choice):
    """In an ELF file, each section is as likely as any other, however small."""
    try:
        sections = Elf(memoryview(data)).sections if data.startswith(b"\x7fELF") else []
    except KabiError:
        sections = []
    regions = [range(s.offset, s.offset + s.size) for s in sections if 0 < s.size <= len(data) - s.offset]
    tables = range(min(256, len(data))), range(max(0, len(data) - 64 * len(sections) - 64), len(data))
    return choice.choice(regions if regions and choice.random() < 0.7 else [*tables, *[range(len(data))] * 3])


def amplified(data, seed):
    """Repeats a few bytes thousands of times, to reach deep recursion, huge numbers and slow patterns."""
    choice = random.Random(seed)
    start, size = choice.randrange(len(data)), choice.choice((1, 1, 2, 3, 4, 8, 16))
    return data[:start] + data[start : start + size] * (_AMPLIFIED // size) + data[start:]


def stretched(data, seed):
    """Repeats a few tokens until work that grows with the square of the size would run out of time."""
    choice = random.Random(seed)
    edges = [0, *(token.end() for token in re.finditer(rb"\w+|\W", data))]
    first = choice.randrange(len(edges) - 1)
    start, end = edges[first], edges[min(first + choice.choice((1, 1, 2, 3, 4, 6, 10, 25)), len(edges) - 1)]
    return data[:start] + data[start:end] * (_STRETCHED // (end - start)) + choice.choice((b"", data[end:], data[end:]))


def in_place(data, seed, mutate):
    """Leaves a binary's offsets valid. `mutate` is the fuzzer's own, which knows the values that were compared."""
    choice = random.Random(seed)
    start = choice.choice(_region(data, choice))
    size = min(choice.choice((1, 2, 4, 8, 32)), len(data) - start)
    if choice.random() < 0.3:
        new = choice.choice(_EDGES).to_bytes(32, "little")
    else:
        new = mutate(data[start : start + size], size) + data[start : start + size]
    return data[:start] + new[:size] + data[start + size :]
