"""One LLVM module from text or bitcode.

Both readers are written here, because llvmlite aborts the process on damaged bitcode and cannot read
the IR of any LLVM newer than its own.
"""

import re
from typing import TYPE_CHECKING

from kabi.formats.cursor import starts_with

if TYPE_CHECKING:
    from kabi.formats.ir.module import Module

BITCODE_MAGIC = b"BC\xc0\xde"
WRAPPER_MAGIC = b"\xde\xc0\x17\x0b"
# Text has no magic. After any byte order mark, blanks and comments, it starts with one of these statements.
_TEXT = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|;[^\n]*+)*+"
    rb"(?:source_filename *=|target +(?:datalayout|triple) *=|(?:define|declare) [^\n@]*@|%\S+ = type |@\S+ = )"
)


def is_bitcode(data: memoryview) -> bool:
    """Whether the data starts as bitcode does, bare or wrapped."""
    return starts_with(data, BITCODE_MAGIC) or starts_with(data, WRAPPER_MAGIC)


def is_module(data: memoryview) -> bool:
    """Whether the data starts as a module does, in either form."""
    return is_bitcode(data) or bool(_TEXT.match(data))


def read(data: memoryview) -> "Module":
    """The module that the data holds. Only the reader for its form is imported."""
    if is_bitcode(data):
        from kabi.formats.ir.bitcode.reader import read as read_bitcode

        return read_bitcode(data)
    from kabi.formats.ir.text.reader import read as read_text

    return read_text(data)
