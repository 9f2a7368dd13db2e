"""The records of a cubin's `.nv.info` and `.nv.compat` sections.

A record is a format byte, an attribute byte and a 16-bit value. In the sized format, that many bytes follow.
"""

import re
from functools import lru_cache
from struct import Struct
from typing import NamedTuple

from kabi.images.kernels import KERNELS_CACHED
from kabi.model.binary import Param
from kabi.model.errors import Damaged, Unsupported

_HEADER = Struct("<BBH")
_HEADER_SIZE = _HEADER.size
_FORMAT_EMPTY = 1
_FORMAT_BYTE = 2
_FORMAT_SHORT = 3
_FORMAT_SIZED = 4
_UNSIZED_FORMATS = bytes([_FORMAT_EMPTY, _FORMAT_BYTE, _FORMAT_SHORT])

_MAX_THREADS = 0x05
_REQUIRED_THREADS = 0x10
_KPARAM_INFO = 0x17
_CLUSTER = 0x3D
_KPARAM_INFO_V2 = 0x45
_LAUNCH_ATTRIBUTES = bytes([_MAX_THREADS, _REQUIRED_THREADS, _CLUSTER, _KPARAM_INFO, _KPARAM_INFO_V2])
# A record with one of those attributes: the attribute, and three words.
_LAUNCH_RECORD = Struct("<xB2xIII")

_FRAME_SIZE = 0x11
_MIN_STACK_SIZE = 0x12
_REGISTER_COUNT = 0x2F
_FUNCTION_ATTRIBUTES = bytes([_FRAME_SIZE, _MIN_STACK_SIZE, _REGISTER_COUNT])
_READ_ATTRIBUTES = frozenset(_LAUNCH_ATTRIBUTES + _FUNCTION_ATTRIBUTES)
# A module's record about one function: the header as one word, the index of the symbol, and the value.
_FUNCTION_RECORD = Struct("<III")

# The last word of a parameter's record holds its size and its address space, in one of two ways.
_SIZE_SHIFT = 18
_SPACE_SHIFT = 8
_SPACE_MASK = 0xF
_V2_SIZE_MASK = 0xFFFF
_V2_SPACE_SHIFT = 24
# The offset of a texture, sampler or surface reference, which takes no room.
_NO_OFFSET = 0xFFFF

_COMPAT_ARCH_SPECIFIC = 9
_ARCH_SPECIFIC_RECORD = bytes([_FORMAT_BYTE, _COMPAT_ARCH_SPECIFIC, 1])


class Layout(NamedTuple):
    """What a kernel's records say about its launch."""

    params: tuple[Param, ...]
    max_threads: int | None
    required_threads: tuple[int, int, int] | None
    cluster: tuple[int, int, int] | None


def _next_run_pattern(wanted_attributes: bytes, record: Struct) -> re.Pattern[bytes]:
    """A pattern that steps over other records, whole, and captures the next run of the wanted ones.

    With the cache on `layout`, it takes under half the time of a loop over the records. It must be anchored at
    a record, since a search could match inside one. It stops short at a record of an unusual size.
    """

    def size_and_bytes(size: int) -> bytes:
        return re.escape(size.to_bytes(2, "little")) + b".{%d}" % size

    attributes = re.escape(wanted_attributes)
    usual_sizes = b"|".join(size_and_bytes(size) for size in range(4, 68, 4))
    unsized = b"[%s]..." % _UNSIZED_FORMATS
    other = b"%c[^%s](?:%s)" % (_FORMAT_SIZED, attributes, usual_sizes)
    wanted = b"%c[%s]%s" % (_FORMAT_SIZED, attributes, size_and_bytes(record.size - _HEADER_SIZE))
    others = b"(?:%s|%s)*+" % (other, unsized)
    return re.compile(b"%s((?:%s)*+)%s" % (others, wanted, others), re.S)


def _function_header(attribute: int) -> int:
    size = _FUNCTION_RECORD.size - _HEADER_SIZE
    return int.from_bytes([_FORMAT_SIZED, attribute, size, 0], "little")


_NEXT_LAUNCH_RUN = _next_run_pattern(_LAUNCH_ATTRIBUTES, _LAUNCH_RECORD)
# Frame sizes stand between the others. Taking them too makes one long run of what would be one for each function.
_NEXT_FUNCTION_RUN = _next_run_pattern(_FUNCTION_ATTRIBUTES, _FUNCTION_RECORD)
_REGISTERS_HEADER = _function_header(_REGISTER_COUNT)
_STACK_HEADER = _function_header(_MIN_STACK_SIZE)


def launch_records(records: memoryview) -> bytes:
    """Those of a kernel's records that describe its launch, back to back."""
    return _captured(_NEXT_LAUNCH_RUN, records)


def registers_and_stacks(module_records: memoryview) -> tuple[dict[int, int], dict[int, int]]:
    """Each function's registers, and its stack with that of all it calls, by the index of its symbol."""
    rows = list(_FUNCTION_RECORD.iter_unpack(_captured(_NEXT_FUNCTION_RUN, module_records)))
    registers = {symbol: value for header, symbol, value in rows if header == _REGISTERS_HEADER}
    stacks = {symbol: value for header, symbol, value in rows if header == _STACK_HEADER}
    return registers, stacks


def _captured(next_run: re.Pattern[bytes], records: memoryview) -> bytes:
    wanted = b""
    offset = 0
    end = len(records)
    while offset < end:
        run = next_run.match(records, offset)
        assert run
        wanted += run[1]
        offset = run.end() if run.end() > offset else _skip_unusual(records, offset)
        # Most kernels have a list of offsets that is too long for the pattern. Stepping over it here spares calls.
        while offset + _HEADER_SIZE <= end:
            format, attribute, size = _HEADER.unpack_from(records, offset)
            following = offset + _HEADER_SIZE + size
            if format != _FORMAT_SIZED or attribute in _READ_ATTRIBUTES or following > end:
                break
            offset = following
    return wanted


def _skip_unusual(records: memoryview, offset: int) -> int:
    """The end of a record that the pattern did not take."""
    if offset + 1 < len(records) and records[offset + 1] in (_KPARAM_INFO, _KPARAM_INFO_V2):
        raise Damaged(f"the parameter record at {offset:#x} does not have 12 bytes")
    return _record_end(records, offset)


def _record_end(records: bytes | memoryview, offset: int) -> int:
    format = records[offset]
    end = offset + _HEADER_SIZE
    if format == _FORMAT_SIZED:
        end += int.from_bytes(records[offset + 2 : end], "little")
    if format < _FORMAT_EMPTY or end > len(records):
        raise Damaged(f"the .nv.info record at {offset:#x} has no format, or runs past its section")
    if format > _FORMAT_SIZED:
        raise Unsupported(f"the .nv.info record at {offset:#x} has format {format}, which kabi does not know")
    return end


def says_arch_specific(records: bytes) -> bool:
    """Whether a `.nv.compat` section gives the target the suffix a."""
    offset = 0
    while offset < len(records):
        if records.startswith(_ARCH_SPECIFIC_RECORD, offset):
            return True
        offset = _record_end(records, offset)
    return False


@lru_cache(maxsize=KERNELS_CACHED)
def layout(records: bytes) -> Layout:
    """Decodes the result of `launch_records`. Tens of thousands of kernels share a few hundred layouts."""
    numbered = []
    max_threads = None
    required_threads = None
    cluster = None
    for attribute, first, second, third in _LAUNCH_RECORD.iter_unpack(records):
        if attribute == _MAX_THREADS:
            max_threads = first * second * third
        elif attribute == _REQUIRED_THREADS:
            required_threads = (first, second, third)
        elif attribute == _CLUSTER:
            cluster = (first, second, third)
        else:
            offset, ordinal = divmod(second, 1 << 16)
            numbered.append((ordinal, _param(attribute, offset, third)))
    by_ordinal = dict(numbered)
    ordinals = range(len(numbered))
    if by_ordinal.keys() != set(ordinals):
        raise Damaged("a kernel's parameter records skip or repeat an ordinal")
    params = tuple(by_ordinal[ordinal] for ordinal in ordinals)
    return Layout(params, max_threads, required_threads, cluster)


def _param(attribute: int, offset: int, word: int) -> Param:
    if attribute == _KPARAM_INFO:
        size = word >> _SIZE_SHIFT
        space = (word >> _SPACE_SHIFT) & _SPACE_MASK
    else:
        size = word & _V2_SIZE_MASK
        space = word >> _V2_SPACE_SHIFT
    if offset == _NO_OFFSET and not size:
        return Param(None, 0)
    # Only a pointer has an address space, but a pointer need not have one.
    return Param(offset, size, "ptr" if space and size else None)
