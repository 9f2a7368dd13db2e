"""The bytecode of NVIDIA's Tile IR: a header, then sections up to an end mark."""

from itertools import pairwise
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import Cursor, starts_with, text, unpack, unpack_table
from kabi.model.errors import Damaged, Unsupported

MAGIC = b"\x7fTileIR\0"
_HEADER = Struct("<8xBB2x")

# The ids of sections.
_END = 0
_STRINGS = 1
_FUNCTIONS = 2
_IS_ALIGNED = 0x80
_STRING_START = Struct("<I")

# Any release may change a function's record.
_OLDEST = (13, 1)
_NEWEST = (13, 5)
# From this version on, every entry has hints, and every function has attributes for its arguments.
_ALWAYS_WITH_ATTRIBUTES = (13, 5)
# A function's flags.
_IS_ENTRY = 2
_HAS_HINTS = 4

# The tags of attributes.
_INTEGER = 1
_BOOL = 3
_TYPE = 4
_STRING = 5
_ARRAY = 6
_DICTIONARY = 10
_HINTS = 11
_NUMBERS_BY_TAG = {_INTEGER: 2, _BOOL: 1, _TYPE: 1, _STRING: 1}
_DEEPEST_ATTRIBUTE = 8


class Module(NamedTuple):
    version: tuple[int, int]
    sections: dict[int, memoryview]
    # In bytes, with the end mark.
    size: int


def is_tile_ir(data: memoryview) -> bool:
    return starts_with(data, MAGIC)


def module(data: memoryview) -> Module:
    """The module that starts the data."""
    major, minor = unpack(_HEADER, data, 0, "the Tile IR header")
    cursor = Cursor(data, _HEADER.size, "a Tile IR section")
    sections = {}
    while (mark := cursor.integer(1)) != _END:
        length = cursor.leb128()
        if mark & _IS_ALIGNED:
            _align(cursor, cursor.leb128())
        section = mark & ~_IS_ALIGNED
        if section in sections:
            raise Damaged(f"the Tile IR has section {section} twice")
        sections[section] = cursor.take(length)
    return Module((major, minor), sections, cursor.offset)


def _align(cursor: Cursor, alignment: int) -> None:
    if not alignment:
        raise Damaged("a Tile IR section is aligned to 0 bytes")
    cursor.take(-cursor.offset % alignment)


def entry_names(module: Module) -> list[str] | None:
    """The names of the module's entries. None if its version, or one of its attributes, is not known."""
    if not _OLDEST <= module.version <= _NEWEST:
        return None
    if _FUNCTIONS not in module.sections:
        return []
    try:
        indexes = _entry_name_indexes(module)
    except Unsupported:
        return None
    strings = _strings(module)
    if len(set(indexes)) < len(indexes) or any(index >= len(strings) for index in indexes):
        raise Damaged("a Tile IR entry has no name of its own")
    return [text(strings[index]) for index in indexes]


def _entry_name_indexes(module: Module) -> list[int]:
    cursor = Cursor(module.sections[_FUNCTIONS], 0, "a Tile IR function")
    always_has_attributes = module.version >= _ALWAYS_WITH_ATTRIBUTES
    indexes = []
    for _ in range(cursor.leb128()):
        name = cursor.leb128()
        _signature = cursor.leb128()
        flags = cursor.integer(1)
        _location = cursor.leb128()
        if flags & _IS_ENTRY:
            indexes.append(name)
            if always_has_attributes or flags & _HAS_HINTS:
                _skip_attribute(cursor)
        if always_has_attributes:
            _skip_attribute(cursor)
        _body = cursor.take(cursor.leb128())
    return indexes


def _skip_attribute(cursor: Cursor, depth: int = 0) -> None:
    tag = cursor.leb128()
    if tag in _NUMBERS_BY_TAG:
        for _ in range(_NUMBERS_BY_TAG[tag]):
            cursor.leb128()
        return
    if tag not in (_ARRAY, _DICTIONARY, _HINTS) or depth > _DEEPEST_ATTRIBUTE:
        raise Unsupported(f"kabi cannot step over a Tile IR attribute with tag {tag}")
    for _ in range(cursor.leb128()):
        if tag != _ARRAY:
            _key = cursor.leb128()
        _skip_attribute(cursor, depth + 1)


def _strings(module: Module) -> list[memoryview]:
    if _STRINGS not in module.sections:
        return []
    cursor = Cursor(module.sections[_STRINGS], 0, "the Tile IR string table")
    count = cursor.leb128()
    _align(cursor, _STRING_START.size)
    table = cursor.take(count * _STRING_START.size)
    characters = cursor.data[cursor.offset :]
    bounds = [start for (start,) in unpack_table(_STRING_START, table, cursor.what)]
    bounds.append(len(characters))
    if bounds != sorted(bounds):
        raise Damaged("the Tile IR strings overlap, or lie outside their table")
    return [characters[start:end] for start, end in pairwise(bounds)]
