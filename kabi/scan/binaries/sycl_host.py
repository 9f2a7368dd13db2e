"""Finds the SYCL images of a host file, and accounts for those that it shows signs of."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from kabi.formats.loaded import Loaded
from kabi.model.binary import Binary
from kabi.model.errors import KabiError, Unsupported, collected
from kabi.scan.binaries.sections import BUNDLE_PREFIX, INTEL_TABLE, Section, holds_linked_sycl
from kabi.scan.containers.sycl import Registered
from kabi.scan.node import Item, Label, Node
from kabi.scan.place import Place

_NO_DESCRIPTOR = "its SYCL images have no descriptors of a version that kabi reads, which are 1 to 3"


class SyclHost:
    """One file with signs of linked SYCL code. `load` gives it as it would lie in memory."""

    def __init__(self, node: Node, binary: Binary, sections: Sequence[Section], load: Callable[[], Loaded]) -> None:
        self._node = node
        self._binary = binary
        self._sections = sorted((each for each in sections if each.size), key=lambda each: each.offset)
        self._starts = [section.offset for section in self._sections]
        self._load = load
        # The bytes of the file that the images take, which a search of its data then leaves out.
        self.extents: list[range] = []

    def images(self, label: Label, *, is_sure: bool) -> Iterator[Item]:
        """`is_sure` says that the file has SYCL images, so that to find none is a problem."""
        try:
            registered = Registered(self._load(), len(self._node.content.whole()), self._place_of)
        except KabiError as error:
            yield self._node.place.problem(error)
            return
        yield from registered.images(label)
        self.extents = registered.extents
        self._binary.device_bytes += sum(map(len, set(self.extents)))
        with collected(self._binary.problems, path=self._binary.path):
            if is_sure and not registered:
                raise Unsupported(_NO_DESCRIPTOR)
            registered.check_complete()
            # A damaged descriptor has been reported, and its image would be again.
            if len(self.extents) == len(registered):
                self._check_table(registered)

    def _check_table(self, registered: Registered) -> None:
        """Raises if Intel's table lists further images. It has OpenMP's too, which in ELF have their own sections."""
        for table in [section for section in self._sections if section.name == INTEL_TABLE][:1]:
            offsets = registered.not_described(table.offset, table.size or 0)
            unread = sum(not self._is_read_as_section(offset) for offset in offsets)
            if unread or (not offsets and not registered):
                count = f"{unread:,} of the images" if unread and registered else "the images"
                raise Unsupported(f"kabi finds no SYCL descriptor for {count} that this table lists", INTEL_TABLE)

    def _is_read_as_section(self, offset: int | None) -> bool:
        section = None if offset is None else self._section_at(offset)
        return bool(section and section.name.startswith(BUNDLE_PREFIX) and not holds_linked_sycl(section.name))

    def _section_at(self, offset: int) -> Section | None:
        index = bisect_right(self._starts, offset) - 1
        if index < 0:
            return None
        section = self._sections[index]
        return section if offset < section.offset + (section.size or 0) else None

    def _place_of(self, offset: int) -> Place:
        if section := self._section_at(offset):
            return self._node.place.in_section(section.name, offset - section.offset)
        return self._node.place.after(offset)
