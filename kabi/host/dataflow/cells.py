"""Values that are known byte by byte, so that merged stores, vector stores and spills are all one case.

A cell is None if the byte is unknown. Otherwise its low 8 bits are the byte, and the rest its origin.
"""

from collections.abc import Callable

Value = tuple[int | None, ...]

# Written into the code or its constant tables by the compiler.
CONSTANT = 0x000
# A constant that was stored and read back once, with nothing between that could have changed it.
COPIED = 0x100
# An address, or a product. Stack addresses are made up, so only their differences mean anything.
DERIVED = 0x200
# Read from memory that may be one of the program's variables.
VARIABLE = 0x300


def unknown(width: int) -> Value:
    return (None,) * width


def constant(number: int, width: int, origin: int = CONSTANT) -> Value:
    data = (number % (1 << 8 * width)).to_bytes(width, "little")
    return tuple(byte | origin for byte in data) if origin else tuple(data)


def address(number: int) -> Value:
    return constant(number, 8, DERIVED)


def integer(value: Value, at_most: int = VARIABLE) -> int | None:
    """The number, if every byte is known and none has a more doubtful origin than `at_most`."""
    number = 0
    for cell in reversed(value):
        if cell is None or cell > at_most | 0xFF:
            return None
        number = number << 8 | cell & 0xFF
    return number


def origin(value: Value) -> int:
    return max((cell or 0 for cell in value), default=0) & ~0xFF


def doubted(value: Value, at_least: int) -> Value:
    return tuple(cell if cell is None or cell >= at_least else cell & 0xFF | at_least for cell in value)


def resized(value: Value, width: int, signed: bool = False) -> Value:
    if width <= len(value):
        return value[:width]
    fill: int | None = 0
    if signed:
        top = value[-1]
        fill = None if top is None else top & ~0xFF | (0xFF if top & 0x80 else 0)
    return value + (fill,) * (width - len(value))


def combined(operation: Callable[[int, int], int], left: Value, right: Value, at_least: int = CONSTANT) -> Value:
    first, second = integer(left), integer(right)
    if first is None or second is None:
        return unknown(len(left))
    return constant(operation(first, second), len(left), max(origin(left), origin(right), at_least))


def plus(value: Value, amount: int) -> Value:
    number = integer(value) if amount else None
    if number is None:
        return unknown(len(value)) if amount else value
    return constant(number + amount, len(value), origin(value))


def spliced(whole: Value, offset: int, part: Value) -> Value:
    return (whole[:offset] + part + whole[offset + len(part) :])[: len(whole)]


def lanes(value: Value, width: int) -> list[Value]:
    return [value[start : start + width] for start in range(0, len(value), width)]


def joined(parts: list[Value]) -> Value:
    return tuple(cell for part in parts for cell in part)


def agreed(left: Value, right: Value) -> Value:
    return tuple(first if first == second else None for first, second in zip(left, right, strict=False))
