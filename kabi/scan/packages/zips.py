"""A wheel or another zip."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from kabi.formats.cursor import starts_with
from kabi.scan.content import HEAD_SIZE, Deferred
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, Setting

if TYPE_CHECKING:
    from zipfile import ZipInfo

    from kabi.formats.zip import Zip

_FIRST_MEMBER = b"PK\x03\x04"
_END_OF_EMPTY_ZIP = b"PK\x05\x06"


def is_zip(data: memoryview) -> bool:
    return starts_with(data, _FIRST_MEMBER) or starts_with(data, _END_OF_EMPTY_ZIP)


def members(node: Node, _: Context) -> Iterator[Item]:
    from kabi.formats.zip import Zip

    archive = Zip(node.content.whole())
    for entry in archive.members:
        content = Deferred(partial(_whole, archive, entry), partial(_head, archive, entry))
        yield Node(node.place.member(entry.filename), Setting.MEMBER, content, entry.file_size)


def _whole(archive: "Zip", entry: "ZipInfo") -> memoryview:
    return archive.read(entry, HEAD_SIZE, lambda _: True) or memoryview(b"")


def _head(archive: "Zip", entry: "ZipInfo") -> memoryview:
    heads: list[memoryview] = []
    archive.read(entry, HEAD_SIZE, lambda head: bool(heads.append(head)))  # type: ignore[func-returns-value]
    return heads[0]
