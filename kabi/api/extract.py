"""`extract`: the device images as files."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kabi.api.inspect import StrPath, question
from kabi.formats.ir import is_bitcode
from kabi.images import FORMATS
from kabi.model.binary import Image
from kabi.model.errors import located, nested
from kabi.model.results import ExtractedFile, Extraction
from kabi.model.wording import counted
from kabi.scan.scanner import Scanner
from kabi.system.files import replace_file

_LONGEST_STEM = 100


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
    path, directory = os.fspath(path), os.fspath(directory)
    scanner, result, lto = Scanner(question(kernel, arch, False, deep), _contents), Extraction([], [], []), 0
    for scanned in scanner.scan(path):
        for image, contents in scanned.digests:
            lto += image.format == "lto-ir"
            if contents is not None:
                target = Path(directory, _name(scanned.binary.path, len(result.files) + 1, image, contents))
                with located(path=directory):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    replace_file(target, contents, durable=False)
                source = nested(scanned.binary.path, image.where) or path
                result.files.append(ExtractedFile(str(target), source, image.format, image.arch))
        result.problems += scanned.binary.problems
    if not result.problems:
        with located(path=path):
            scanner.check_matched()
    if lto:
        result.notes.append(f"{counted(lto, 'LTO-IR image')} not written: no tool takes one outside its fatbin")
    return result


def _contents(image: Image, data: memoryview | None) -> tuple[Image, bytes | None]:
    contents = None if data is None else bytes(data)
    # Embedded text ends in NULs, which ptxas refuses.
    return replace(image, kernels=None), contents.rstrip(b"\0") if contents and image.format == "ptx" else contents


def _name(source: str, number: int, image: Image, contents: bytes) -> str:
    """The number makes it distinct, and nothing from the input can make it a path or an option."""
    stem = _safe(re.split(r"[!/\\]", source)[-1]).lstrip(".-") or "image"
    suffix = "bc" if is_bitcode(memoryview(contents)) else FORMATS[image.format].suffix
    suffix = "o" if image.format == "host-elf" and image.relocatable else suffix
    return ".".join(filter(None, (stem, str(number), _safe(image.arch or ""), suffix)))


def _safe(text: str) -> str:
    return re.sub(r"[^\w.+-]|\.(?=\.)", "_", text, flags=re.ASCII)[:_LONGEST_STEM]
