"""A wheel, a conda package or another zip."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from kabi.formats.cursor import starts_with, text
from kabi.formats.entries import Entry, EntryType
from kabi.model.errors import KabiError
from kabi.scan import placeholders
from kabi.scan.content import Content, InMemory, Streamed
from kabi.scan.events import Unread
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, Setting
from kabi.scan.packages.listing import Listing, Tree
from kabi.scan.place import Place

if TYPE_CHECKING:
    from kabi.formats.zip import Zip

_FIRST_MEMBER = b"PK\x03\x04"
_END_OF_EMPTY_ZIP = b"PK\x05\x06"
_CONDA_TAR = r"(pkg|info)-[^/]*\.tar\.zst"
_CONDA_MARK = "metadata.json"
_LONGEST_TARGET = 4096


def is_zip(data: memoryview) -> bool:
    return starts_with(data, _FIRST_MEMBER) or starts_with(data, _END_OF_EMPTY_ZIP)


def members(node: Node, _: Context) -> list[Item]:
    from kabi.formats.zip import Zip

    data = node.content.whole()
    try:
        archive = Zip(data)
    except KabiError as error:
        if not (rest := _cut_conda_package(node.place, data)):
            raise
        return [*rest, Unread.rest_of(node.place, error)]
    return [*_files(node.place, archive), *_dangling_links(node.place, archive)]


def _files(place: Place, archive: "Zip") -> Iterator[Node]:
    from kabi.formats.zip import is_link

    is_conda = any(member.filename == _CONDA_MARK for member in archive.members)
    for member in archive.members:
        if not member.filename.endswith("/") and not is_link(member):
            content = Streamed(partial(archive.open, member), member.file_size)
            yield _node(place, member.filename, content, member.file_size, is_conda=is_conda)


def _node(place: Place, name: str, content: Content, size: int, *, is_conda: bool) -> Node:
    # The files that a conda package installs go by their own paths, as they do in its older form.
    if is_conda and re.fullmatch(_CONDA_TAR, name):
        return Node(place.unwrapped(), Setting.PACKED, content, size)
    return Node(place.member(name), Setting.MEMBER, content, size)


def _cut_conda_package(place: Place, data: memoryview) -> list[Node]:
    """The tars before the cut. A conda package stores them as they are, so they can be had without its directory."""
    from kabi.formats.zip import stored_members

    tars = [(name, member) for name, member in stored_members(data) if re.fullmatch(_CONDA_TAR, name)]
    return [_node(place, name, InMemory(member), len(member), is_conda=True) for name, member in tars]


def _dangling_links(place: Place, archive: "Zip") -> Iterator[Unread]:
    from kabi.formats.zip import is_link

    if not any(map(is_link, archive.members)):
        return
    listing = Listing()
    for member in archive.members:
        if not is_link(member):
            listing.add(Entry(member.filename, EntryType.FOLDER if member.filename.endswith("/") else EntryType.FILE))
            continue
        try:
            target = text(archive.open(member).read(_LONGEST_TARGET))
            listing.add(Entry(member.filename, EntryType.SYMBOLIC_LINK, target=target))
        except KabiError as error:
            yield Unread.rest_of(place.member(member.filename), error)
    tree = Tree()
    tree.unpack(listing)
    yield from placeholders.dangling_in(place, tree)
