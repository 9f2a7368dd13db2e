"""Turns records into compact JSON text, with a function that is generated once from each record's fields.

The text is what `codec.plain` and `json.dumps` give, at a fraction of the cost: a library has millions of parameters.
"""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import fields, is_dataclass
from functools import cache, lru_cache
from json.encoder import encode_basestring_ascii
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from kabi.model.codec import Key, keys_of, plain

Encoder = Callable[[Any], str]

_MOST_REMEMBERED = 8192
_compact = json.JSONEncoder(separators=(",", ":")).encode
# A kernel's name has hundreds of characters, and comes again for each target.
_string = lru_cache(maxsize=_MOST_REMEMBERED // 2)(encode_basestring_ascii)


def encode(value: object) -> str:
    """The JSON text of any value of the model."""
    return _compact(plain(value))


# The kernels of a library have the same few sizes, dropped arguments and aspects.
_plain_tuple = lru_cache(maxsize=_MOST_REMEMBERED // 8)(encode)


@cache
def members_encoder(record: type, without: Collection[str] = ()) -> Encoder:
    """The function that writes a dataclass's keys and values, with no braces around them."""
    return _generated(record, [key for key in keys_of(record) if key.name not in without])


def _generated(record: type, keys: Sequence[Key], opening: str = "", closing: str = "") -> Encoder:
    """A function that puts the keys' text together in one step, since a kernel's has kilobytes."""
    annotations: dict[str, Any] = {field.name: field.type for field in fields(record)}
    encoders: dict[str, Encoder] = {}
    lines = ["def members(record):"]
    for key in keys:
        encoders[f"encode_{key.name}"] = _address if key.address else encoder_for(annotations[key.attribute])
        lines.append(f"    value = record.{key.attribute}")
        lines.append(f"    text_{key.name} = {_text_source(key)}")
    members = "".join(map(_template, keys))
    if members.startswith(","):
        lines.append(f"    return {opening!r} f'{members[1:]}' {closing!r}")
    else:
        # Which key is the first, and so must lose its comma, depends on the record.
        lines.append(f"    return {opening!r} + f'{members}'[1:] + {closing!r}")
    # The source holds only the names of fields, never anything that was read.
    exec("\n".join(lines), encoders)
    return encoders["members"]


def _template(key: Key) -> str:
    """A key's part of the f-string. The text of an optional key brings its own comma and name."""
    text = f"{{text_{key.name}}}"
    return text if key.optional else f',"{key.name}":{text}'


def _text_source(key: Key) -> str:
    """The Python expression for one key's text, given `record` and the key's `value`."""
    if not key.optional:
        return f"'null' if value is None else encode_{key.name}(value)"
    present = f"""f',"{key.name}":{{encode_{key.name}(value)}}'"""
    null = repr(f',"{key.name}":null')
    absent = f"({null} if {key.attribute!r} in record.unknown else '')" if key.may_be_unknown else "''"
    return f"{absent} if value is None else {present}"


@cache
def encoder_for(annotation: Any) -> Encoder:
    """The function that writes a value of this type. The value must not be None."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if annotation is int:
        return int.__repr__
    if annotation is str or (origin is Literal and all(isinstance(word, str) for word in arguments)):
        return _string
    if origin in (Union, UnionType) and arguments[1:] == (NoneType,):
        return encoder_for(arguments[0])
    if isinstance(annotation, type) and is_dataclass(annotation):
        return _record_encoder(annotation)
    if origin is list and is_dataclass(arguments[0]):
        return _array_encoder(arguments[0])
    if origin is tuple and arguments[1:] == (...,) and is_dataclass(arguments[0]):
        return _shared(_array_encoder(arguments[0]))
    if origin is tuple and set(arguments) - {...} in ({int}, {str}, {int | None}):
        return _plain_tuple
    return encode


def _address(value: int) -> str:
    return f'"{value:#x}"'


def _record_encoder(record: Any) -> Encoder:
    encode_record = _generated(record, keys_of(record), "{", "}")
    return _shared(encode_record) if record.__dataclass_params__.frozen else encode_record


def _array_encoder(record: Any) -> Encoder:
    encode_record = encoder_for(record)
    return lambda values: f"[{','.join(map(encode_record, values))}]"


def _shared(encoder: Encoder) -> Encoder:
    """Wraps the encoder of an immutable type. Images share their records, so most are found again by identity."""
    # Holding each value keeps its id from being used again.
    remembered: dict[int, tuple[object, str]] = {}

    def encode_once(value: object) -> str:
        if known := remembered.get(id(value)):
            return known[1]
        if len(remembered) > _MOST_REMEMBERED:
            remembered.clear()
        text = encoder(value)
        remembered[id(value)] = (value, text)
        return text

    return encode_once
