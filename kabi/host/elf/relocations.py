"""How each relocation of an x86-64 or AArch64 object changes its bytes."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from kabi.formats.elf import EM_AARCH64, EM_X86_64

_PAGE_BITS = 12


class Terms(NamedTuple):
    """In the ABIs' letters: S + A, P, the symbol's GOT slot + A, GOT, and A."""

    target: int
    place: int
    slot: int
    got: int
    addend: int


class _Field(NamedTuple):
    """`bits` bits of the value, from bit `source` up, go into the word from bit `target` up."""

    source: int
    bits: int
    target: int


class Rule(NamedTuple):
    width: int
    value: Callable[[Terms], int]
    # None writes the whole word.
    fields: tuple[_Field, ...] | None = None

    def apply(self, data: bytearray, offset: int, terms: Terms) -> None:
        value = self.value(terms)
        end = offset + self.width
        word = int.from_bytes(data[offset:end], "little")
        for source, bits, target in self.fields or [(0, 8 * self.width, 0)]:
            mask = (1 << bits) - 1
            word &= ~(mask << target)
            word |= (value >> source & mask) << target
        data[offset:end] = word.to_bytes(self.width, "little")


def _absolute(terms: Terms) -> int:
    return terms.target


def _relative(terms: Terms) -> int:
    return terms.target - terms.place


def _from_got(terms: Terms) -> int:
    return terms.target - terms.got


def _got_relative(terms: Terms) -> int:
    return terms.got + terms.addend - terms.place


def _slot(terms: Terms) -> int:
    return terms.slot


def _slot_relative(terms: Terms) -> int:
    return terms.slot - terms.place


def _slot_from_got(terms: Terms) -> int:
    return terms.slot - terms.got


def _pages(terms: Terms) -> int:
    return (terms.target >> _PAGE_BITS) - (terms.place >> _PAGE_BITS)


def _slot_pages(terms: Terms) -> int:
    return (terms.slot >> _PAGE_BITS) - (terms.place >> _PAGE_BITS)


class _X86(IntEnum):
    """R_X86_64_*. The three whose names are only a width have ABS in front."""

    ABS64 = 1
    PC32 = 2
    PLT32 = 4
    GLOB_DAT = 6
    JUMP_SLOT = 7
    RELATIVE = 8
    GOTPCREL = 9
    ABS32 = 10
    ABS32S = 11
    PC64 = 24
    GOTOFF64 = 25
    GOTPC32 = 26
    GOT64 = 27
    GOTPCREL64 = 28
    GOTPC64 = 29
    PLTOFF64 = 31
    GOTPCRELX = 41
    REX_GOTPCRELX = 42
    CODE_4_GOTPCRELX = 43


_X86_64: dict[int, Rule] = {
    _X86.ABS64: Rule(8, _absolute),
    _X86.PC32: Rule(4, _relative),
    _X86.PLT32: Rule(4, _relative),
    _X86.GOTPCREL: Rule(4, _slot_relative),
    _X86.ABS32: Rule(4, _absolute),
    _X86.ABS32S: Rule(4, _absolute),
    _X86.PC64: Rule(8, _relative),
    _X86.GOTOFF64: Rule(8, _from_got),
    _X86.GOTPC32: Rule(4, _got_relative),
    _X86.GOT64: Rule(8, _slot_from_got),
    _X86.GOTPCREL64: Rule(8, _slot_relative),
    _X86.GOTPC64: Rule(8, _got_relative),
    _X86.PLTOFF64: Rule(8, _from_got),
    _X86.GOTPCRELX: Rule(4, _slot_relative),
    _X86.REX_GOTPCRELX: Rule(4, _slot_relative),
    _X86.CODE_4_GOTPCRELX: Rule(4, _slot_relative),
}


class _Arm(IntEnum):
    """R_AARCH64_*."""

    ABS64 = 257
    ABS32 = 258
    PREL64 = 260
    PREL32 = 261
    MOVW_UABS_G0 = 263
    MOVW_UABS_G0_NC = 264
    MOVW_UABS_G1 = 265
    MOVW_UABS_G1_NC = 266
    MOVW_UABS_G2 = 267
    MOVW_UABS_G2_NC = 268
    MOVW_UABS_G3 = 269
    LD_PREL_LO19 = 273
    ADR_PREL_LO21 = 274
    ADR_PREL_PG_HI21 = 275
    ADR_PREL_PG_HI21_NC = 276
    ADD_ABS_LO12_NC = 277
    LDST8_ABS_LO12_NC = 278
    TSTBR14 = 279
    CONDBR19 = 280
    JUMP26 = 282
    CALL26 = 283
    LDST16_ABS_LO12_NC = 284
    LDST32_ABS_LO12_NC = 285
    LDST64_ABS_LO12_NC = 286
    LDST128_ABS_LO12_NC = 299
    GOT_LD_PREL19 = 309
    ADR_GOT_PAGE = 311
    LD64_GOT_LO12_NC = 312
    GLOB_DAT = 1025
    JUMP_SLOT = 1026
    RELATIVE = 1027


def _move_wide(group: int) -> tuple[_Field, ...]:
    """The immediate of `movz` and `movk`, which holds one of an address's four 16-bit groups."""
    return (_Field(source=16 * group, bits=16, target=5),)


def _low_12(scale: int) -> tuple[_Field, ...]:
    """The offset within a page, counted in units of `1 << scale` bytes."""
    return (_Field(source=scale, bits=_PAGE_BITS - scale, target=10),)


_ADR = (_Field(source=0, bits=2, target=29), _Field(source=2, bits=19, target=5))
_IMM14 = (_Field(source=2, bits=14, target=5),)
_IMM19 = (_Field(source=2, bits=19, target=5),)
_IMM26 = (_Field(source=2, bits=26, target=0),)

_AARCH64: dict[int, Rule] = {
    _Arm.ABS64: Rule(8, _absolute),
    _Arm.ABS32: Rule(4, _absolute),
    _Arm.PREL64: Rule(8, _relative),
    _Arm.PREL32: Rule(4, _relative),
    _Arm.MOVW_UABS_G0: Rule(4, _absolute, _move_wide(0)),
    _Arm.MOVW_UABS_G0_NC: Rule(4, _absolute, _move_wide(0)),
    _Arm.MOVW_UABS_G1: Rule(4, _absolute, _move_wide(1)),
    _Arm.MOVW_UABS_G1_NC: Rule(4, _absolute, _move_wide(1)),
    _Arm.MOVW_UABS_G2: Rule(4, _absolute, _move_wide(2)),
    _Arm.MOVW_UABS_G2_NC: Rule(4, _absolute, _move_wide(2)),
    _Arm.MOVW_UABS_G3: Rule(4, _absolute, _move_wide(3)),
    _Arm.LD_PREL_LO19: Rule(4, _relative, _IMM19),
    _Arm.ADR_PREL_LO21: Rule(4, _relative, _ADR),
    _Arm.ADR_PREL_PG_HI21: Rule(4, _pages, _ADR),
    _Arm.ADR_PREL_PG_HI21_NC: Rule(4, _pages, _ADR),
    _Arm.ADD_ABS_LO12_NC: Rule(4, _absolute, _low_12(0)),
    _Arm.LDST8_ABS_LO12_NC: Rule(4, _absolute, _low_12(0)),
    _Arm.TSTBR14: Rule(4, _relative, _IMM14),
    _Arm.CONDBR19: Rule(4, _relative, _IMM19),
    _Arm.JUMP26: Rule(4, _relative, _IMM26),
    _Arm.CALL26: Rule(4, _relative, _IMM26),
    _Arm.LDST16_ABS_LO12_NC: Rule(4, _absolute, _low_12(1)),
    _Arm.LDST32_ABS_LO12_NC: Rule(4, _absolute, _low_12(2)),
    _Arm.LDST64_ABS_LO12_NC: Rule(4, _absolute, _low_12(3)),
    _Arm.LDST128_ABS_LO12_NC: Rule(4, _absolute, _low_12(4)),
    _Arm.GOT_LD_PREL19: Rule(4, _slot_relative, _IMM19),
    _Arm.ADR_GOT_PAGE: Rule(4, _slot_pages, _ADR),
    _Arm.LD64_GOT_LO12_NC: Rule(4, _slot, _low_12(3)),
}

# What the linker applies, by machine and type.
STATIC = {EM_X86_64: _X86_64, EM_AARCH64: _AARCH64}

# What the loader applies. Each writes S + A, where S is 0 without a symbol.
DYNAMIC: dict[int, frozenset[int]] = {
    EM_X86_64: frozenset((_X86.ABS64, _X86.GLOB_DAT, _X86.JUMP_SLOT, _X86.RELATIVE)),
    EM_AARCH64: frozenset((_Arm.ABS64, _Arm.GLOB_DAT, _Arm.JUMP_SLOT, _Arm.RELATIVE)),
}
