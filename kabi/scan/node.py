"""What the walk passes around: nodes, and what opening one can give."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from kabi.model.binary import Binary, Image
from kabi.model.errors import Problem
from kabi.scan.content import Content
from kabi.scan.events import Event
from kabi.scan.place import Place

if TYPE_CHECKING:
    from kabi.formats.sycl_properties import Properties
    from kabi.model.sizes import Footprint, Packing


class Setting(Enum):
    """What a node's parent knows about it. With its first bytes, that decides its kind."""

    FOLDER = auto()
    # A folder that is a saved container image.
    IMAGE_FOLDER = auto()
    # A file that the user named.
    INPUT = auto()
    # A file that was met in a folder or a package.
    MEMBER = auto()
    # The archive of a package's files, which has to be one that kabi can read.
    PACKED = auto()
    # Containers of images, laid end to end.
    SEQUENCE = auto()
    # One container of images.
    CONTAINER = auto()
    # What a container calls an image.
    PAYLOAD = auto()
    # Any data, which is searched for images.
    DATA = auto()

    @property
    def is_file(self) -> bool:
        return self in _FILE_SETTINGS


_FILE_SETTINGS = (Setting.FOLDER, Setting.IMAGE_FOLDER, Setting.INPUT, Setting.MEMBER, Setting.PACKED)


class Label(NamedTuple):
    """What the surroundings of some bytes say about the images in them."""

    # Numbers the fatbins and bundles of a binary. A driver picks one image of each.
    unit: int = 0
    relocatable: bool | None = None
    arch: str | None = None
    # Hands out the numbers of further units. None inside a container, where all is one unit.
    units: Iterator[int] | None = None
    is_sycl: bool = False
    # Reads what a SYCL program states about the image.
    properties: Callable[[], "Properties"] | None = None
    # Whether an archive files the image under one GPU, rather than under a family.
    excludes_relatives: bool = False
    # For `size`: the compression around the bytes, and what their container says of them if they are one image.
    packing: "Packing | None" = None
    footprint: "Footprint | None" = None

    def inner(self, unit: int, arch: str | None = None) -> "Label":
        """The label of something inside the bytes, all of which is one unit."""
        return Label(unit, self.relocatable, arch, None, self.is_sycl, self.properties, packing=self.packing)

    def next_unit(self) -> int:
        return self.unit if self.units is None else next(self.units)


class Node(NamedTuple):
    """A place and its bytes."""

    place: Place
    setting: Setting
    content: Content
    # In bytes. It only weighs the work, so it need not be exact.
    size: int
    label: Label = Label()


class FoundImage(NamedTuple):
    """An image as its container describes it, and the way to its bytes."""

    place: Place
    image: Image
    load: Callable[[], memoryview]
    size: int
    # The record of a file that is nothing but this image, and so is unreadable if the image is.
    whole_file: Binary | None = None
    # Reads the image in place of its format's reader, where recognising it has already done most of that.
    read: Callable[[Image, list[Problem]], None] | None = None
    # As in its label.
    properties: Callable[[], "Properties"] | None = None


class NoDeviceCode(NamedTuple):
    """Says of a file that it is known to hold none: a script, a picture, data."""


class Meanwhile(NamedTuple):
    """Work for a file's record that needs none of its images, and so can go on while they are read."""

    # It may run in a worker, so it changes nothing, and its result is small and not None.
    work: Callable[[], Any]
    record: Callable[[Any], None]


class Read(NamedTuple):
    """A file that was understood: its record, and the parts that may hold images."""

    binary: Binary
    parts: Iterable["Item"] = ()
    meanwhile: Meanwhile | None = None


class Otherwise(NamedTuple):
    """What to try if a binary has given no image and no problem so far."""

    open: Callable[[], Iterable["Item"]]


class HeldBack(NamedTuple):
    """A node whose events are put in the list, for its parent to pass on later or not at all."""

    node: Node
    events: list[Event]


# The ways in which a single file can end, other than in an error.
Outcome = Read | FoundImage | NoDeviceCode
Item = Node | FoundImage | NoDeviceCode | Otherwise | HeldBack | Meanwhile | Event
