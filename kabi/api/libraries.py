"""The libraries that a user names as judges."""

import os
import re
from collections.abc import Iterable

from kabi.abi.openmp import runtimes
from kabi.api.inspect import StrPath
from kabi.checks.request import Runtime
from kabi.formats import elf, ir
from kabi.formats.cursor import starts_with
from kabi.formats.ir.module import Module
from kabi.model.errors import KabiError, located
from kabi.scan.source import open_bytes

Paths = StrPath | Iterable[StrPath]


def as_list(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def read_device_library(path: str) -> Module:
    with located(path=path):
        data = open_bytes(path)
        if not ir.is_module(data):
            raise KabiError("a device library must be LLVM bitcode or IR, and this is neither")
        return ir.read(data)


def read_shared_library(path: str) -> elf.Elf:
    with located(path=path):
        data = open_bytes(path)
        if not starts_with(data, elf.MAGIC) or (file := elf.Elf(data)).type != elf.ET_DYN:
            raise KabiError("a runtime must be an ELF shared library, and this is none")
        # Read here, so that damage is reported with the file's name.
        _ = file.defined_symbols, file.dynamic_strings("soname")
        return file


def read_runtime(choice: StrPath | int) -> Runtime:
    """A libomptarget, identified without being loaded, or a release such as 19 or 19.1.7."""
    path = str(choice) if isinstance(choice, int) else os.fspath(choice)
    number = re.fullmatch(r"(?:(?:llvm|libomptarget)[- ]?)?(\d{1,3})(?:\.\d+)*", path.strip(), re.I)
    if number and not os.path.isfile(path):
        return Runtime(int(number[1]))
    library = read_shared_library(path)
    sonames = library.dynamic_strings("soname")
    release = runtimes.identify(library.defined_symbols, sonames)
    if release is None:
        raise KabiError("this is no libomptarget: it exports none of its launch functions", path=path)
    return Runtime(release, path, sonames[0] if sonames else None)
