"""NVIDIA's fatbin."""

from collections.abc import Iterator

from kabi.formats import fatbin
from kabi.model.binary import ImageFormat
from kabi.model.errors import Unsupported
from kabi.scan.containers.payload import described
from kabi.scan.kinds import Container, Context, without_offset
from kabi.scan.node import FoundImage, Item, Node

_FORMATS: dict[int, ImageFormat] = {fatbin.PTX: "ptx", fatbin.CUBIN: "cubin", fatbin.LTO_IR: "lto-ir"}
# The stated size only weighs the work, and is capped because it is not yet checked.
_HEAVIEST = 64 << 20


def _measure(data: memoryview) -> int:
    for _ in fatbin.entries(data):
        pass
    return fatbin.size(data)


FATBIN = Container(fatbin.MAGIC, _measure, {".nv_fatbin": False, "__nv_relfatbin": True})


def entries(node: Node, _: Context) -> Iterator[Item]:
    with without_offset():
        for entry in fatbin.entries(node.content.whole()):
            place = node.place.after(entry.offset)
            format = _FORMATS.get(entry.kind)
            if format is None:
                message = f"the {entry.arch} entry is of kind {entry.kind}, which kabi does not know"
                yield place.problem(Unsupported(message))
                continue
            image = described(format, entry.arch, place, node.label)
            if format == "ptx":
                image.isa_version = entry.version
            size = max(len(entry.stored), min(entry.plain_size, _HEAVIEST))
            yield FoundImage(place, image, entry.payload, size)
