"""The JSON of `inspect`, written piece by piece. It is what `codec.plain` gives, at a fraction of the cost."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from json.encoder import encode_basestring_ascii as _string
from typing import Any

from kabi.model.binary import Binary, Hidden, Image, Kernel, Param
from kabi.model.codec import plain as _plain

_CACHED = 8192
_encode = json.JSONEncoder(separators=(",", ":")).encode
# Images share their records, so most are found by identity. Holding each one keeps its id from being used again.
_known: dict[int, tuple[object, str]] = {}


def plain(value: Any, without: tuple[str, ...] = ()) -> Any:
    if not without:
        return _plain(value)
    return {key: item for key, item in _plain(replace(value, **dict.fromkeys(without))).items() if key not in without}


def _remember(record: object, text: str) -> str:
    if len(_known) > _CACHED:
        _known.clear()
    _known[id(record)] = record, text
    return text


def _scalar(value: int | str | None) -> str:
    return "null" if value is None else _string(value) if isinstance(value, str) else str(value)


def _row(row: Param | Hidden) -> str:
    if known := _known.get(id(row)):
        return known[1]
    place = f'"offset":{_scalar(row.offset)},"size":{_scalar(row.size)}'
    if isinstance(row, Hidden):
        return f'{{"kind":{_string(row.kind)},{place}}}'
    type = "" if row.type is None else f',"type":{_string(row.type)}'
    name = "" if row.name is None else f',"name":{_string(row.name)}'
    return _remember(row, f"{{{place}{type}{name}}}")


def _rows(rows: tuple[Param | Hidden, ...] | None) -> str:
    if known := _known.get(id(rows)):
        return known[1]
    return "null" if rows is None else _remember(rows, f"[{','.join(map(_row, rows))}]")


def _kernel(kernel: Kernel) -> str:
    if known := _known.get(id(kernel)):
        return known[1]
    facts = _facts(
        kernel.buffer_size,
        kernel.struct_size,
        kernel.max_threads,
        kernel.required_threads,
        kernel.segment_size,
        kernel.dyn_ptr,
        kernel.slots,
        kernel.unknown,
    )
    names = f'"symbol":{_string(kernel.symbol)},"name":{_string(kernel.name)}'
    return _remember(kernel, f'{{{names},"params":{_rows(kernel.params)},"hidden":{_rows(kernel.hidden)},{facts}}}')


@lru_cache(maxsize=_CACHED)
def _facts(*values: Any) -> str:
    return _encode(plain(Kernel("", "", None, None, *values), without=("symbol", "name", "params", "hidden")))[1:-1]


def image_json(image: Image) -> bytes:
    kernels = "null" if image.kernels is None else f"[{','.join(map(_kernel, image.kernels))}]"
    return f'{_encode(plain(image, without=("kernels",)))[:-1]},"kernels":{kernels}}}'.encode()


def binary_json(binary: Binary, images: Iterable[bytes]) -> Iterator[bytes]:
    """The problems come last, since reading the images adds to them."""
    yield _encode(plain(binary, without=("images", "problems")))[:-1].encode() + b',"images":['
    for index, image in enumerate(images):
        yield b",\n" if index else b"\n"
        yield image
    yield f'],"problems":{_encode(plain(binary.problems))}}}'.encode()
