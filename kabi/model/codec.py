"""How a record's fields become JSON keys. The streamed JSON and the schemas follow `keys_of`, as `plain` does."""

from collections.abc import Mapping
from dataclasses import Field, fields, is_dataclass
from functools import cache
from typing import Any, NamedTuple

SCHEMA_VERSION = 1

# Field metadata. A field without any is always a key, and None is null.
# Left out while it is None.
OPTIONAL = {"optional": True}
# Left out while it is None, unless the record's `unknown` names it: then it applies, and is null.
OPTIONAL_OR_UNKNOWN = OPTIONAL | {"may_be_unknown": True}
# Written in hex, and left out while it is None.
ADDRESS = OPTIONAL | {"address": True}
# Never a key.
PRIVATE = {"private": True}


def written_as(name: str) -> dict[str, str]:
    """The metadata of a field whose key is not its own name."""
    return {"name": name}


class Key(NamedTuple):
    """A field that is part of the JSON."""

    name: str
    attribute: str
    optional: bool = False
    may_be_unknown: bool = False
    address: bool = False


@cache
def keys_of(record: type) -> tuple[Key, ...]:
    """The JSON keys of a dataclass, in the order of its fields."""
    return tuple(_key(field) for field in fields(record) if field.metadata != PRIVATE)


def _key(field: Field[Any]) -> Key:
    return Key(name=field.name, attribute=field.name)._replace(**field.metadata)


def plain(value: Any) -> Any:
    """A record of the model as dictionaries, lists and scalars."""
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return _plain_record(value)
    return [plain(item) for item in value]


def _plain_record(record: Any) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, attribute, optional, may_be_unknown, address in keys_of(record.__class__):
        value = getattr(record, attribute)
        if value is None:
            if not optional or (may_be_unknown and attribute in record.unknown):
                members[name] = None
        elif address:
            members[name] = hex(value)
        elif type(value) in (int, str):
            # Most values are scalars, and a trace has millions: this spares each a call.
            members[name] = value
        else:
            members[name] = plain(value)
    return members


def to_json(result: object) -> dict[str, Any]:
    """The object that `--json` prints for a command's result."""
    return {"schema": SCHEMA_VERSION, **plain(result)}
