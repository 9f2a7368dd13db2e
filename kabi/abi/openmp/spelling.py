"""Numbers, versions and sets of bits, as people type them."""

import re

from kabi.abi.openmp.bits import FLAGS, MAP_TYPES, MEMBER_OF_SHIFT, BitSet
from kabi.model.errors import KabiError

_NUMBER = re.compile(r"([+-]?)(?:0x([0-9a-f_]{1,64})|0b([01_]{1,128})|([0-9_]{1,64})(?:\.0+)?)(?:u?l{0,2})", re.I)
_MEMBER_OF = re.compile(r"(?:omp_tgt_maptype_|omp_map_)?member_?of\s*\(\s*(\d{1,5})\s*\)", re.I)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.strip())) and any(map(str.isdigit, text))


def number(value: object, bits: int = 64) -> int:
    """An unsigned integer of some width. A negative one is taken as two's complement, as C does."""
    if isinstance(value, str) and is_number(value):
        value = _integer(value.strip())
    elif isinstance(value, float) and value.is_integer() and abs(value) < 1 << 53:
        value = int(value)
    if not isinstance(value, int) or isinstance(value, bool):
        raise KabiError(f"expected a whole number, in decimal or as 0x..., but found {describe(value)}")
    if not -(1 << bits - 1) <= value < 1 << bits:
        raise KabiError(f"{value:#x} does not fit in {bits} bits")
    return value % (1 << bits)


def _integer(text: str) -> int:
    match = _NUMBER.fullmatch(text)
    assert match
    sign, hexadecimal, binary, decimal = (part and part.replace("_", "") for part in match.groups())
    if decimal and decimal[0] == "0" and int(decimal) > 7:
        raise KabiError(f"{text} could be octal, decimal or hex; drop the leading zero or write 0x")
    return int(sign + (hexadecimal or binary or decimal or "0"), 16 if hexadecimal else 2 if binary else 10)


def version(value: object) -> int:
    """A label such as 3, "3" or "v3"."""
    return number(re.sub(r"^\s*v(ersion)?\s*(?=\d)", "", value, flags=re.I) if isinstance(value, str) else value, 32)


def map_type(value: object) -> int:
    return _bits(value, MAP_TYPES)


def flags(value: object) -> int:
    return _bits(value, FLAGS)


def _bits(value: object, bitset: BitSet) -> int:
    """A number, or names and numbers joined by `|` or in a list."""
    total = 0
    for item in value if isinstance(value, list | tuple) else [value]:
        if not isinstance(item, str):
            total |= number(item)
            continue
        for word in (word.strip() for word in item.split("|")):
            if is_number(word):
                total |= number(word)
            elif bitset is MAP_TYPES and (parent := _MEMBER_OF.fullmatch(word)):
                total |= number(int(parent[1]) + 1, 16) << MEMBER_OF_SHIFT
            else:
                total |= bitset.value_of(word)
    return total


def describe(value: object) -> str:
    """A wrong value, short enough for one line."""
    if isinstance(value, dict | list | tuple):
        return "a mapping" if isinstance(value, dict) else "a list"
    text = "nothing" if value is None else repr(value)
    return text if len(text) <= 40 else text[:37] + "..."
