"""A rough copy of the runtime's mapping tables, which only decides what is hashed. The caller holds the mutex."""

from kabi.abi.openmp import bits
from kabi.jit.tracer.layout import Entry
from kabi.jit.tracer.native import libc
from kabi.jit.tracer.native.vectors import Vector, extend
from kabi.jit.words import Record, size_of, static

EVERY_DEVICE = -1
_FOREVER = 1 << 60


class Mapping(Record):
    device: int
    ptr: int
    size: int
    base: int
    references: int
    holds: int
    # The last call that hashed it, and where among that call's ranges.
    hashed_by: int
    hashed_at: int


_SIZE = size_of(Mapping)
# In the order of device and falling address, since both the stack and large allocations grow downwards.
_live = static("mappings", Vector)


def _place(device: int, ptr: int) -> Mapping:
    """The device's mapping that starts closest below or at an address, or else where that one would stand."""
    low = 0
    high = _live.size // _SIZE
    while low < high:
        middle = (low + high) // 2
        mapping = Mapping(_live.start + middle * _SIZE)
        if mapping.device < device or (mapping.device == device and mapping.ptr > ptr):
            low = middle + 1
        else:
            high = middle
    return Mapping(_live.start + low * _SIZE)


def _find_on(device: int, ptr: int, size: int) -> Mapping:
    below = _place(device, ptr)
    if below < _live.start + _live.size and below.device == device and ptr < below.ptr + below.size:
        return below
    above = Mapping(below - _SIZE)
    if below > _live.start and above.device == device and (above.ptr < ptr + size if size else above.base <= ptr):
        return above
    return Mapping(0)


def find(device: int, ptr: int, size: int) -> Mapping:
    """The mapping that a range meets, or that a pointer of size 0 belongs to. Null if there is none."""
    return _find_on(device, ptr, size) or _find_on(EVERY_DEVICE, ptr, size)


def _insert(device: int, ptr: int, size: int, base: int) -> Mapping:
    offset = _place(device, ptr) - _live.start
    if not extend(_live, _SIZE):
        return Mapping(0)
    mapping = Mapping(_live.start + offset)
    libc.memmove(mapping + _SIZE, mapping, _live.size - _SIZE - offset)
    libc.memset(mapping, 0, _SIZE)
    mapping.device = device
    mapping.ptr = ptr
    mapping.size = size
    mapping.base = base
    return mapping


def _remove(mapping: Mapping) -> None:
    _live.size -= _SIZE
    libc.memmove(mapping, mapping + _SIZE, _live.start + _live.size - mapping)


def pin(device: int, ptr: int, size: int) -> None:
    """Adds a mapping that no end removes."""
    mapping = _find_on(device, ptr, size) or _insert(device, ptr, size, ptr)
    if mapping:
        mapping.holds = _FOREVER


def unpin(device: int, ptr: int) -> None:
    mapping = _find_on(device, ptr, 1)
    if mapping:
        _remove(mapping)


def _is_member(entry: Entry) -> int:
    return entry.map_type >> bits.MEMBER_OF_SHIFT and not entry.map_type & bits.PTR_AND_OBJ


def enter(device: int, entry: Entry) -> None:
    if _is_member(entry):
        return
    mapping = find(device, entry.ptr, entry.size)
    if not mapping and entry.size > 0:
        mapping = _insert(device, entry.ptr, entry.size, entry.ptr if entry.map_type & bits.PTR_AND_OBJ else entry.base)
    if mapping and entry.map_type & bits.OMPX_HOLD:
        mapping.holds += 1
    elif mapping:
        mapping.references += 1


def leave(device: int, entry: Entry) -> None:
    mapping = find(device, entry.ptr, entry.size)
    if not mapping or _is_member(entry):
        return
    if entry.map_type & bits.OMPX_HOLD:
        mapping.holds -= mapping.holds > 0
    elif entry.map_type & bits.DELETE:
        mapping.references = 0
    else:
        mapping.references -= mapping.references > 0
    if not mapping.references and not mapping.holds:
        _remove(mapping)
