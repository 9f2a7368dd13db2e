"""The device images that a linked SYCL program or library registers with its runtime."""

from collections.abc import Callable, Iterator
from functools import partial
from struct import Struct

from kabi.formats import sycl, sycl_properties
from kabi.formats.loaded import Loaded
from kabi.formats.spirv import is_spirv
from kabi.model.errors import Damaged, KabiError, Unsupported
from kabi.scan.containers.payload import described
from kabi.scan.content import InMemory
from kabi.scan.node import FoundImage, Item, Label, Node, Setting
from kabi.scan.place import Place

# A row of `.tgtimg`. Its size is of no use, since it is not that of a compressed image.
_LISTED_ADDRESS = Struct("<Q8x")
# The targets whose images kabi knows that it cannot read.
_UNREAD_TARGETS = {
    "spir64_fpga": "compiled for an FPGA",
    "native_cpu": "part of the host's own code",
}


class Registered:
    """The images of one file. `place_of` names an offset in it."""

    def __init__(self, memory: Loaded, file_size: int, place_of: Callable[[int], Place]) -> None:
        self._memory = memory
        self._place_of = place_of
        self._descriptors = sycl.descriptors(memory)
        self._requirements: dict[bytes, sycl_properties.Requirements] = {}
        # A linker may fold equal images into one, so they can add up to more than the file, but not by much.
        self._room = 2 * file_size
        # Where in the file the images lie, once they have been gone through.
        self.extents: list[range] = []
        self._starts: set[int] = set()

    def __len__(self) -> int:
        return len(self._descriptors)

    def images(self, label: Label) -> Iterator[Item]:
        """Each is a unit of its own."""
        for descriptor in self._descriptors:
            unit = label.next_unit()
            try:
                yield self._image(descriptor, unit)
            except KabiError as error:
                yield self._place_of(self._memory.offset_of(descriptor.address) or 0).problem(error)

    def check_complete(self) -> None:
        """Raises if the file's lists of descriptors count more than were found."""
        if lost := sycl.missing(self._memory, self._descriptors):
            total = lost + len(self)
            if total == 1:
                raise Damaged("the descriptor of its SYCL image cannot be read")
            raise Damaged(f"{lost:,} of the {total:,} descriptors of its SYCL images cannot be read")

    def not_described(self, table_offset: int, table_size: int) -> list[int | None]:
        """The file offsets of the images that Intel's table lists, and no descriptor. None is outside the file."""
        table = self._memory.at_offset(table_offset, table_size - table_size % _LISTED_ADDRESS.size, "the table")
        listed = {address for (address,) in _LISTED_ADDRESS.iter_unpack(table) if address}
        described = {descriptor.image_begin for descriptor in self._descriptors}
        return [self._memory.offset_of(address) for address in sorted(listed - described)]

    def _image(self, descriptor: sycl.Descriptor, unit: int) -> Item:
        size = descriptor.image_end - descriptor.image_begin
        if not size and descriptor.target not in _UNREAD_TARGETS:
            raise Damaged("the SYCL image of this descriptor is empty")
        area = self._memory.area_of(descriptor.image_begin, size, "the SYCL image of this descriptor")
        start = descriptor.image_begin - area.address
        offset = area.offset + start
        if size > self._room:
            raise Damaged("the SYCL image of this descriptor overlaps others")
        self._room -= size
        self.extents.append(range(offset, offset + size))
        place = self._place_of(offset)
        if what := _UNREAD_TARGETS.get(descriptor.target):
            return place.problem(
                Unsupported(f"this SYCL image is {what} ({descriptor.target}), which kabi does not read")
            )
        properties = partial(sycl_properties.read, self._memory, descriptor, self._requirements)
        label = Label(unit, is_sycl=True, properties=properties)
        data = area.data[start : start + size]
        if offset in self._starts:
            from kabi.model.sizes import Packing

            # The linker folded it into an equal image, so it takes no bytes.
            return Node(place, Setting.PAYLOAD, InMemory(data), size, label._replace(packing=Packing(stored=0)))
        self._starts.add(offset)
        # A library has thousands of these, which need not each go round the walk to be recognised.
        if is_spirv(data):
            image = described("spirv", None, place, label)
            return FoundImage(place, image, lambda: data, size, properties=label.properties)
        return Node(place, Setting.PAYLOAD, InMemory(data), size, label)
