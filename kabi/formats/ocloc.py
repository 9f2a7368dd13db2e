"""The `ar` archive in which ocloc leaves code for several GPUs. It does not state its length."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kabi.formats import ar
from kabi.formats.cursor import at, take, text
from kabi.model.errors import Damaged

_FILLER_PREFIX = "pad_"
# Fillers align the members, and the first member always needs one.
MAGIC = ar.MAGIC + b"pad_0/"
GENERIC_IR = "generic_ir"
# A member's header, with its name and size. ocloc leaves each date, owner and group at 0.
_HEADER = re.compile(rb"([\w. /-]{16})0 {11}0 {5}0 {5}[\d ]{8}(?=[\d ]{10}`\n)(\d+) *`\n")
_HEADER_OR_ARCHIVE = re.compile(rb"0 {11}0 {5}0 {5}[\d ]{18}`\n|" + re.escape(ar.MAGIC))
_NAME_SIZE = 16


class Member(NamedTuple):
    name: str
    offset: int
    size: int
    # Whether the next header is not where this one says, but further ones follow.
    is_before_damage: bool

    @property
    def is_filler(self) -> bool:
        return self.name.startswith(_FILLER_PREFIX)

    @property
    def target(self) -> str:
        """The name without the width of a pointer, which starts 64.12.60.7 and 64.dg2. `ocloc concat` gives none."""
        return self.name.removeprefix("64.").removeprefix("32.")

    def contents(self, archive: memoryview) -> memoryview:
        return take(archive, self.offset, self.size, f"the member {self.name}")


def members(data: memoryview) -> Iterator[Member]:
    """The members of the archive that starts the data. After a damaged header, the next is found by its form."""
    header = _HEADER.match(data, len(ar.MAGIC))
    if header is None:
        raise Damaged("a member's header is damaged", at(len(ar.MAGIC)))
    while header:
        name = text(header[1]).partition("/")[0].rstrip()
        start = header.end()
        size = int(header[2])
        following = _HEADER.match(data, start + size + size % 2)
        is_before_damage = False
        if following is None and (following := _next_header(data, start)):
            is_before_damage = True
            size = min(size, following.start() - start)
        yield Member(name, start, size, is_before_damage)
        header = following


def _next_header(data: memoryview, start: int) -> re.Match[bytes] | None:
    """The first sound header from the offset on, unless another archive comes before it."""
    for found in _HEADER_OR_ARCHIVE.finditer(data, start):
        if found[0] == ar.MAGIC:
            break
        if header := _HEADER.match(data, max(start, found.start() - _NAME_SIZE)):
            return header
    return None


def size(data: memoryview) -> int:
    """The length of the archive that starts the data."""
    *_, last = members(data)
    last.contents(data)
    return min(len(data), last.offset + last.size + last.size % 2)
