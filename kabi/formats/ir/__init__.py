"""One LLVM module from text or bitcode.

Both readers are written here, because llvmlite aborts the process on damaged bitcode and cannot read
the IR of any LLVM newer than its own.
"""

import re
from typing import TYPE_CHECKING

from kabi.formats.cursor import starts_with

if TYPE_CHECKING:
    from kabi.formats.ir.module import Module

BITCODE_MAGIC, WRAPPER_MAGIC = b"BC\xc0\xde", b"\xde\xc0\x17\x0b"
_TEXT = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|;[^\n]*+)*+"
    rb"(?:source_filename *=|target +(?:datalayout|triple) *=|(?:define|declare) [^\n@]*@|%\S+ = type |@\S+ = )"
)


def is_bitcode(data: memoryview) -> bool:
    return starts_with(data, BITCODE_MAGIC) or starts_with(data, WRAPPER_MAGIC)


def is_module(data: memoryview) -> bool:
    return is_bitcode(data) or bool(_TEXT.match(data))


def read(data: memoryview) -> "Module":
    from kabi.formats.ir import bitcode, text

    return bitcode.read(data) if is_bitcode(data) else text.read(data)
