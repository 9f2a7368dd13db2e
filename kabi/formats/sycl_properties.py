"""The property sets of a SYCL image: what its kernels need of a device, and which arguments they lost."""

from functools import lru_cache
from struct import Struct
from typing import NamedTuple

from kabi.formats.cursor import take, unpack_table
from kabi.formats.loaded import Loaded
from kabi.formats.sycl import Descriptor
from kabi.model.errors import Damaged, PastLimit
from kabi.model.limits import MAX_ARGS, MAX_PROPERTY_SETS

# A name, and the begin and end of the properties.
_SET = Struct("<QQQ")
# A name, the address of the value, its type, and its size or else the number itself.
_PROPERTY = Struct("<QQI4xQ")
_NUMBER = 1
_BYTES = 2
# A byte array starts with the count of its bits.
_BIT_COUNT_SIZE = 8
_U32 = Struct("<I")
_U64 = Struct("<Q")
_DROPPED = "SYCL/kernel param opt"
_REQUIREMENTS = "SYCL/device requirements"
_DIMENSIONS = 3
_FIRST_NEGATIVE = 1 << 31
# A library's short values and tables are the same few, again and again.
_LONGEST_SHARED = 128


class Properties(NamedTuple):
    """What the compiler says of one image. It splits images so that all kernels of one have the same needs."""

    # The descriptor's, which says how aspects are numbered.
    version: int
    # By kernel, the indices of the arguments that it removed.
    dropped: dict[str, tuple[int, ...]]
    # None where the image has no requirements at all, as from an old compiler.
    aspects: tuple[int, ...] | None = None
    # The dimension that varies fastest comes first, as in OpenCL. In SYCL's source it is the last.
    group_size: tuple[int, int, int] | None = None
    sub_group_size: int | None = None
    # Whether it was built for a target such as intel_gpu_pvc. The runtime then gives it to no other device.
    names_its_device: bool = False


class _Value(NamedTuple):
    bits: int
    data: bytes


# The fields of `Properties` from the aspects on.
Requirements = tuple[tuple[int, ...], tuple[int, int, int] | None, int | None, bool]


def read(memory: Loaded, descriptor: Descriptor, known: dict[bytes, Requirements]) -> Properties:
    """`known` keeps one file's requirements by the bytes of their table, since thousands of images have the same."""
    rows = memory.table(_SET, descriptor.sets_begin, descriptor.sets_end, "the table of property sets")
    if descriptor.sets_end - descriptor.sets_begin > MAX_PROPERTY_SETS * _SET.size:
        raise PastLimit(f"the image has more than {MAX_PROPERTY_SETS} property sets, which is kabi's limit")
    sets = {memory.string(name, "a property set's name"): (begin, end) for name, begin, end in rows}
    # Every kernel takes some bytes of the image. Without this bound, images could all share one long table.
    most = descriptor.image_end - descriptor.image_begin
    masks = _properties(memory, *sets.get(_DROPPED, (0, 0)), most)
    dropped = {kernel: _set_bits(_value(memory, mask)) for kernel, mask in masks.items()}
    if _REQUIREMENTS not in sets:
        return Properties(descriptor.version, dropped)
    begin, end = sets[_REQUIREMENTS]
    if not 0 < end - begin <= _LONGEST_SHARED:
        return Properties(descriptor.version, dropped, *_requirements(memory, begin, end, most))
    table = bytes(memory.take(begin, end - begin, "a property set"))
    if table not in known:
        known[table] = _requirements(memory, begin, end, most)
    return Properties(descriptor.version, dropped, *known[table])


def _requirements(memory: Loaded, begin: int, end: int, most: int) -> Requirements:
    needs = _properties(memory, begin, end, most)

    def numbers(name: str, number: Struct) -> tuple[int, ...]:
        return _numbers(_value(memory, needs[name]).data, number) if name in needs else ()

    # Older compilers wrote 32-bit sizes, under the shorter name.
    sizes = numbers("reqd_work_group_size_uint64_t", _U64) or numbers("reqd_work_group_size", _U32)
    sub_group = numbers("reqd_sub_group_size", _U32)
    return numbers("aspects", _U32), group_size(sizes), sub_group_size(sub_group), "compile_target" in needs


def group_size(stated: tuple[int, ...]) -> tuple[int, int, int] | None:
    """All three dimensions, of which the compiler may give only the first."""
    if not stated:
        return None
    if len(stated) > _DIMENSIONS or min(stated) < 1:
        raise Damaged("the required work-group size is not one to three positive numbers")
    x, y, z = (*stated, 1, 1)[:_DIMENSIONS]
    return x, y, z


def sub_group_size(stated: tuple[int, ...]) -> int | None:
    """-1 asks for the device's primary size, whatever that is."""
    return stated[0] if stated and 0 < stated[0] < _FIRST_NEGATIVE else None


def _properties(memory: Loaded, begin: int, end: int, most: int) -> dict[str, list[int]]:
    """The other fields of each property of one set, by its name."""
    rows = memory.table(_PROPERTY, begin, end, "a property set")
    if end - begin > most * _PROPERTY.size:
        raise Damaged("a property set has more properties than its image has bytes")
    return {memory.string(name, "a property's name"): fields for name, *fields in rows}


def _value(memory: Loaded, fields: list[int]) -> _Value:
    address, type, size = fields
    if type == _NUMBER:
        return _Value(8 * _U32.size, _U64.pack(size)[: _U32.size])
    if type != _BYTES:
        raise Damaged(f"a property that should be a number or a byte array has the type {type}")
    stored = memory.take(address, size, "a property's value")
    return _shared_byte_array(bytes(stored)) if size <= _LONGEST_SHARED else _byte_array(stored)


def _byte_array(stored: memoryview) -> _Value:
    bits = int.from_bytes(stored[:_BIT_COUNT_SIZE], "little")
    data = take(stored, _BIT_COUNT_SIZE, (bits + 7) // 8, "a property's value")
    if bits > MAX_ARGS:
        raise PastLimit(f"a property has {bits:,} bits, and kabi's limit is {MAX_ARGS:,}")
    return _Value(bits, bytes(data))


@lru_cache(maxsize=1024)
def _shared_byte_array(stored: bytes) -> _Value:
    return _byte_array(memoryview(stored))


@lru_cache(maxsize=1024)
def _set_bits(mask: _Value) -> tuple[int, ...]:
    return tuple(index for index in range(mask.bits) if mask.data[index // 8] >> index % 8 & 1)


@lru_cache(maxsize=1024)
def _numbers(data: bytes, number: Struct) -> tuple[int, ...]:
    return tuple(each for (each,) in unpack_table(number, memoryview(data), "a device requirement"))
