"""References to device images. Finding them reads only headers; nothing is decompressed until it is loaded."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import count, repeat
from typing import NamedTuple

from kabi import images
from kabi.formats import bundle, compression, fatbin, offload_binary
from kabi.formats.cursor import at, find_any, skip_zeros, starts_with, take
from kabi.model.binary import Binary, Image, ImageFormat
from kabi.model.errors import KabiError, nested
from kabi.scan.source import release

MAX_DEPTH = 8
TOO_DEEP = f"containers are nested more than {MAX_DEPTH} deep, which is kabi's limit"
CONTAINER_MAGICS = (fatbin.MAGIC, bundle.MAGIC, bundle.COMPRESSED_MAGIC, offload_binary.MAGIC)
_FATBIN_FORMATS: dict[int, ImageFormat] = {fatbin.PTX: "ptx", fatbin.CUBIN: "cubin", fatbin.LTO_IR: "lto-ir"}


class Reference(NamedTuple):
    """An image as its container describes it, and the way to its bytes."""

    image: Image
    load: Callable[[], memoryview]


@dataclass(frozen=True)
class Part:
    """A piece of work. Opening it gives references, or raises where the container was damaged."""

    where: str | None
    size: int
    open: Callable[[], Iterable["Reference | Part"]]
    # Whether its container names its target, so that listing it takes no reading.
    is_described: bool = False
    unit: int = 0


@dataclass
class Opened:
    binary: Binary
    parts: list[Part] = field(default_factory=list)
    units: Iterator[int] = field(default_factory=count)
    # Whether the file is one image, and so cannot be read at all if that is damaged.
    is_bare: bool = False


@dataclass(frozen=True)
class Place:
    """Where some bytes lie, and what their surroundings say about them."""

    section: str | None = None
    offset: int = 0
    unit: int = 0
    relocatable: bool | None = None
    depth: int = 0

    @property
    def where(self) -> str | None:
        return nested(self.section, at(self.offset))

    def after(self, offset: int, unit: int | None = None) -> "Place":
        unit = self.unit if unit is None else unit
        return Place(self.section, self.offset + offset, unit, self.relocatable, self.depth)

    def inside(self, what: str) -> "Place":
        return Place(nested(self.where, what), 0, self.unit, self.relocatable, self.depth + 1)


def damaged(error: KabiError, where: str | None) -> Part:
    def fail() -> Iterable[Reference]:
        raise KabiError(error.problem.message)

    return Part(where, 0, fail)


def is_container(data: memoryview) -> bool:
    return bytes(data[: len(bundle.MAGIC)]).startswith(CONTAINER_MAGICS)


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
            offset += 1 + next(find_any(data[offset + 1 :], CONTAINER_MAGICS), len(data))
        yield from found
        release(data)
        offset = skip_zeros(data, offset)


def in_container(data: memoryview, place: Place, add: Callable[[Part], None]) -> int:
    """Adds the parts of the container that starts the data, and returns its length."""
    if place.depth > MAX_DEPTH:
        raise KabiError(TOO_DEEP)
    if starts_with(data, fatbin.MAGIC):
        for entry in fatbin.entries(data):
            here = place.after(entry.offset)
            # The stated size only weighs the work, and is capped because it is not yet checked.
            size = max(len(entry.stored), min(entry.plain_size, 1 << 26))
            add(Part(here.where, size, partial(_fatbin, entry, here), True, place.unit))
        return fatbin.size(data)
    if starts_with(data, bundle.MAGIC):
        return _bundle(data, place, add)
    if starts_with(data, bundle.COMPRESSED_MAGIC):
        size = bundle.compressed_size(data)
        add(Part(place.where, 8 * size, partial(_compressed_bundle, data[:size], place), unit=place.unit))
        return size
    if not starts_with(data, offload_binary.MAGIC):
        raise KabiError(f"expected a container of device code, but found the bytes {data[:4].hex(' ')}")
    size = offload_binary.size(data)
    for member in offload_binary.members(data[:size]):
        arch = member.strings.get("arch")
        add(payload(member.payload, place.after(member.offset), arch if arch != "generic" else None))
    return size


def _fatbin(entry: fatbin.Entry, place: Place) -> Iterator[Reference]:
    format = _FATBIN_FORMATS.get(entry.kind)
    if format is None:
        raise KabiError(f"the {entry.arch} entry is of kind {entry.kind}, which kabi does not know")
    version = entry.version if format == "ptx" else None
    yield Reference(Image(format, entry.arch, place.where, place.unit, place.relocatable, version), entry.payload)


def _bundle(data: memoryview, place: Place, add: Callable[[Part], None]) -> int:
    entries, size = bundle.entries(data)
    for entry in (entry for entry in entries if entry.size and not entry.is_host):
        here = place.after(entry.offset)
        try:
            add(payload(take(data, entry.offset, entry.size, entry.id), here, bundle.arch_of(entry.id)))
        except KabiError as error:
            add(damaged(error, here.where))
            # The entry's own size is not to be trusted, so the bundle ends at the next one's magic.
            size = min(size, 1 + next(find_any(data[1:], CONTAINER_MAGICS), len(data)))
    return size


def _compressed_bundle(data: memoryview, place: Place) -> list[Part]:
    found: list[Part] = []
    _bundle(bundle.decompress(data)[0], place.inside("decompressed"), found.append)
    return found


def payload(data: memoryview, place: Place, arch: str | None = None) -> Part:
    """Bytes that should be one image, whatever their container calls them."""
    return Part(place.where, len(data), partial(_identified, data, place, arch or None), bool(arch), place.unit)


def _identified(data: memoryview, place: Place, arch: str | None) -> Iterator[Reference | Part]:
    if place.depth > MAX_DEPTH:
        raise KabiError(TOO_DEEP)
    if format := images.identify(data):
        yield Reference(Image(format, arch, place.where, place.unit, place.relocatable), lambda: data)
    elif is_container(data):
        yield from laid_end_to_end(data, place.inside("image"), repeat(place.unit))
    elif starts_with(data, compression.ZSTD_MAGIC):
        offset = 0
        while offset < len(data):
            frame, inner = compression.zstd_frame(data[offset:], 1)[0], place.after(offset).inside("decompressed")
            yield payload(compression.stream("zstd", frame, None)[0], inner, arch)
            offset = skip_zeros(data, offset + len(frame))
    else:
        raise KabiError(f"the image's format is unknown; it starts with the bytes {data[:4].hex(' ')}")
