"""The descriptors through which a SYCL runtime finds a program's device images."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import take
from kabi.formats.loaded import POINTER_SIZE, Loaded
from kabi.model.errors import Damaged

# The version, the kind of offload, which is 4 for SYCL, and the image's format.
_HEADER = re.compile(rb"[\x01-\x03]\0\x04[\0-\x07]\0{4}")
# The target, and the begin and end of the image and of its property sets. Version 3 has no manifest.
_WITH_MANIFEST = Struct("<8xQ16x16xQQ16xQQ")
_RECORDS = {1: _WITH_MANIFEST, 2: _WITH_MANIFEST, 3: Struct("<8xQ16xQQ16xQQ")}
_TARGET = re.compile(rb"(<unknown>|[a-z][\w.+-]{2,62})\0")
_LONGEST_TARGET = 64
# What one link registers: a version, a count, a pointer to that many descriptors, and two null pointers.
_LIST_HEADER = re.compile(rb"\x01\0(?=..\0{4}.{8}\0{16})", re.S)
_LIST = Struct("<2xH4xQ")


class Descriptor(NamedTuple):
    """One image. Only its target has been checked."""

    address: int
    size: int
    version: int
    target: str
    image_begin: int
    image_end: int
    sets_begin: int
    sets_end: int


def descriptors(memory: Loaded) -> list[Descriptor]:
    """Every descriptor, by address. They are found by their shape, so that damage to one costs no other."""
    found = []
    targets: dict[int, str | None] = {}
    for address, data in _aligned_matches(memory, _HEADER):
        record = _RECORDS[data[0]]
        if len(data) < record.size:
            continue
        target_address, *pointers = record.unpack_from(data)
        if target_address not in targets:
            targets[target_address] = _target(memory, target_address)
        if target := targets[target_address]:
            found.append(Descriptor(address, record.size, data[0], target, *pointers))
    return sorted(found)


def missing(memory: Loaded, found: list[Descriptor]) -> int:
    """How many more descriptors the file's own lists count."""
    addresses = [each.address for each in found]
    lost = 0
    for _, data in _aligned_matches(memory, _LIST_HEADER):
        count, begin = _LIST.unpack(take(data, 0, _LIST.size, "a list of SYCL images"))
        first = bisect_left(addresses, begin)
        if first == len(found):
            continue
        size = found[first].size
        # Other data can look like a list, but will not point at a descriptor or at the place just before one.
        if addresses[first] in (begin, begin + size):
            lost += max(0, count - (bisect_left(addresses, begin + count * size) - first))
    return lost


def _aligned_matches(memory: Loaded, pattern: re.Pattern[bytes]) -> Iterator[tuple[int, memoryview]]:
    """The address of each record that starts so, and the bytes from there on."""
    for area in memory.areas:
        if not area.has_pointers:
            continue
        for match in pattern.finditer(area.data):
            address = area.address + match.start()
            if address % POINTER_SIZE == 0:
                yield address, area.data[match.start() :]


def _target(memory: Loaded, address: int) -> str | None:
    try:
        area = memory.area_of(address, 1, "the target")
    except Damaged:
        return None
    start = address - area.address
    match = _TARGET.match(area.data[start : start + _LONGEST_TARGET]) if address else None
    return str(match[1], "ascii") if match else None
