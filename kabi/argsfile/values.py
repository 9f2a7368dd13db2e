"""The values in an args file. Each parser takes every usual spelling, and raises `KabiError` for anything else."""

from collections.abc import Callable
from functools import lru_cache
from inspect import unwrap
from typing import Any, TypeVar, cast

from kabi.abi.openmp import bits, spelling
from kabi.model.errors import Damaged, PastLimit
from kabi.model.launch import Dimensions
from kabi.model.limits import MAX_ARGS
from kabi.model.wording import listed

Value = TypeVar("Value")

_COUNT_BITS = 32
_WORDS = 1 << 64
_AXES = 3
_RECENT_LISTS = 1 << 10
_NULL_POINTERS = ("null", "nullptr", "(nil)")
_TRUTHS = {"true": True, "false": False}

# A trace has millions of numbers and addresses, so their parsers begin with the spelling that kabi itself writes.


def text(value: Any) -> str:
    if not isinstance(value, str | int):
        raise Damaged(f"expected text, but found {spelling.describe(value)}")
    return str(value)


def number(value: Any) -> int:
    """Reads 64 bits. A negative number is two's complement."""
    if type(value) is int and 0 <= value < _WORDS:
        return value
    return spelling.number(value)


def signed(value: Any) -> int:
    word = number(value)
    return word - _WORDS if str(value).lstrip().startswith("-") and word else word


def natural(value: Any) -> int:
    if type(value) is int and 0 <= value < _WORDS:
        return value
    if signed(value) < 0:
        raise Damaged(f"expected 0 or more, but found {spelling.describe(value)}")
    return number(value)


def count(value: Any) -> int:
    return spelling.number(value, _COUNT_BITS)


def entry_index(value: Any) -> int:
    return spelling.number(value, bits.MEMBER_OF_BITS)


def address(value: Any) -> int:
    if not isinstance(value, str):
        return number(value)
    try:
        word = int(value, 16)
        if hex(word) == value and 0 <= word < _WORDS:
            return word
    except ValueError:
        if value.lower() in _NULL_POINTERS:
            return 0
    return spelling.number(value)


def truth(value: Any) -> bool:
    if isinstance(value, bool):
        return value
    return _TRUTHS[one_of(tuple(_TRUTHS), value)]


def one_of(words: tuple[str, ...], value: Any) -> str:
    word = value.lower() if isinstance(value, str) else None
    if word not in words:
        raise Damaged(f"expected {listed(words, 'or')}, but found {spelling.describe(value)}")
    return words[words.index(word)]


def dimensions(value: Any) -> Dimensions:
    """Reads one to three sizes. Those that are left out are 0."""
    given = value if isinstance(value, (list, tuple)) else [value]
    if not 1 <= len(given) <= _AXES:
        raise Damaged(f"expected one to three dimensions, but found {len(given)}")
    return _recalled(_dimensions, given)


@lru_cache(maxsize=_RECENT_LISTS, typed=True)
def _dimensions(*given: Any) -> Dimensions:
    x, y, z = (None if size is None else count(size) for size in (*given, 0, 0)[:_AXES])
    return x, y, z


def _recalled(parse: Callable[..., Value], items: list[Any] | tuple[Any, ...]) -> Value:
    """Parses a short list, of which a trace has the same few again and again."""
    try:
        return parse(*items)
    except TypeError:
        # An item is a list or a mapping, which no cache takes.
        return cast("Value", unwrap(parse)(*items))


def any_list(value: Any) -> list[Any] | tuple[Any, ...]:
    if not isinstance(value, (list, tuple)):
        raise Damaged(f"expected a list, but found {spelling.describe(value)}")
    return value


def entries(value: Any) -> list[Any] | tuple[Any, ...]:
    """Returns the list of a call's entries, still unread."""
    items = any_list(value)
    if len(items) > MAX_ARGS:
        raise PastLimit(f"it has {len(items):,} entries, and kabi's limit is {MAX_ARGS:,}")
    return items


def array(value: Any) -> list[Any] | tuple[Any, ...] | None:
    """Reads one of the struct's arrays: a list, or a null pointer."""
    if isinstance(value, list | tuple):
        return entries(value)
    if address(value):
        raise Damaged("this is the array's address; give its elements as a list")
    return None


def map_type(value: Any) -> int:
    return _recalled(_named_map_type, value) if type(value) is list else spelling.map_type(value)


@lru_cache(maxsize=_RECENT_LISTS, typed=True)
def _named_map_type(*names: Any) -> int:
    return spelling.map_type(names)


def flags(value: Any) -> int:
    """Reads flags as a number, as names, or as a debugger shows the bit fields: {NoWait: 1, IsCUDA: 0}."""
    if not isinstance(value, dict):
        return spelling.flags(value)
    return spelling.flags([name for name, bit in value.items() if spelling.number(bit)])
