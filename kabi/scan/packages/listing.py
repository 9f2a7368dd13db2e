"""The names in a package, as the tree that unpacking it would make."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from kabi.formats.entries import Entry, EntryType

# Linux follows as many.
_MOST_LINKS = 40
_WHITEOUT = ".wh."
_OPAQUE_WHITEOUT = ".wh..wh..opq"


def clean(name: str) -> str:
    """A member's name from the package's root, however it was spelled: `./lib//x` is `lib/x`."""
    return posixpath.normpath("/" + name).lstrip("/")


class Leaf(NamedTuple):
    """Anything but a folder."""

    name: str
    # Of a symbolic link.
    target: str | None
    # The entry that has its bytes: the number of its layer, and its name there.
    origin: tuple[int, str]


Folder = dict[str, "Folder | Leaf"]


class Listing:
    """The entries of one package, in order and without their bytes."""

    def __init__(self) -> None:
        self.entries: list[tuple[str, EntryType, str]] = []

    def add(self, entry: Entry) -> None:
        self.entries.append((clean(entry.name), entry.type, entry.target))


class Tree:
    """What is left after unpacking some listings over each other."""

    def __init__(self) -> None:
        self._root: Folder = {}

    def unpack(self, listing: Listing, layer: int = 0) -> None:
        for name, type, target in listing.entries:
            if not name:
                continue
            *folders, last = name.split("/")
            parent = self._made(folders)
            if type is EntryType.FOLDER:
                if not isinstance(parent.get(last), dict):
                    parent[last] = {}
            elif type is EntryType.SYMBOLIC_LINK:
                parent[last] = Leaf(name, target, (layer, name))
            elif type is EntryType.HARD_LINK:
                parent[last] = self._hard_link(name, clean(target), layer)
            else:
                parent[last] = Leaf(name, None, (layer, name))

    def apply_layer(self, listing: Listing, layer: int) -> None:
        """Unpacks a container image's layer. Its whiteouts delete only what lower layers left."""
        rest = Listing()
        for entry in listing.entries:
            *folders, last = entry[0].split("/")
            if last == _OPAQUE_WHITEOUT:
                self._made(folders).clear()
            elif last.startswith(_WHITEOUT):
                self._made(folders).pop(last.removeprefix(_WHITEOUT), None)
            else:
                rest.entries.append(entry)
        self.unpack(rest, layer)

    def _made(self, folders: list[str]) -> Folder:
        folder = self._root
        for name in folders:
            inner = folder.get(name)
            if not isinstance(inner, dict):
                inner = folder[name] = {}
            folder = inner
        return folder

    def _hard_link(self, name: str, target: str, layer: int) -> Leaf:
        found = self.find(target)
        if isinstance(found, Leaf):
            return Leaf(name, None, found.origin)
        # It dangles, as a symbolic link to that name would.
        return Leaf(name, "/" + target, (layer, name))

    def find(self, path: str) -> Folder | Leaf | None:
        """What a path leads to, through any links. An absolute link starts at the package's root."""
        trail = [self._root]
        waiting = path.split("/")[::-1]
        links = 0
        while waiting:
            name = waiting.pop()
            if name in ("", "."):
                continue
            if name == "..":
                del trail[max(1, len(trail) - 1) :]
                continue
            found = trail[-1].get(name)
            if isinstance(found, dict):
                trail.append(found)
            elif found is None or links == _MOST_LINKS:
                return None
            elif found.target is None:
                return None if waiting else found
            else:
                links += 1
                waiting += reversed(found.target.split("/"))
                if found.target.startswith("/"):
                    del trail[1:]
        return trail[-1]

    def leaves(self) -> Iterator[Leaf]:
        waiting = [self._root]
        while waiting:
            for inner in waiting.pop().values():
                if isinstance(inner, dict):
                    waiting.append(inner)
                else:
                    yield inner
