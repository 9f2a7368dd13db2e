"""Makes frozen records quickly. Their own constructor pays a call for each field, and a trace has millions."""

from collections.abc import Callable
from dataclasses import MISSING, field, fields, make_dataclass
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

Record = TypeVar("Record")


def made(record: type[Record], values: dict[str, Any]) -> Record:
    """Returns `record(**values)`, for a frozen dataclass with slots. A field that has no default gets None."""
    frozen: type = record
    draft = draft_of(frozen)(**values)
    draft.__class__ = frozen
    return draft  # type: ignore[no-any-return]


def changed(original: Record, **changes: Any) -> Record:
    """Returns what `dataclasses.replace` does, for a frozen dataclass with slots."""
    record: type = type(original)
    draft = draft_of(record)(*values_of(record)(original))
    for name, value in changes.items():
        setattr(draft, name, value)
    draft.__class__ = record
    return draft  # type: ignore[no-any-return]


@cache
def draft_of(record: type) -> type:
    """A class that is not frozen and has the same slots, so that an instance can become one of `record`.

    The quickest way is to give it the fields by position, and then set its `__class__`.
    """
    defaults = {each.name: None if each.default is MISSING else each.default for each in fields(record)}
    members = [(name, Any, field(default=default)) for name, default in defaults.items()]
    return make_dataclass(record.__name__, members, slots=True, eq=False, repr=False)


@cache
def values_of(record: type) -> Callable[[Any], tuple[Any, ...]]:
    return attrgetter(*(each.name for each in fields(record)))
