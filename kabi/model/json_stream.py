"""The JSON of `inspect`, written piece by piece. It is what `codec.plain` gives, at a fraction of the cost."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache

from kabi.model.binary import Binary, Hidden, Image, Kernel, Param
from kabi.model.codec import plain

_CACHED = 4096
_encode = json.JSONEncoder(separators=(",", ":")).encode
# Images share their records, so most are found by identity. Holding each one keeps its id from being used again.
_known: dict[int, tuple[object, str]] = {}


def _remember(record: object, text: str) -> str:
    if len(_known) > _CACHED:
        _known.clear()
    _known[id(record)] = record, text
    return text


@lru_cache(maxsize=_CACHED)
def _row(row: Param | Hidden) -> str:
    return _encode(plain(row))


def _rows(rows: tuple[Param | Hidden, ...] | None) -> str:
    if known := _known.get(id(rows)):
        return known[1]
    return "null" if rows is None else _remember(rows, f"[{','.join(map(_row, rows))}]")


def _kernel(kernel: Kernel) -> str:
    if known := _known.get(id(kernel)):
        return known[1]
    scalars = _encode(plain(kernel, without=("params", "hidden")))
    return _remember(kernel, f'{scalars[:-1]},"params":{_rows(kernel.params)},"hidden":{_rows(kernel.hidden)}}}')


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
