"""The msgpack note in which a code object describes its kernels.

The note is streamed, and each kernel's `.args` is stepped over and kept as bytes. A library has a few hundred
distinct argument lists among tens of thousands of kernels, so decoding each only once halves the time.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any

import msgpack

from kabi.images.kernels import KERNELS_CACHED, new_kernel, with_resources
from kabi.model.binary import Hidden, Kernel, Param, Resources
from kabi.model.errors import Damaged

_TYPES_BY_KIND = {"by_value": None, "global_buffer": "ptr", "dynamic_shared_pointer": "local ptr"}
_RESOURCE_KEYS = (b".vgpr_count", b".group_segment_fixed_size", b".private_segment_fixed_size", b".sgpr_count")
_shared_resources = lru_cache(maxsize=KERNELS_CACHED)(Resources)


def read_kernels(note: bytes, on_target: Callable[[bytes], None] | None) -> list[Kernel]:
    """The kernels of a note. `on_target`, if given, is called with the target that the note names."""
    return [_checked_kernel(fields) for fields in _kernel_maps(note, on_target)]


@contextmanager
def _decoding() -> Iterator[None]:
    """Goes around calls of msgpack alone, which reports bad input with Python's own errors."""
    try:
        yield
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise Damaged(f"the metadata note is not valid msgpack ({str(error) or 'it ends early'})") from None


def _kernel_maps(note: bytes, on_target: Callable[[bytes], None] | None) -> Iterator[dict[bytes, Any]]:
    target = None
    with _decoding():
        reader = msgpack.Unpacker(raw=True, use_list=False, max_buffer_size=max(len(note), 1))
        reader.feed(note)
        for _ in range(reader.read_map_header()):
            key = reader.unpack()
            if key == b"amdhsa.kernels":
                for _ in range(reader.read_array_header()):
                    yield _next_map(reader, note)
            elif key == b"amdhsa.target":
                target = reader.unpack()
            else:
                reader.skip()
    if on_target and target is not None:
        on_target(_valid(target, bytes, "amdhsa.target"))


def _next_map(reader: Any, note: bytes) -> dict[bytes, Any]:
    """The fields of the next kernel, with its `.args` still encoded."""
    fields: dict[bytes, Any] = {}
    encoded_args = None
    for pairs_left in reversed(range(reader.read_map_header())):
        key = reader.unpack()
        if key == b".args":
            start = reader.tell()
            reader.skip()
            encoded_args = note[start : reader.tell()]
            # Zipping one iterator with itself pairs the remaining keys and values without a loop in Python.
            rest = islice(reader, 2 * pairs_left)
            fields.update(zip(rest, rest, strict=True))
            break
        fields[key] = reader.unpack()
    fields[b".args"] = encoded_args
    return fields


def _checked_kernel(fields: dict[bytes, Any]) -> Kernel:
    descriptor = _valid(fields.get(b".symbol"), bytes, ".symbol")
    segment_size = _valid(fields.get(b".kernarg_segment_size"), int, ".kernarg_segment_size")
    max_threads = fields.get(b".max_flat_workgroup_size")
    if max_threads is not None:
        _valid(max_threads, int, ".max_flat_workgroup_size")
    required_threads = _extents(fields, b".reqd_workgroup_size")
    cluster = _extents(fields, b".cluster_dims")
    kernel = _declared_kernel(fields[b".args"], descriptor, segment_size, max_threads, required_threads, cluster)
    return with_resources(kernel, _checked_resources(fields))


def _checked_resources(fields: dict[bytes, Any]) -> Resources:
    for key in _RESOURCE_KEYS:
        count = fields.get(key, 0)
        # What `_valid` asks, without a call for each of a kernel's counts.
        if type(count) is not int or count < 0:
            raise _invalid(key.decode())
    registers, shared, fixed_stack, scalar_registers = map(fields.get, _RESOURCE_KEYS)
    stack = None if fields.get(b".uses_dynamic_stack") else fixed_stack
    return _shared_resources(registers, shared, stack, scalar_registers)


@lru_cache(maxsize=KERNELS_CACHED)
def _declared_kernel(
    encoded_args: bytes | None,
    descriptor: bytes,
    segment_size: int,
    max_threads: int | None,
    required_threads: tuple[int, ...] | None,
    cluster: tuple[int, ...] | None,
) -> Kernel:
    """All but the resources, which differ from target to target."""
    symbol = descriptor.decode(errors="backslashreplace").removesuffix(".kd")
    params: tuple[Param, ...] | None = ()
    hidden: tuple[Hidden, ...] | None = ()
    if encoded_args:
        params, hidden = _arguments(encoded_args)
    elif segment_size:
        # GCC gives the segment's size and does not say what is in it.
        params = hidden = None
    return new_kernel(
        symbol,
        params,
        hidden,
        segment_size=segment_size,
        max_threads=max_threads,
        required_threads=required_threads,
        cluster=cluster,
    )


def _extents(fields: dict[bytes, Any], key: bytes) -> tuple[int, ...] | None:
    """The block or cluster size that a kernel demands. Zeros mean that it demands none."""
    recorded = fields.get(key)
    if not recorded:
        return None
    name = key.decode()
    sizes = tuple(_valid(size, int, name) for size in _valid(recorded, tuple, name))
    return sizes if len(sizes) == 3 and all(sizes) else None


@lru_cache(maxsize=KERNELS_CACHED)
def _arguments(encoded: bytes) -> tuple[tuple[Param, ...], tuple[Hidden, ...]]:
    """The explicit and the hidden arguments of an `.args` list."""
    params = []
    hidden = []
    with _decoding():
        arguments = msgpack.unpackb(encoded, unicode_errors="backslashreplace")
    for argument in _valid(arguments, list, ".args"):
        _valid(argument, dict, ".args")
        kind = _valid(argument.get(".value_kind"), str, ".value_kind")
        offset = _valid(argument.get(".offset"), int, ".offset")
        size = _valid(argument.get(".size"), int, ".size")
        if kind.startswith("hidden_"):
            hidden.append(Hidden(kind, offset, size))
            continue
        type_name = _valid(argument.get(".type_name", ""), str, ".type_name") or _TYPES_BY_KIND.get(kind, kind)
        name = _valid(argument.get(".name", ""), str, ".name").removesuffix(".coerce")
        alignment = None if kind == "by_value" else size
        params.append(Param(offset, size, type_name, name or None, alignment))
    return tuple(params), tuple(hidden)


def _valid(value: Any, expected: type, key: str) -> Any:
    """Returns the value if it has exactly the expected type and is not negative, and raises otherwise."""
    if type(value) is not expected or (isinstance(value, int) and value < 0):
        raise _invalid(key)
    return value


def _invalid(key: str) -> Damaged:
    return Damaged(f"the metadata note has no valid {key}")
