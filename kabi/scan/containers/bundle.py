"""clang's offload bundle, plain and compressed."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kabi.formats import bundle
from kabi.formats.cursor import take
from kabi.model.errors import KabiError
from kabi.scan.containers.payload import check_apart, payload, with_footprint
from kabi.scan.kinds import Container, Context, without_offset
from kabi.scan.node import Item, Node
from kabi.scan.place import Place

if TYPE_CHECKING:
    from kabi.model.sizes import Footprint


def _measure(data: memoryview) -> int:
    found, size = bundle.entries(data)
    for entry in _for_devices(found):
        take(data, entry.offset, entry.size, entry.id)
    return size


PLAIN = Container(bundle.MAGIC, _measure, {".hip_fatbin": False})
COMPRESSED = Container(bundle.COMPRESSED_MAGIC, bundle.compressed_size, {".hip_fatbin": False}, expansion=8)


def entries(node: Node, context: Context) -> Iterator[Item]:
    with without_offset():
        yield from _payloads(node, node.content.whole(), node.place, context)


def decompressed(node: Node, context: Context) -> Iterator[Item]:
    with without_offset():
        plain, _ = bundle.decompress(node.content.whole())
    return _payloads(node, plain, node.place.inside("decompressed"), context)


def _for_devices(found: list[bundle.Entry]) -> list[bundle.Entry]:
    return [entry for entry in found if entry.size and not entry.is_host]


def _payloads(node: Node, data: memoryview, place: Place, context: Context) -> Iterator[Item]:
    found, size = bundle.entries(data)
    devices = _for_devices(found)
    check_apart((data[entry.offset :][: entry.size] for entry in devices), size, context.table)
    label = node.label
    weighed: dict[int, Footprint] = {}
    if context.question.sizes:
        from kabi.scan import footprints

        packing, weighed = footprints.of_bundle(node.content.whole(), data, devices, label, context.question.picks)
        label = label._replace(packing=packing)
    for index, entry in enumerate(devices):
        here = place.after(entry.offset)
        try:
            with without_offset():
                contents = take(data, entry.offset, entry.size, entry.id)
        except KabiError as error:
            yield here.problem(error)
        else:
            yield with_footprint(payload(contents, here, label, bundle.arch_of(entry.id)), weighed.get(index))
