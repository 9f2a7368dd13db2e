"""How LLVM names an OpenMP kernel and the symbols that belong to it."""

import re

PREFIX = "__omp_offloading_"
ENVIRONMENT_SUFFIX = "_kernel_environment"
EXEC_MODE_SUFFIX = "_exec_mode"
DEBUG_BODY_SUFFIX = "_debug__"

_KERNEL = re.compile(
    PREFIX + r"(?P<file>[0-9a-f]+_[0-9a-f]+)_(?P<function>.+)_l(?P<line>\d+)(?:_(?P<ordinal>\d{1,9}))?"
)


def parse(symbol: str) -> re.Match[str] | None:
    """The file, the enclosing function, the line, and which region of that line; None for any other symbol."""
    return _KERNEL.fullmatch(symbol)


def file_of(symbol: str) -> str | None:
    """The device and inode of a region's source file."""
    parts = parse(symbol)
    return parts["file"] if parts else None


def function_of(symbol: str) -> str | None:
    """The symbol of the function around a region."""
    parts = parse(symbol)
    return parts["function"] if parts else None
