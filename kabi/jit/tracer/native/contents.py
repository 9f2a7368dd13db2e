"""Chooses the host ranges that a call may copy or may rely on, and hashes them before and after it."""

from kabi.abi.openmp import bits
from kabi.jit.tracer import layout
from kabi.jit.tracer.layout import Entry, Range
from kabi.jit.tracer.native import mappings
from kabi.jit.tracer.native.hashing import hash_of, word_at
from kabi.jit.tracer.native.mappings import Mapping
from kabi.jit.tracer.native.vectors import Vector, extend
from kabi.jit.words import WORD

# Stands for a hash that is still to be taken. Real ones are odd.
_WANTED = 2
_CAPTURED_POINTER = bits.LITERAL | bits.PTR_AND_OBJ
_FIRSTPRIVATE = bits.PRIVATE | bits.TO
# Smaller firstprivate data is how a kernel gets its arguments, and nobody would map it.
_LARGEST_ARGUMENT = 1024


def choose(ranges: Vector, entry: Entry, kind: int, device: int, stamp: int) -> None:
    """Adds the ranges of one entry. The mutex is held."""
    is_strided = entry.map_type & bits.NON_CONTIG
    mapping = mappings.find(device, entry.base, 0) if is_strided else mappings.find(device, entry.ptr, entry.size)
    may_copy = not mapping or entry.map_type & bits.ALWAYS or kind == layout.UPDATE or kind == layout.END
    before = entry.map_type & bits.TO and kind != layout.END
    after = entry.map_type & bits.FROM and kind != layout.BEGIN and may_copy
    if mapping:
        _want_mapping(ranges, mapping, after, stamp)
    is_whole = mapping and mapping.ptr == entry.ptr and mapping.size == entry.size
    if entry.size > 0 and (before or after) and not is_whole and not is_strided:
        _want(_new_range(ranges, entry.ptr, entry.size), before, after)


def choose_for_kernel(ranges: Vector, entry: Entry, device: int, stamp: int) -> None:
    """Adds what a launch's entry gives its kernel without mapping it: a pointer's target, or firstprivate data."""
    pointer = 0
    if entry.map_type & _CAPTURED_POINTER == _CAPTURED_POINTER:
        pointer = entry.ptr
    elif entry.map_type & (_FIRSTPRIVATE | bits.IMPLICIT) == _FIRSTPRIVATE and entry.size > _LARGEST_ARGUMENT:
        _want(_new_range(ranges, entry.ptr, entry.size), True, False)
    elif entry.map_type >> bits.MEMBER_OF_SHIFT and entry.size == WORD and mappings.find(device, entry.ptr, WORD):
        pointer = word_at(entry.ptr)
    if pointer:
        pointee = mappings.find(device, pointer, 0)
        if pointee:
            _want_mapping(ranges, pointee, False, stamp)


def _want_mapping(ranges: Vector, mapping: Mapping, after: int, stamp: int) -> None:
    if mapping.hashed_by != stamp:
        if not _new_range(ranges, mapping.ptr, mapping.size):
            return
        mapping.hashed_by = stamp
        mapping.hashed_at = ranges.size - layout.RANGE_SIZE
    _want(Range(ranges.start + mapping.hashed_at), True, after)


def _new_range(ranges: Vector, ptr: int, size: int) -> Range:
    new = Range(extend(ranges, layout.RANGE_SIZE))
    if new:
        new.ptr = ptr
        new.size = size
    return new


def _want(wanted: Range, before: int, after: int) -> None:
    if wanted and before and not wanted.before:
        wanted.before = _WANTED
    if wanted and after:
        wanted.after = _WANTED


def hash_before(ranges: Vector) -> None:
    for index in range(ranges.size // layout.RANGE_SIZE):
        wanted = Range(ranges.start + index * layout.RANGE_SIZE)
        if wanted.before == _WANTED:
            wanted.before = hash_of(wanted.ptr, wanted.size)


def hash_after(ranges: Vector) -> None:
    for index in range(ranges.size // layout.RANGE_SIZE):
        wanted = Range(ranges.start + index * layout.RANGE_SIZE)
        if wanted.after == _WANTED:
            wanted.after = hash_of(wanted.ptr, wanted.size)
