"""Offload entries: the table that gives each region id its kernel's name."""

from collections.abc import Iterator
from struct import Struct

from kabi.formats.cursor import unpack
from kabi.host.dataflow.space import Space
from kabi.model.binary import Entry

_OLD = Struct("<QQQI4x")
_NEW = Struct("<QHHIQQQ16x")
_LINK, _INDIRECT, _REQUIRES = 1, 8, 16


def read_entries(table: memoryview, section: str, space: Space) -> Iterator[Entry]:
    """Also records each kernel's region id in the space."""
    offset = 0
    while offset < len(table):
        start = offset
        if _is_new_form(table[offset:], space):
            *_, flags, address, name_address, size = _NEW.unpack_from(table, offset)
            offset += _NEW.size
        else:
            address, name_address, size, flags = unpack(_OLD, table, offset, f"an entry of {section}")
            offset += _OLD.size
        name, kind = space.string(name_address), _kind(flags, size)
        if kind == "kernel" and name:
            space.regions[address] = name
        if address or name_address or flags:
            yield Entry(name, kind, size, section, offset - start)


def _is_new_form(data: memoryview, space: Space) -> bool:
    """clang 20 writes the new form under the old section name, so each entry is judged by its content."""
    if len(data) < _NEW.size:
        return False
    reserved, version, _, _, _, name_address, _ = _NEW.unpack_from(data)
    return reserved == 0 and version == 1 and space.string(name_address) is not None


def _kind(flags: int, size: int) -> str:
    for flag, kind in ((_REQUIRES, "requires"), (_INDIRECT, "indirect")):
        if flags & flag:
            return kind
    if size:
        return "link" if flags & _LINK else "variable"
    return {0: "kernel", 2: "constructor", 4: "destructor"}.get(flags, "other")
