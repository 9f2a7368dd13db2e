"""A file that is nothing but an image, or containers of images."""

from collections.abc import Iterator

from kabi import images
from kabi.formats import bundle, ir
from kabi.formats.cursor import starts_with
from kabi.model.binary import Binary, Form
from kabi.model.errors import KabiError, collected
from kabi.scan.binaries import ir_module
from kabi.scan.binaries.record import begin, whole_file
from kabi.scan.content import InMemory
from kabi.scan.kinds import Context
from kabi.scan.node import FoundImage, Item, Label, Node, Read, Setting


def image(node: Node, _: Context) -> FoundImage:
    format = images.identify(node.content.head())
    assert format
    binary, _label = begin(node, "device image")
    return whole_file(node, binary, format)


def containers(node: Node, context: Context) -> Read:
    binary, label = begin(node, "container of device images", Form.DEVICE)
    return Read(binary, _parts(node, binary, label, context))


def _parts(node: Node, binary: Binary, label: Label, context: Context) -> Iterator[Item]:
    data = node.content.whole()
    binary.device_bytes += len(data)
    yield Node(node.place, Setting.SEQUENCE, InMemory(data), len(data), label)
    for host in _host_modules(data):
        binary.device_bytes -= len(host)
        with collected(binary.problems, "host", binary.path):
            yield from ir_module.read_host(host, node.place, binary, label, context)


def _host_modules(data: memoryview) -> list[memoryview]:
    """clang 14 bundles a program's bitcode with that of its devices."""
    if not starts_with(data, bundle.MAGIC):
        return []
    try:
        entries, _ = bundle.entries(data)
    except KabiError:
        # The walk of the bundle reports it.
        return []
    hosts = [data[entry.offset :][: entry.size] for entry in entries if entry.is_host]
    return [host for host in hosts if ir.is_module(host)]
