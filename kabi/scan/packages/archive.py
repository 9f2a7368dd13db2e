"""A static library."""

from collections.abc import Iterator

from kabi.formats import ar
from kabi.formats.cursor import starts_with
from kabi.model.errors import KabiError
from kabi.scan.content import InMemory
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, Setting, Unread


def is_archive(data: memoryview) -> bool:
    return starts_with(data, ar.MAGIC) or starts_with(data, ar.THIN_MAGIC)


def members(node: Node, _: Context) -> Iterator[Item]:
    data = node.content.whole()
    try:
        for name, member in ar.members(data):
            if member is None:
                raise KabiError("the members of a thin archive live elsewhere; inspect those files")
            yield Node(node.place.member(name, is_in_library=True), Setting.MEMBER, InMemory(member), len(member))
    except KabiError as error:
        yield Unread.rest_of(node.place, error)
