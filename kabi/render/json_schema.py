"""The JSON Schema of each command's output, derived from the records' fields."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from kabi.model.binary import Inspection
from kabi.model.codec import SCHEMA_VERSION, Key, keys_of
from kabi.model.errors import Problem
from kabi.model.findings import Check, Diff
from kabi.model.grid import Grid
from kabi.model.results import Explanation, Extraction, Selftest, Trace, Upgrade
from kabi.model.sizes import Size

Schema = dict[str, Any]

RESULTS: dict[str, type] = {
    "inspect": Inspection,
    "upgrade": Upgrade,
    "extract": Extraction,
    "check": Check,
    "grid": Grid,
    "diff": Diff,
    "size": Size,
    "trace": Trace,
    "selftest": Selftest,
    "explain": Explanation,
}

_SCALARS: dict[Any, Schema] = {
    str: {"type": "string"},
    # Every integer is a count, a size, an offset or a set of bits.
    int: {"type": "integer", "minimum": 0},
    bool: {"type": "boolean"},
    NoneType: {"type": "null"},
    object: {},
}
_ADDRESS = {"type": "string", "pattern": "^0x[0-9a-f]+$"}


def command_schema(command: str) -> Schema:
    """The self-contained schema of a command's output, which is its result or an error alone."""
    definitions = _Definitions()
    result = definitions.record(RESULTS[command])
    failure = _object({"error": definitions.value(Problem)}, required=["error"])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "kabi trace -o FILE" if command == "trace" else f"kabi {command} --json",
        **_object({"schema": {"const": SCHEMA_VERSION}}, required=["schema"]),
        "anyOf": [result, failure],
        "$defs": dict(sorted(definitions.by_name.items())),
    }


def _object(properties: dict[str, Schema], required: list[str]) -> Schema:
    # Later releases may add keys, so none is forbidden.
    return {"type": "object", "properties": properties, "required": required}


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


class _Definitions:
    """Translates annotations, and keeps the schema of each record that they mention."""

    def __init__(self) -> None:
        self.by_name: dict[str, Schema] = {}

    def record(self, record: type) -> Schema:
        annotations = {field.name: field.type for field in fields(record)}
        keys = keys_of(record)
        if any(isinstance(annotations[key.attribute], str) for key in keys):
            annotations = get_type_hints(record, include_extras=True)
        properties = {key.name: self._key(key, annotations[key.attribute]) for key in keys}
        return _object(properties, required=[key.name for key in keys if not key.optional])

    def _key(self, key: Key, annotation: Any) -> Schema:
        if key.address:
            return _ADDRESS
        alternatives = _alternatives(annotation)
        if key.optional and not key.may_be_unknown:
            # Here None means that the key is left out.
            alternatives = tuple(each for each in alternatives if each is not NoneType)
        return self._any_of(alternatives)

    def _any_of(self, alternatives: tuple[Any, ...]) -> Schema:
        schemas = [self.value(each) for each in alternatives]
        return schemas[0] if len(schemas) == 1 else {"anyOf": schemas}

    def value(self, annotation: Any) -> Schema:
        origin = get_origin(annotation)
        arguments = get_args(annotation)
        if annotation in _SCALARS:
            return _SCALARS[annotation]
        if isinstance(annotation, type) and is_dataclass(annotation):
            if annotation.__name__ not in self.by_name:
                # A record may hold its own kind.
                self.by_name[annotation.__name__] = {}
                self.by_name[annotation.__name__] = self.record(annotation)
            return {"$ref": f"#/$defs/{annotation.__name__}"}
        if origin in (Union, UnionType):
            return self._any_of(arguments)
        if origin is Annotated:
            # `Annotated[wide, narrow]`: the code handles the wide type, and the JSON promises the narrow one.
            return self.value(arguments[1])
        if origin is Literal:
            return {"enum": list(arguments)}
        if origin is dict and arguments[0] is str:
            return {"type": "object", "additionalProperties": self.value(arguments[1])}
        if origin in (list, Sequence) or (origin is tuple and arguments[1:] == (...,)):
            return {"type": "array", "items": self.value(arguments[0])}
        if origin is tuple and len(set(arguments)) == 1:
            length = len(arguments)
            return {"type": "array", "items": self.value(arguments[0]), "minItems": length, "maxItems": length}
        raise TypeError(f"no JSON Schema for {annotation}")
