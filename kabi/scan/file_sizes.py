"""How many bytes each file adds to the input's. A package counts as the files in it, and a static library as one."""

from collections.abc import Iterator
from contextlib import suppress

from kabi.model.binary import Form
from kabi.model.errors import KabiError
from kabi.scan.events import Begun, Event, Sized
from kabi.scan.node import Node, Setting


class Tally:
    """Watches the events of one file, to learn whether it is a package."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._has_files = False
        self._is_binary = False

    def note(self, event: Event) -> None:
        if isinstance(event, Sized):
            self._has_files = True
        elif isinstance(event, Begun) and event.binary.form is not Form.COLLECTION:
            self._is_binary = True

    def sized(self) -> Iterator[Sized]:
        place = self._node.place
        if place.library:
            return
        size = self._size()
        is_on_disk = not place.members and not place.wrappings
        yield Sized(place, 0 if self._has_files else size, size if is_on_disk else 0)

    def _size(self) -> int:
        node = self._node
        # A compressed file does not state its length. A binary has been unpacked, and other data stays as it is.
        is_unpacked = node.place.wrappings and self._is_binary and not self._has_files
        if node.setting is Setting.INPUT or is_unpacked:
            with suppress(KabiError, OSError):
                return len(node.content.whole())
        return node.size
