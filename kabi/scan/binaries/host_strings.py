"""The C++ symbols that a host file spells out in its read-only data, as it must to register a kernel."""

import re
from collections.abc import Iterable

from kabi.formats.cursor import text
from kabi.scan.binaries.sections import Section

_READ_ONLY_DATA = (".rodata", ".lrodata", ".rdata")
_SYMBOL = re.compile(rb"_Z[\w$.]+")


def spelled_symbols(data: memoryview, sections: Iterable[Section]) -> frozenset[str]:
    """Each string from its first "_Z" on."""
    found: set[bytes] = set()
    for section in sections:
        if section.size and section.name.startswith(_READ_ONLY_DATA):
            found.update(_SYMBOL.findall(data[section.offset :][: section.size]))
    return frozenset(map(text, found))
