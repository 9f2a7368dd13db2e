"""Mutations beside the fuzzer's own."""

import random
import re

from kabi.formats.elf import Elf
from kabi.model.errors import KabiError

# Python refuses to convert a number of more than 4,300 digits.
_AMPLIFIED = 4400
_STRETCHED = 400_000
_EDGES = (0, 1, 0x7F, 0x80, 0xFF, 0xFFFF, 0x7FFF_FFFF, 0xFFFF_FFFF, (1 << 63) - 1, (1 << 64) - 1)
_SHARE_IN_SECTIONS = 0.7
_SHARE_OF_EDGES = 0.3
_HEAD_SIZE = 256
_SECTION_HEADER_SIZE = 64


def _sections(data):
    if not data.startswith(b"\x7fELF"):
        return []
    try:
        return Elf(memoryview(data)).sections
    except KabiError:
        return []


def _region(data, choice):
    """A range of offsets to mutate. In an ELF file, each section is as likely as any other, however small."""
    sections = _sections(data)
    inside = [section for section in sections if 0 < section.size <= len(data) - section.offset]
    if inside and choice.random() < _SHARE_IN_SECTIONS:
        section = choice.choice(inside)
        return range(section.offset, section.offset + section.size)
    everything = range(len(data))
    head = everything[:_HEAD_SIZE]
    section_table = everything[-_SECTION_HEADER_SIZE * (len(sections) + 1) :]
    return choice.choice([head, section_table, everything, everything, everything])


def amplified(data, seed):
    """Repeats a few bytes thousands of times, to reach deep recursion, huge numbers and slow patterns."""
    choice = random.Random(seed)
    start = choice.randrange(len(data))
    size = choice.choice((1, 1, 2, 3, 4, 8, 16))
    repeated = data[start : start + size] * (_AMPLIFIED // size)
    return data[:start] + repeated + data[start:]


def stretched(data, seed):
    """Repeats a few tokens until work that grows with the square of the size would run out of time."""
    choice = random.Random(seed)
    edges = [0, *(token.end() for token in re.finditer(rb"\w+|\W", data))]
    first = choice.randrange(len(edges) - 1)
    tokens = choice.choice((1, 1, 2, 3, 4, 6, 10, 25))
    start = edges[first]
    end = edges[min(first + tokens, len(edges) - 1)]
    repeated = data[start:end] * (_STRETCHED // (end - start))
    rest = choice.choice((b"", data[end:], data[end:]))
    return data[:start] + repeated + rest


def in_place(data, seed, mutate):
    """Overwrites a few bytes, which leaves a binary's offsets valid.

    `mutate` is the fuzzer's own, which knows the values that were compared.
    """
    choice = random.Random(seed)
    start = choice.choice(_region(data, choice))
    size = min(choice.choice((1, 2, 4, 8, 32)), len(data) - start)
    if choice.random() < _SHARE_OF_EDGES:
        new = choice.choice(_EDGES).to_bytes(32, "little")
    else:
        old = data[start : start + size]
        # What the fuzzer gives back may be shorter.
        new = mutate(old, size) + old
    return data[:start] + new[:size] + data[start + size :]
