"""Numbers, versions and sets of bits, as people type them."""

import re

from kabi.abi.openmp.bits import FLAGS, LLVM_PREFIX, MAP_TYPES, MEMBER_OF_BITS, MEMBER_OF_SHIFT, BitSet
from kabi.model.errors import KabiError

_NUMBER = re.compile(
    r"""
    (?P<sign>[+-]?)
    (?: 0x(?P<hexadecimal>[0-9a-f_]{1,64})
      | 0b(?P<binary>[01_]{1,128})
      | (?P<decimal>[0-9_]{1,64}) (?:\.0+)?
    )
    u?l{0,2}  # C's suffixes
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MEMBER_OF = re.compile(LLVM_PREFIX + r"?member_?of\s*\(\s*(?P<index>\d{1,5})\s*\)", re.IGNORECASE)
_VERSION_PREFIX = re.compile(r"^\s*v(ersion)?\s*(?=\d)", re.IGNORECASE)
_VERSION_BITS = 32
# From here up, a float may be the rounding of another integer.
_INEXACT_FLOAT = 1 << 53
# Up to here, a number with a leading zero is the same in every base.
_LARGEST_OCTAL_DIGIT = 7
_LONGEST_SHOWN = 40


def is_number(text: str) -> bool:
    """Whether the text is written as an integer of C or Python."""
    has_digit = any(letter.isdigit() for letter in text)
    return has_digit and _NUMBER.fullmatch(text.strip()) is not None


def number(value: object, bits: int = 64) -> int:
    """An unsigned integer of some width. A negative one is taken as two's complement, as C does."""
    if isinstance(value, str) and is_number(value):
        value = _integer(value.strip())
    elif isinstance(value, float) and value.is_integer() and abs(value) < _INEXACT_FLOAT:
        value = int(value)
    if not isinstance(value, int) or isinstance(value, bool):
        raise KabiError(f"expected a whole number, in decimal or as 0x..., but found {describe(value)}")
    modulus = 1 << bits
    if not -modulus // 2 <= value < modulus:
        raise KabiError(f"{value:#x} does not fit in {bits} bits")
    return value % modulus


def _integer(text: str) -> int:
    match = _NUMBER.fullmatch(text)
    assert match
    if match["hexadecimal"]:
        magnitude = int(_digits(match["hexadecimal"]), 16)
    elif match["binary"]:
        magnitude = int(_digits(match["binary"]), 2)
    else:
        digits = _digits(match["decimal"])
        magnitude = int(digits)
        if digits.startswith("0") and magnitude > _LARGEST_OCTAL_DIGIT:
            raise KabiError(f"{text} could be octal, decimal or hex; drop the leading zero or write 0x")
    return -magnitude if match["sign"] == "-" else magnitude


def _digits(text: str) -> str:
    return text.replace("_", "") or "0"


def version(value: object) -> int:
    """A label such as 3, "3" or "v3"."""
    if isinstance(value, str):
        value = _VERSION_PREFIX.sub("", value)
    return number(value, _VERSION_BITS)


def map_type(value: object) -> int:
    """A map type: a number, or names, numbers and member_of(N) joined by `|` or in a list."""
    return _bits(value, MAP_TYPES)


def flags(value: object) -> int:
    """A launch's flags: a number, or names and numbers joined by `|` or in a list."""
    return _bits(value, FLAGS)


def _bits(value: object, bitset: BitSet) -> int:
    items = value if isinstance(value, list | tuple) else [value]
    total = 0
    for item in items:
        if isinstance(item, str):
            for word in item.split("|"):
                total |= _word(word.strip(), bitset)
        else:
            total |= number(item)
    return total


def _word(word: str, bitset: BitSet) -> int:
    if is_number(word):
        return number(word)
    parent = _MEMBER_OF.fullmatch(word)
    if parent and bitset is MAP_TYPES:
        # The field holds the parent's index plus 1.
        field = number(int(parent["index"]) + 1, MEMBER_OF_BITS)
        return field << MEMBER_OF_SHIFT
    return bitset.value_of(word)


def describe(value: object) -> str:
    """A wrong value, short enough for one line."""
    if value is None:
        return "nothing"
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    text = repr(value)
    if len(text) > _LONGEST_SHOWN:
        return text[: _LONGEST_SHOWN - len("...")] + "..."
    return text
