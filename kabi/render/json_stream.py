"""The JSON of `inspect`, which is written while the input is still being read."""

import json
from collections.abc import Callable, Iterable
from typing import BinaryIO

from kabi.model.binary import Binary, Image, Kernel
from kabi.model.codec import SCHEMA_VERSION, plain
from kabi.model.errors import Problem
from kabi.render.json_encoders import encode, encoder_for, members_encoder

_OPENING = f'{{"schema":{SCHEMA_VERSION},"files":['.encode()


def image_json(image: Image) -> bytes:
    """The JSON of one image, with its kernels last."""
    facts = members_encoder(Image, without=("kernels",))(image)
    if image.kernels is None:
        return f'{{{facts},"kernels":null}}'.encode()
    # The text has up to megabytes, so its brackets are added in the same step as the rest.
    kernels = ",".join(map(encoder_for(Kernel), image.kernels))
    return f'{{{facts},"kernels":[{kernels}]}}'.encode()


def write_inspection(
    out: BinaryIO, files: Iterable[tuple[Binary, Iterable[bytes]]], error: Callable[[], Problem | None]
) -> None:
    """Writes the whole object. Each file comes with its images' JSON; `error` is asked once all are written.

    Nothing is written before the first file has been opened, so that a failure to open it is still one object.
    """
    has_started = False
    for binary, images in files:
        out.write(b",\n" if has_started else _OPENING)
        has_started = True
        _write_binary(out, binary, images)
    if not has_started:
        out.write(_OPENING)
    problem = error()
    ending = f',"error":{json.dumps(plain(problem))}' if problem else ""
    out.write(f"]{ending}}}\n".encode())


def _write_binary(out: BinaryIO, binary: Binary, images: Iterable[bytes]) -> None:
    facts = members_encoder(Binary, without=("images", "problems"))(binary)
    out.write(f'{{{facts},"images":['.encode())
    for index, image in enumerate(images):
        out.write(b",\n" if index else b"\n")
        out.write(image)
    # The problems come last, since reading the images adds to them.
    out.write(f'],"problems":{encode(binary.problems)}}}'.encode())
