"""One compressed file, which is often a tar."""

from collections.abc import Iterator

from kabi.formats import compressed_file
from kabi.scan.content import Streamed
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, Setting


def is_compressed(data: memoryview) -> bool:
    return compressed_file.method_of(data) is not None


def contents(node: Node, _: Context) -> Iterator[Item]:
    method = compressed_file.method_of(node.content.head())
    assert method
    content = Streamed(lambda: compressed_file.Decompressed(method, node.content.stream()))
    setting = Setting.PACKED if node.setting is Setting.PACKED else Setting.MEMBER
    yield Node(node.place.unwrapped(), setting, content, node.size)
