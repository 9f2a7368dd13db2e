"""A directory tree."""

# pathlib would respell what the user typed.
# ruff: noqa: PTH113, PTH114, PTH115, PTH116, PTH118

import os
import stat
from collections import deque
from collections.abc import Iterator
from functools import partial

from kabi.formats.entries import Entry, EntryType
from kabi.model.errors import Unreadable
from kabi.model.paths import with_slashes
from kabi.scan import placeholders
from kabi.scan.content import Content, Deferred, InMemory
from kabi.scan.events import Unread
from kabi.scan.kinds import Context
from kabi.scan.node import Item, Node, Setting
from kabi.scan.place import Place
from kabi.scan.source import open_bytes

_NOTHING = InMemory(memoryview(b""))
_OCI_MARK = "oci-layout"
_DOCKER_MARKS = ("manifest.json", "repositories")


def folder_at(path: str) -> Node:
    setting = Setting.IMAGE_FOLDER if _is_image(path) else Setting.FOLDER
    return Node(Place(path), setting, _NOTHING, 0)


def _is_image(folder: str) -> bool:
    def has(name: str) -> bool:
        return os.path.isfile(os.path.join(folder, name))

    return has(_OCI_MARK) or all(map(has, _DOCKER_MARKS))


def files(node: Node, _: Context) -> Iterator[Item]:
    found = _Files(node.place.file)
    yield from (_file(path, size) for path, size in sorted(found.sizes.items()))
    yield from map(folder_at, sorted(found.images))
    yield from found.unread


def image_files(node: Node, _: Context) -> Iterator[Item]:
    """A container image that was saved as a folder."""
    from kabi.scan.packages.container_image import Layers
    from kabi.scan.packages.listing import Listing, Tree

    root = node.place.file
    found = _Files(root)
    layers = Layers(node.place)
    listing = Listing()
    for path, size in sorted(found.sizes.items()):
        name = _name_in(root, path)
        listing.add(Entry(name, EntryType.FILE))
        yield layers.take(name, _file(path, size))
    for path, first_name in found.aliases.items():
        listing.add(Entry(_name_in(root, path), EntryType.HARD_LINK, target=_name_in(root, first_name)))
    tree = Tree()
    tree.unpack(listing)
    yield from layers.settled(tree)
    yield from map(folder_at, sorted(found.images))
    yield from found.unread


def _name_in(root: str, path: str) -> str:
    return with_slashes(os.path.relpath(path, root))


def _file(path: str, size: int) -> Node:
    # Reading a file that has no size, as those of /proc have, may never end.
    content: Content = Deferred(partial(open_bytes, path)) if size else _NOTHING
    return Node(Place(path), Setting.MEMBER, content, size)


class _Files:
    """Each file under a folder, once. Links are followed last, so that a file goes by its own name if it has one."""

    def __init__(self, root: str) -> None:
        self.sizes: dict[str, int] = {}
        # The other names of a file, and its first.
        self.aliases: dict[str, str] = {}
        self.images: list[str] = []
        self.unread: list[Unread] = []
        self._root = root
        self._first_names: dict[tuple[int, int | str], str] = {}
        self._links = deque([root])
        while self._links:
            self._add_tree(self._links.popleft())

    def _add_tree(self, top: str) -> None:
        # A loop, since a deep tree would overflow the stack.
        waiting = [top]
        while waiting:
            path = waiting.pop()
            try:
                waiting += reversed(self._add(path))
            except OSError as error:
                self._note(path, error)

    def _add(self, path: str) -> list[str]:
        """Takes note of one path, and returns those inside it that are no links."""
        status = os.stat(path)
        # Some of Windows' network and cloud drives give every file the number 0.
        identity = (status.st_dev, status.st_ino or os.path.realpath(path))
        first_name = self._first_names.setdefault(identity, path)
        if stat.S_ISREG(status.st_mode):
            if first_name == path:
                self.sizes[path] = status.st_size
            else:
                self.aliases[path] = first_name
        if not stat.S_ISDIR(status.st_mode) or first_name != path:
            return []
        with os.scandir(path) as listed:
            entries = sorted(listed, key=lambda entry: entry.name)
        has_mark = any(entry.name == _OCI_MARK or entry.name in _DOCKER_MARKS for entry in entries)
        if has_mark and path != self._root and not os.path.islink(path) and _is_image(path):
            self.images.append(path)
            return []
        self._links += (with_slashes(entry.path) for entry in entries if entry.is_symlink())
        return [with_slashes(entry.path) for entry in entries if not entry.is_symlink()]

    def _note(self, path: str, error: OSError) -> None:
        leads_nowhere = os.path.islink(path) and not isinstance(error, PermissionError)
        if not leads_nowhere:
            self.unread.append(Unread.rest_of(Place(path), Unreadable(error.strerror or str(error))))
        elif placeholders.is_binary_name(path):
            self.unread.append(placeholders.dangling(Place(path), os.readlink(path)))
