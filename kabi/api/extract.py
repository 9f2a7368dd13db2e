"""`extract`: the device images as files."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kabi.api.inspect import StrPath, question
from kabi.formats import tile_ir
from kabi.formats.ir import is_bitcode
from kabi.images import FORMATS
from kabi.images.names import bare_names
from kabi.model.binary import Image
from kabi.model.errors import located, nested
from kabi.model.paths import with_slashes
from kabi.model.results import ExtractedFile, Extraction
from kabi.model.wording import counted
from kabi.scan.results import Scan, input_at
from kabi.system.files import replace_file

_LONGEST_STEM = 100
_LONGEST_KERNEL_NAME = 48
# Windows takes these for devices, whatever suffix follows.
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


def extract(
    path: StrPath,
    directory: StrPath,
    *,
    kernel: str | None = None,
    arch: str | Iterable[str] | None = None,
    deep: bool = False,
) -> Extraction:
    """Writes each device image into `directory`, which is made if need be, and nowhere else.

    With `kernel`, only the images that hold a matching kernel are written, each whole.
    """
    asked = replace(question(kernel, arch, targets=False, deep=deep), takes_args_file=False)
    scan = Scan([input_at(os.fspath(path))], asked, _contents)
    result = Extraction([], [], [])
    lto_images = 0
    for binary, found in scan:
        for image, contents in found:
            if image.format == "lto-ir":
                lto_images += 1
            elif contents is not None:
                target = Path(directory, _name(binary.path, len(result.files) + 1, image, contents))
                with located(path=os.fspath(directory)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    replace_file(target, contents, durable=False)
                source = nested(binary.path, image.where) or binary.path
                result.files.append(ExtractedFile(with_slashes(target), source, image.format, image.arch))
        result.problems += binary.problems
    if not result.problems:
        scan.check_matched()
    if lto_images:
        result.notes.append(f"{counted(lto_images, 'LTO-IR image')} not written: no tool takes one outside its fatbin")
    return result


def _contents(image: Image, data: memoryview | None) -> tuple[Image, bytes | None]:
    contents = None if data is None else bytes(data)
    if contents and image.format == "ptx":
        # Embedded text ends in NULs, which ptxas refuses.
        contents = contents.rstrip(b"\0")
    if contents and image.format == "tile-ir":
        # A fatbin pads what it does not compress.
        contents = contents[: tile_ir.module(memoryview(contents)).size]
    # SYCL can give each kernel an image, and then only the kernel tells thousands of files apart.
    is_named_by_kernel = image.is_sycl and len(image.kernels or ()) == 1
    return replace(image, kernels=image.kernels if is_named_by_kernel else None), contents


def _name(source: str, number: int, image: Image, contents: bytes) -> str:
    """A file name that the number makes distinct. Nothing from the input can make it a path or an option."""
    last_part = re.split(r"[!/\\]", source)[-1]
    stem = _safe(last_part).lstrip(".-") or "image"
    if sys.platform == "win32" and _DEVICE.match(stem):
        stem = f"_{stem}"
    kernel = bare_names(image.kernels[0].name)[-1][:_LONGEST_KERNEL_NAME] if image.kernels else ""
    parts = (stem, str(number), _safe(kernel).replace(".", "_"), _safe(image.arch or ""), _suffix(image, contents))
    return ".".join(part for part in parts if part)


def _suffix(image: Image, contents: bytes) -> str | None:
    if is_bitcode(memoryview(contents)):
        return "bc"
    if image.format == "host-elf" and image.relocatable:
        return "o"
    return FORMATS[image.format].suffix


def _safe(text: str) -> str:
    return re.sub(r"[^\w.+-]|\.(?=\.)", "_", text, flags=re.ASCII)[:_LONGEST_STEM]
