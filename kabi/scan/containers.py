"""Containers of device images. Opening one reads only its headers."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import NamedTuple

from kabi import images
from kabi.formats import bundle, compression, fatbin, offload_binary
from kabi.formats.cursor import skip_zeros, starts_with, take
from kabi.model.binary import Image, ImageFormat
from kabi.model.errors import KabiError
from kabi.model.limits import MAX_CONTAINER_DEPTH
from kabi.scan.parts import TOO_DEEP, Part, Place, Reference, damaged
from kabi.scan.source import release

Add = Callable[[Part], None]
_FATBIN_FORMATS: dict[int, ImageFormat] = {fatbin.PTX: "ptx", fatbin.CUBIN: "cubin", fatbin.LTO_IR: "lto-ir"}


def _fatbin(data: memoryview, place: Place, add: Add) -> int:
    for entry in fatbin.entries(data):
        here = place.after(entry.offset)
        # The stated size only weighs the work, and is capped because it is not yet checked.
        size = max(len(entry.stored), min(entry.plain_size, 1 << 26))
        add(Part(here.where, size, partial(_fatbin_entry, entry, here), True, place.unit))
    return fatbin.size(data)


def _fatbin_entry(entry: fatbin.Entry, place: Place) -> Iterator[Reference]:
    format = _FATBIN_FORMATS.get(entry.kind)
    if format is None:
        raise KabiError(f"the {entry.arch} entry is of kind {entry.kind}, which kabi does not know")
    version = entry.version if format == "ptx" else None
    image = Image(format, entry.arch, place.where, place.unit, place.relocatable, version)
    image.awaits_link = bool(place.relocatable)
    yield Reference(image, entry.payload)


def _bundle(data: memoryview, place: Place, add: Add) -> int:
    entries, size = bundle.entries(data)
    entries = [entry for entry in entries if entry.size and not entry.is_host]
    _check_apart((data[entry.offset :][: entry.size] for entry in entries), size)
    for entry in entries:
        here = place.after(entry.offset)
        try:
            add(payload(take(data, entry.offset, entry.size, entry.id), here, bundle.arch_of(entry.id)))
        except KabiError as error:
            add(damaged(error, here.where))
            # The entry's own size is not to be trusted, so the bundle ends at the next one's magic.
            size = _next_container(data[:size], 1)
    return size


def _compressed_bundle(data: memoryview, place: Place, add: Add) -> int:
    def opened() -> list[Part]:
        found: list[Part] = []
        _bundle(bundle.decompress(data[:size])[0], place.inside("decompressed"), found.append)
        return found

    size = bundle.compressed_size(data)
    add(Part(place.where, 8 * size, opened, unit=place.unit))
    return size


def _offload_binary(data: memoryview, place: Place, add: Add) -> int:
    size = offload_binary.size(data)
    members = offload_binary.members(data[:size])
    _check_apart((member.payload for member in members), size)
    for member in members:
        arch = member.strings.get("arch")
        add(payload(member.payload, place.after(member.offset), arch if arch != "generic" else None))
    return size


def _check_apart(payloads: Iterable[memoryview], size: int) -> None:
    """Entries that share one inner container would multiply the work at every level."""
    if sum(len(each) for each in payloads if is_container(each)) > size:
        raise KabiError("the containers inside this one overlap")


class Container(NamedTuple):
    magic: bytes
    # Adds the parts of the container that starts the data, and returns its length.
    read: Callable[[memoryview, Place, Add], int]
    # The sections that hold it, and whether their code still needs a device link.
    sections: dict[str, bool | None]


_CONTAINERS = (
    Container(fatbin.MAGIC, _fatbin, {".nv_fatbin": False, "__nv_relfatbin": True}),
    Container(bundle.MAGIC, _bundle, {".hip_fatbin": False}),
    Container(bundle.COMPRESSED_MAGIC, _compressed_bundle, {".hip_fatbin": False}),
    Container(offload_binary.MAGIC, _offload_binary, {".llvm.offloading": None}),
)
MAGICS = tuple(container.magic for container in _CONTAINERS)
# PE cuts a section's name to 8 bytes.
SECTIONS = {
    spelling: relocatable
    for container in _CONTAINERS
    for name, relocatable in container.sections.items()
    for spelling in (name, name[:8])
}
_ANY_MAGIC = re.compile(b"|".join(map(re.escape, MAGICS)))


def is_container(data: memoryview) -> bool:
    return bool(_ANY_MAGIC.match(data))


def _next_container(data: memoryview, start: int) -> int:
    found = _ANY_MAGIC.search(data, start)
    return found.start() if found else len(data)


def _check_depth(place: Place) -> None:
    if place.depth >= MAX_CONTAINER_DEPTH:
        raise KabiError(TOO_DEEP)


def in_container(data: memoryview, place: Place, add: Add) -> int:
    """Adds the parts of the container that starts the data, and returns its length."""
    _check_depth(place)
    for container in _CONTAINERS:
        if starts_with(data, container.magic):
            return container.read(data, place, add)
    raise KabiError(f"expected a container of device code, but found the bytes {data[:4].hex(' ')}")


def laid_end_to_end(data: memoryview, place: Place, units: Iterator[int]) -> Iterator[Part]:
    """The containers of a section or a file, each a unit. After a damaged one, the next is found by its magic."""
    offset, shared = skip_zeros(data, 0), None
    while offset < len(data):
        # Each target of an offload program has a container of its own, and the runtime picks among them all.
        is_offload = starts_with(data, offload_binary.MAGIC, offset)
        unit = shared if is_offload and shared is not None else next(units)
        shared = unit if is_offload else shared
        here, found = place.after(offset, unit), list[Part]()
        try:
            offset += in_container(data[offset:], here, found.append)
        except KabiError as error:
            found.append(damaged(error, here.where))
            offset = _next_container(data, offset + 1)
        yield from found
        release(data)
        offset = skip_zeros(data, offset)


def payload(data: memoryview, place: Place, arch: str | None = None) -> Part:
    """Bytes that should be one image, whatever their container calls them."""
    return Part(place.where, len(data), partial(_identified, data, place, arch or None), bool(arch), place.unit)


def _identified(data: memoryview, place: Place, arch: str | None) -> Iterator[Reference | Part]:
    if format := images.identify(data):
        yield Reference(Image(format, arch, place.where, place.unit, place.relocatable), lambda: data)
    elif is_container(data):
        yield from laid_end_to_end(data, place.inside("image"), repeat(place.unit))
    elif starts_with(data, compression.ZSTD_MAGIC):
        offset = 0
        while offset < len(data):
            frame, inner = compression.zstd_frame(data[offset:], 1)[0], place.after(offset).inside("decompressed")
            _check_depth(inner)
            yield payload(compression.whole_frame(frame), inner, arch)
            offset = skip_zeros(data, offset + len(frame))
    else:
        raise KabiError(f"the image's format is unknown; it starts with the bytes {data[:4].hex(' ')}")
