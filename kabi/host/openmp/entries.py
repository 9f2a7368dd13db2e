"""Offload entries: the table that gives each region id its kernel's name."""

from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import unpack
from kabi.host.dataflow.space import Space
from kabi.model.binary import Entry

# Address, name, size, flags, data.
_OLD = Struct("<QQQII")
# Reserved, version, flags, address, name, size, data.
_NEW = Struct("<QH2xIQQQQ8x")
_NEW_VERSION = 1

_LINK = 0x1
_CONSTRUCTOR = 0x2
_DESTRUCTOR = 0x4
_INDIRECT = 0x8
_REQUIRES = 0x10
# In the data of a `requires` entry.
_UNIFIED_SHARED_MEMORY = 0x8
_FUNCTION_KINDS = {0: "kernel", _CONSTRUCTOR: "constructor", _DESTRUCTOR: "destructor"}


class _Record(NamedTuple):
    address: int
    name_address: int
    size: int
    flags: int
    data: int
    # The bytes that the record itself takes.
    length: int


class Entries:
    """The entries of a file's tables."""

    def __init__(self, space: Space) -> None:
        self.found: list[Entry] = []
        # The kernel that each region id stands for.
        self.kernels: dict[int, str] = {}
        self._space = space

    def read(self, table: memoryview, section: str) -> None:
        """Adds the entries of one table, leaving out the linker's padding."""
        for record in _records(table, section, self._space):
            name = self._space.string(record.name_address)
            is_kernel = not record.flags and not record.size
            if is_kernel and name:
                self.kernels[record.address] = name
            if record.address or record.name_address or record.flags:
                is_unified = bool(record.flags & _REQUIRES and record.data & _UNIFIED_SHARED_MEMORY)
                self.found.append(Entry(name, _kind(record), record.size, section, record.length, is_unified))


def _records(table: memoryview, section: str, space: Space) -> Iterator[_Record]:
    offset = 0
    while offset < len(table):
        record = _new_record(table, offset, space) or _old_record(table, offset, section)
        yield record
        offset += record.length


def _new_record(table: memoryview, offset: int, space: Space) -> _Record | None:
    """The record at an offset, if it has the new form.

    clang 20 writes the new form under the old section name, so each entry is judged by its content.
    """
    if offset + _NEW.size > len(table):
        return None
    reserved, version, flags, address, name_address, size, data = _NEW.unpack_from(table, offset)
    if reserved != 0 or version != _NEW_VERSION or space.string(name_address) is None:
        return None
    return _Record(address, name_address, size, flags, data, _NEW.size)


def _old_record(table: memoryview, offset: int, section: str) -> _Record:
    address, name_address, size, flags, data = unpack(_OLD, table, offset, f"an entry of {section}")
    return _Record(address, name_address, size, flags, data, _OLD.size)


def _kind(record: _Record) -> str:
    if record.flags & _REQUIRES:
        return "requires"
    if record.flags & _INDIRECT:
        return "indirect"
    if record.size:
        return "link" if record.flags & _LINK else "variable"
    return _FUNCTION_KINDS.get(record.flags, "other")
