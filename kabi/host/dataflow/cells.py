"""Values that are known byte by byte, so that merged stores, vector stores and spills are all one case.

A cell is None if the byte is unknown. Otherwise its low 8 bits are the byte, and the rest its origin.
Origins rise with doubt, so comparing two cells compares their origins first. Values are little-endian.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain

Value = tuple[int | None, ...]

# Written into the code or its constant tables by the compiler.
CONSTANT = 0x000
# A constant that was stored and read back once, with nothing between that could have changed it.
COPIED = 0x100
# An address, or a product. Stack addresses are made up, so only their differences mean anything.
DERIVED = 0x200
# Read from memory that may be one of the program's variables.
VARIABLE = 0x300

POINTER_SIZE = 8
_BYTE = 0xFF
_ORIGIN = ~_BYTE
_SIGN = 0x80
# Code works on the same few values over and over, above all the frame's address. A look-up spares a loop over bytes.
_remembered = lru_cache(maxsize=1 << 12)


def unknown(width: int) -> Value:
    return (None,) * width


@_remembered
def constant(number: int, width: int, origin: int = CONSTANT) -> Value:
    """The low `width` bytes of a number, in two's complement."""
    data = (number % (1 << 8 * width)).to_bytes(width, "little")
    if origin == CONSTANT:
        return tuple(data)
    return tuple([byte | origin for byte in data])


def address(number: int) -> Value:
    return constant(number, POINTER_SIZE, DERIVED)


@_remembered
def integer(value: Value, at_most: int = VARIABLE) -> int | None:
    """The unsigned number, if every byte is known and none has a more doubtful origin than `at_most`."""
    highest_cell = at_most | _BYTE
    number = 0
    for cell in reversed(value):
        if cell is None or cell > highest_cell:
            return None
        number = number << 8 | cell & _BYTE
    return number


def to_bytes(value: Value) -> bytes:
    """The bytes of a value, with 0 for each that is unknown."""
    return bytes(0 if cell is None else cell & _BYTE for cell in value)


@_remembered
def origin(value: Value) -> int:
    """The most doubtful origin among the known bytes."""
    known = [cell for cell in value if cell is not None]
    return max(known, default=CONSTANT) & _ORIGIN


@_remembered
def doubted(value: Value, at_least: int) -> Value:
    """The same bytes, none with a more certain origin than `at_least`."""
    return tuple(cell if cell is None or cell >= at_least else cell & _BYTE | at_least for cell in value)


def resized(value: Value, width: int, signed: bool = False) -> Value:
    """The value cut or extended to a width."""
    if width <= len(value):
        return value[:width]
    fill = _sign_fill(value[-1]) if signed else 0
    return value + (fill,) * (width - len(value))


def _sign_fill(top: int | None) -> int | None:
    if top is None:
        return None
    byte = _BYTE if top & _SIGN else 0
    return top & _ORIGIN | byte


def combined(operation: Callable[[int, int], int], left: Value, right: Value, at_least: int = CONSTANT) -> Value:
    """The result of an operation, as wide as `left` and as doubtful as either operand."""
    first = integer(left)
    second = integer(right)
    if first is None or second is None:
        return unknown(len(left))
    return constant(operation(first, second), len(left), max(origin(left), origin(right), at_least))


@_remembered
def plus(value: Value, amount: int) -> Value:
    """The sum. Adding 0 keeps a value that is only partly known."""
    if amount == 0:
        return value
    number = integer(value)
    if number is None:
        return unknown(len(value))
    return constant(number + amount, len(value), origin(value))


def spliced(whole: Value, offset: int, part: Value) -> Value:
    """`whole` with `part` written at an offset, as far as it fits."""
    written = whole[:offset] + part + whole[offset + len(part) :]
    return written[: len(whole)]


def lanes(value: Value, width: int) -> list[Value]:
    """A vector's elements, lowest first."""
    return [value[start : start + width] for start in range(0, len(value), width)]


def joined(parts: list[Value]) -> Value:
    return tuple(chain.from_iterable(parts))


def agreed(left: Value, right: Value) -> Value:
    """The bytes that both values have, with the same origin."""
    return tuple([first if first == second else None for first, second in zip(left, right, strict=False)])
