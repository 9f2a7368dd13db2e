"""NVIDIA's fatbin."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from kabi.formats import fatbin
from kabi.formats.cursor import take
from kabi.model.binary import ImageFormat
from kabi.model.errors import KabiError, Unsupported
from kabi.scan.containers.payload import described
from kabi.scan.kinds import Container, Context, without_offset
from kabi.scan.node import FoundImage, Item, Label, Node
from kabi.scan.place import Place

if TYPE_CHECKING:
    from kabi.model.sizes import Footprint

_Footprints = dict[tuple[int, int], "Footprint"]
_FORMATS: dict[int, ImageFormat] = {
    fatbin.PTX: "ptx",
    fatbin.CUBIN: "cubin",
    fatbin.LTO_IR: "lto-ir",
    fatbin.RELOCATABLE_PTX: "ptx",
    fatbin.TILE_IR: "tile-ir",
}
# The stated size only weighs the work, and is capped because it is not yet checked.
_HEAVIEST = 64 << 20


def _measure(data: memoryview) -> int:
    for _ in fatbin.entries(data):
        pass
    return fatbin.size(data)


FATBIN = Container(fatbin.MAGIC, _measure, {".nv_fatbin": False, "__nv_relfatbin": True})


class _Stream:
    """A concatenated entry's payload, which is decompressed once for members that are read in a row."""

    def __init__(self, entry: fatbin.Entry) -> None:
        self._entry = entry

    def part(self, member: fatbin.Member) -> memoryview:
        payload = _latest.get(self)
        if payload is None:
            _latest.clear()
            payload = self._entry.payload()
            _latest[self] = payload
        return take(payload, member.offset, member.size, f"the {member.arch} image")


# The walk holds all the streams of a library at once, so only the latest keeps its bytes.
_latest: WeakKeyDictionary[_Stream, memoryview] = WeakKeyDictionary()


def entries(node: Node, context: Context) -> Iterator[Item]:
    weighed: _Footprints = {}
    if context.question.sizes:
        from kabi.scan import footprints

        weighed = footprints.of_fatbin(node.content.whole(), node.label, _FORMATS, context.question.picks)
    with without_offset():
        for entry in fatbin.entries(node.content.whole()):
            place = node.place.after(entry.offset)
            if entry.kind == fatbin.CONCATENATED:
                yield from _members(entry, place, node.label, weighed)
            else:
                size = max(len(entry.stored), min(entry.plain_size, _HEAVIEST))
                footprint = weighed.get((entry.offset, 0))
                yield _found(entry, place, node.label, entry.payload, size, entry.is_zstd, footprint)


def _members(entry: fatbin.Entry, place: Place, label: Label, weighed: _Footprints) -> Iterator[Item]:
    stream = _Stream(entry)
    inside = place.inside("concatenated")
    try:
        with without_offset():
            for member in fatbin.members(entry):
                load = partial(stream.part, member)
                size = min(member.size, _HEAVIEST)
                footprint = weighed.get((entry.offset, member.offset))
                yield _found(member, inside.after(member.offset), label, load, size, entry.is_zstd, footprint)
    except KabiError as error:
        yield place.problem(error)


def _found(
    entry: fatbin.Entry | fatbin.Member,
    place: Place,
    label: Label,
    load: Callable[[], memoryview],
    size: int,
    is_zstd: bool,
    footprint: "Footprint | None",
) -> Item:
    format = _FORMATS.get(entry.kind)
    if format is None:
        return place.problem(Unsupported(f"the {entry.arch} entry is of kind {entry.kind}, which kabi does not know"))
    image = described(format, entry.arch, place, label)
    image.is_zstd_entry = is_zstd
    image.footprint = footprint
    if format == "ptx":
        image.isa_version = entry.version
    if entry.kind == fatbin.RELOCATABLE_PTX:
        image.relocatable = True
        image.is_spare = True
    return FoundImage(place, image, load, size, properties=label.properties)
