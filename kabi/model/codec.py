"""The one mapping from the model to JSON."""

from collections.abc import Container, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

SCHEMA_VERSION = 1

# Field metadata. An optional key is left out while it is None, unless the record's `unknown` names it.
OPTIONAL = {"optional": True}
ADDRESS = {"optional": True, "address": True}
PRIVATE = {"private": True}


@cache
def _keys(record: type) -> list[tuple[str, bool, bool]]:
    public = (field for field in fields(record) if not field.metadata.get("private"))
    return [(field.name, "optional" in field.metadata, "address" in field.metadata) for field in public]


def plain(value: Any, without: Container[str] = ()) -> Any:
    """A record of the model as dictionaries, lists and scalars."""
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if not is_dataclass(value):
        return [plain(item) for item in value]
    unknown = getattr(value, "unknown", ())
    record = {}
    for key, optional, address in _keys(value.__class__):
        item = getattr(value, key)
        if key in without:
            continue
        if item is not None:
            record[key] = hex(item) if address else item if type(item) in (int, str) else plain(item)
        elif not optional or key in unknown:
            record[key] = None
    return record


def to_json(result: object) -> dict[str, Any]:
    """The object that `--json` prints for a command's result."""
    return {"schema": SCHEMA_VERSION, **plain(result)}
