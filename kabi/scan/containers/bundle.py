"""clang's offload bundle, plain and compressed."""

from collections.abc import Iterator

from kabi.formats import bundle
from kabi.formats.cursor import take
from kabi.model.errors import KabiError
from kabi.scan.containers.payload import check_apart, payload
from kabi.scan.kinds import Container, Context, without_offset
from kabi.scan.node import Item, Label, Node
from kabi.scan.place import Place


def _measure(data: memoryview) -> int:
    found, size = bundle.entries(data)
    for entry in _for_devices(found):
        take(data, entry.offset, entry.size, entry.id)
    return size


PLAIN = Container(bundle.MAGIC, _measure, {".hip_fatbin": False})
COMPRESSED = Container(bundle.COMPRESSED_MAGIC, bundle.compressed_size, {".hip_fatbin": False}, expansion=8)


def entries(node: Node, context: Context) -> Iterator[Item]:
    with without_offset():
        yield from _payloads(node.content.whole(), node.place, node.label, context)


def decompressed(node: Node, context: Context) -> Iterator[Item]:
    with without_offset():
        plain, _ = bundle.decompress(node.content.whole())
    return _payloads(plain, node.place.inside("decompressed"), node.label, context)


def _for_devices(found: list[bundle.Entry]) -> list[bundle.Entry]:
    return [entry for entry in found if entry.size and not entry.is_host]


def _payloads(data: memoryview, place: Place, label: Label, context: Context) -> Iterator[Item]:
    found, size = bundle.entries(data)
    devices = _for_devices(found)
    check_apart((data[entry.offset :][: entry.size] for entry in devices), size, context.table)
    for entry in devices:
        here = place.after(entry.offset)
        try:
            with without_offset():
                contents = take(data, entry.offset, entry.size, entry.id)
        except KabiError as error:
            yield here.problem(error)
        else:
            yield payload(contents, here, label, bundle.arch_of(entry.id))
