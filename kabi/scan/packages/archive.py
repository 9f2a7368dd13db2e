"""`ar` archives: a static library, or a Debian package."""

from collections.abc import Iterator

from kabi.formats import ar
from kabi.formats.cursor import starts_with
from kabi.model.errors import Damaged, Elsewhere, KabiError
from kabi.scan.content import InMemory
from kabi.scan.events import Unread
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, Setting

_DEB_START = ar.MAGIC + b"debian-binary"
_DEB_FILES = "data.tar"


def is_archive(data: memoryview) -> bool:
    return starts_with(data, ar.MAGIC) or starts_with(data, ar.THIN_MAGIC)


def is_deb(data: memoryview) -> bool:
    return starts_with(data, _DEB_START)


def members(node: Node, _: Context) -> Iterator[Item]:
    data = node.content.whole()
    try:
        for name, member in ar.members(data):
            if member is None:
                raise Elsewhere("the members of a thin archive live elsewhere; inspect those files")
            yield Node(node.place.member(name, is_in_library=True), Setting.MEMBER, InMemory(member), len(member))
    except KabiError as error:
        yield Unread.rest_of(node.place, error)


def deb_contents(node: Node, _: Context) -> Iterator[Item]:
    """The files that it installs go by their own paths, whatever the tar around them is called."""
    has_files = False
    for name, member in ar.members(node.content.whole(), gives_cut_member=True):
        assert member is not None
        if name.startswith(_DEB_FILES):
            has_files = True
            yield Node(node.place.unwrapped(), Setting.PACKED, InMemory(member), len(member))
        else:
            yield Node(node.place.member(name), Setting.MEMBER, InMemory(member), len(member))
    if not has_files:
        raise Damaged(f"truncated or damaged: the package has no {_DEB_FILES}")
