"""The types of the values in an args file. Each takes every usual spelling, and null for what is unknown."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import PlainValidator

from kabi.abi.openmp import spelling
from kabi.model.errors import Damaged, KabiError, PastLimit, Problem
from kabi.model.launch import Dimensions
from kabi.model.limits import MAX_ARGS

MEMBER_OF_BITS = 16
_COUNT_BITS = 32
_AXES = 3
_NULL_POINTERS = ("null", "nullptr", "(nil)")


class Refusal(ValueError):
    """Carries a problem through pydantic, which reports only a ValueError."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def _parsed_by(parse: Callable[[Any], Any]) -> PlainValidator:
    """Returns a validator that lets None pass, and turns the parser's error into one that pydantic reports."""

    def validate(value: Any) -> Any:
        try:
            return None if value is None else parse(value)
        except KabiError as error:
            raise Refusal(error.problem) from None

    return PlainValidator(validate)


def _text(value: Any) -> str:
    if not isinstance(value, str | int):
        raise Damaged(f"expected text, but found {spelling.describe(value)}")
    return str(value)


def _count(value: Any) -> int:
    return spelling.number(value, _COUNT_BITS)


def _entry_index(value: Any) -> int:
    return spelling.number(value, MEMBER_OF_BITS)


def _address(value: Any) -> int:
    if isinstance(value, str) and value.lower() in _NULL_POINTERS:
        return 0
    return spelling.number(value)


def _dimensions(value: Any) -> Dimensions:
    """Reads one to three sizes. Those that are left out are 0."""
    given = value if isinstance(value, list | tuple) else [value]
    if not 1 <= len(given) <= _AXES:
        raise Damaged(f"expected one to three dimensions, but found {len(given)}")
    sizes = [None if size is None else _count(size) for size in given]
    sizes += [0] * (_AXES - len(sizes))
    x, y, z = sizes
    return x, y, z


def _list(value: Any) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise Damaged(f"expected a list, but found {spelling.describe(value)}")
    if len(value) > MAX_ARGS:
        raise PastLimit(f"it has {len(value):,} entries, and kabi's limit is {MAX_ARGS:,}")
    return list(value)


def _array(value: Any) -> list[Any] | None:
    """Reads one of the struct's arrays: a list, or a null pointer."""
    if isinstance(value, list | tuple):
        return _list(value)
    if _address(value):
        raise Damaged("this is the array's address; give its elements as a list")
    return None


def _flags(value: Any) -> int:
    """Reads flags as a number, as names, or as a debugger shows the bit fields: {NoWait: 1, IsCUDA: 0}."""
    if not isinstance(value, dict):
        return spelling.flags(value)
    return spelling.flags([name for name, bit in value.items() if spelling.number(bit)])


Text = Annotated[str | None, _parsed_by(_text)]
Version = Annotated[int | None, _parsed_by(spelling.version)]
Count = Annotated[int | None, _parsed_by(_count)]
EntryIndex = Annotated[int | None, _parsed_by(_entry_index)]
Number = Annotated[int | None, _parsed_by(spelling.number)]
Address = Annotated[int | None, _parsed_by(_address)]
MapType = Annotated[int | None, _parsed_by(spelling.map_type)]
Geometry = Annotated[Dimensions | None, _parsed_by(_dimensions)]
Flags = Annotated[int | None, _parsed_by(_flags)]
Entries = Annotated[list[Any] | None, _parsed_by(_list)]
Array = Annotated[list[Any] | None, _parsed_by(_array)]
