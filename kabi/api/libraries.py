"""The libraries that a user names as judges."""

import os
from collections.abc import Iterable

from kabi.api.inspect import StrPath
from kabi.formats import ir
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
