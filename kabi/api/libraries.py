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
from kabi.model.errors import Unsupported, located
from kabi.model.paths import with_slashes
from kabi.scan.source import open_bytes

Paths = StrPath | Iterable[StrPath]
_RELEASE = re.compile(r"(?:(?:llvm|libomptarget)[- ]?)?(?P<major>\d{1,3})(?:\.\d+)*", re.IGNORECASE)


def as_list(paths: Paths) -> list[str]:
    """One path or several, as a list."""
    if isinstance(paths, str | os.PathLike):
        return [with_slashes(paths)]
    return [with_slashes(path) for path in paths]


def read_device_library(path: str) -> Module:
    """Reads a device runtime, which is bitcode or IR."""
    with located(path=path):
        data = open_bytes(path)
        if not ir.is_module(data):
            raise Unsupported("a device library must be LLVM bitcode or IR, and this is neither")
        return ir.read(data)


def read_shared_library(path: str) -> elf.Elf:
    """Reads a host runtime, without loading it."""
    with located(path=path):
        data = open_bytes(path)
        library = elf.Elf(data) if starts_with(data, elf.MAGIC) else None
        if library is None or library.type != elf.ET_DYN:
            raise Unsupported("a runtime must be an ELF shared library, and this is none")
        # These are read on demand. Asking here has damage reported with the file's name.
        _ = library.defined_symbols
        library.dynamic_strings("soname")
        return library


def read_runtime(choice: StrPath | int) -> Runtime:
    """A libomptarget, identified without being loaded, or a release such as 19 or 19.1.7."""
    path = str(choice) if isinstance(choice, int) else with_slashes(choice)
    named = _RELEASE.fullmatch(path.strip())
    if named and not os.path.isfile(path):
        return Runtime(int(named["major"]))

    library = read_shared_library(path)
    sonames = library.dynamic_strings("soname")
    release = runtimes.identify(library.defined_symbols, sonames)
    if release is None:
        raise Unsupported("this is no libomptarget: it exports none of its launch functions", path=path)
    soname = sonames[0] if sonames else None
    return Runtime(release, path, soname)
