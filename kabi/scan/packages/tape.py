"""Archives that are read once, front to back: tar, cpio, and the rpm around the latter."""

from collections.abc import Iterator

from kabi.formats import cpio, rpm, tar
from kabi.formats.cursor import starts_with
from kabi.formats.entries import Entry, EntryType
from kabi.model.errors import KabiError
from kabi.scan import placeholders
from kabi.scan.content import HEAD_SIZE, Content, InMemory, Streamed
from kabi.scan.events import Listed, Unread
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, Setting
from kabi.scan.packages.listing import Listing, Tree, clean


def is_empty_tar(head: memoryview) -> bool:
    """Whether the file is a few blocks of zeros, as the layer of a build step that changed nothing is."""
    return len(head) < HEAD_SIZE and tar.is_empty_tar(head)


def is_rpm(data: memoryview) -> bool:
    return starts_with(data, rpm.MAGIC)


def tar_members(node: Node, _: Context) -> Iterator[Item]:
    return _members(node, tar.entries(node.content.stream()))


def cpio_members(node: Node, _: Context) -> Iterator[Item]:
    return _members(node, cpio.entries(node.content.stream()))


def rpm_payload(node: Node, _: Context) -> Iterator[Item]:
    stream = node.content.stream()
    rpm.skip_to_payload(stream)
    yield Node(node.place.unwrapped(), Setting.PACKED, Streamed(lambda: stream), node.size)


def _members(node: Node, entries: Iterator[Entry]) -> Iterator[Item]:
    from kabi.scan.packages.container_image import Layers

    listing = Listing()
    layers = Layers(node.place)
    failure = None
    try:
        for entry in entries:
            listing.add(entry)
            if entry.type is EntryType.FILE:
                name = clean(entry.name)
                yield layers.take(name, Node(node.place.member(name), Setting.MEMBER, content_of(entry), entry.size))
    except KabiError as error:
        failure = Unread.rest_of(node.place, error, is_sound_in_layer=isinstance(error, tar.MissingEnd))
    tree = Tree()
    tree.unpack(listing)
    yield from layers.settled(tree)
    if failure:
        yield failure
    else:
        # Only the whole listing tells whether a link dangles.
        yield from placeholders.dangling_in(node.place, tree)
    yield Listed(node.place, listing)


def content_of(entry: Entry) -> Content:
    data = entry.data
    assert data is not None
    return InMemory(data) if isinstance(data, memoryview) else Streamed(lambda: data, entry.size)
