"""How each relocation of an x86-64 or AArch64 object changes its bytes."""

from collections.abc import Callable
from typing import NamedTuple

from kabi.formats.elf import EM_AARCH64, EM_X86_64


class Terms(NamedTuple):
    """In the ABIs' letters: S + A, P, the symbol's GOT slot + A, and GOT."""

    target: int
    place: int
    slot: int
    got: int
    addend: int


class Rule(NamedTuple):
    width: int
    value: Callable[[Terms], int]
    # Each (lowest bit of the value, bit count, lowest bit in the word). None writes the whole word.
    fields: tuple[tuple[int, int, int], ...] | None = None

    def apply(self, data: bytearray, offset: int, terms: Terms) -> None:
        value = self.value(terms)
        word = int.from_bytes(data[offset : offset + self.width], "little")
        for source, bits, target in self.fields or ((0, 8 * self.width, 0),):
            mask = (1 << bits) - 1
            word = word & ~(mask << target) | (value >> source & mask) << target
        data[offset : offset + self.width] = word.to_bytes(self.width, "little")


def _absolute(terms: Terms) -> int:
    return terms.target


def _relative(terms: Terms) -> int:
    return terms.target - terms.place


def _slot_relative(terms: Terms) -> int:
    return terms.slot - terms.place


def _pages(start: int, end: int) -> int:
    return (end >> 12) - (start >> 12)


def _low_12(scale: int) -> tuple[tuple[int, int, int], ...]:
    return ((scale, 12 - scale, 10),)


_ADR = ((0, 2, 29), (2, 19, 5))

_X86_64 = {
    1: Rule(8, _absolute),
    **dict.fromkeys((2, 4), Rule(4, _relative)),
    **dict.fromkeys((9, 41, 42, 43), Rule(4, _slot_relative)),
    **dict.fromkeys((10, 11), Rule(4, _absolute)),
    24: Rule(8, _relative),
    **dict.fromkeys((25, 31), Rule(8, lambda terms: terms.target - terms.got)),
    26: Rule(4, lambda terms: terms.got + terms.addend - terms.place),
    27: Rule(8, lambda terms: terms.slot - terms.got),
    28: Rule(8, _slot_relative),
    29: Rule(8, lambda terms: terms.got + terms.addend - terms.place),
}
_AARCH64 = {
    257: Rule(8, _absolute),
    258: Rule(4, _absolute),
    260: Rule(8, _relative),
    261: Rule(4, _relative),
    **{kind: Rule(4, _absolute, (((kind - 263) // 2 * 16, 16, 5),)) for kind in range(263, 270)},
    **dict.fromkeys((273, 280), Rule(4, _relative, ((2, 19, 5),))),
    274: Rule(4, _relative, _ADR),
    **dict.fromkeys((275, 276), Rule(4, lambda terms: _pages(terms.place, terms.target), _ADR)),
    **{kind: Rule(4, _absolute, _low_12(scale)) for kind, scale in ((277, 0), (278, 0), (284, 1), (285, 2))},
    286: Rule(4, _absolute, _low_12(3)),
    299: Rule(4, _absolute, _low_12(4)),
    279: Rule(4, _relative, ((2, 14, 5),)),
    **dict.fromkeys((282, 283), Rule(4, _relative, ((2, 26, 0),))),
    309: Rule(4, _slot_relative, ((2, 19, 5),)),
    311: Rule(4, lambda terms: _pages(terms.place, terms.slot), _ADR),
    312: Rule(4, lambda terms: terms.slot, _low_12(3)),
}
STATIC = {EM_X86_64: _X86_64, EM_AARCH64: _AARCH64}

# What the loader applies. Each writes S + A, where S is 0 without a symbol: 64, GLOB_DAT, JUMP_SLOT, RELATIVE.
DYNAMIC = {EM_X86_64: (1, 6, 7, 8), EM_AARCH64: (257, 1025, 1026, 1027)}
