"""What the walk reports: one flat stream, in which the record of a file is followed by its images and problems."""

from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from kabi.model.binary import Binary
from kabi.model.errors import KabiError, Problem
from kabi.scan.place import Place
from kabi.scan.question import Seen

if TYPE_CHECKING:
    from kabi.scan.packages.listing import Listing

Digest = TypeVar("Digest")


class Begun(NamedTuple):
    """The record of a file that was read."""

    place: Place
    binary: Binary


class Unread(NamedTuple):
    """A file of which nothing, or nothing more, could be read."""

    place: Place
    problem: Problem
    # False for a collection that was opened, and then proved damaged.
    is_whole: bool = True
    # Whether this is sound in a layer of a container image: a link into another layer, or a tar with no closing block.
    is_sound_in_layer: bool = False

    @classmethod
    def rest_of(cls, place: Place, error: KabiError, *, is_sound_in_layer: bool = False) -> "Unread":
        return cls(place, place.problem(error), is_whole=False, is_sound_in_layer=is_sound_in_layer)


class Digested(NamedTuple, Generic[Digest]):
    """What the caller's function made of an image."""

    digest: Digest


class Listed(NamedTuple):
    """All that a tar holds, in case it proves to be a layer of a container image."""

    place: Place
    listing: "Listing"


class Doubt(NamedTuple):
    """A parameter that the kernel's launch stub could show to be larger on the host."""

    unit: int
    # Equal for the parameters of a unit that have one type.
    likeness: str
    size: int
    position: int
    symbol: str
    # Those of all the kernel's parameters, with 0 for one that is unknown.
    sizes: tuple[int, ...]


class Mentioned(NamedTuple):
    """The kernels and types of an image that its host file's DWARF may describe. It goes no further than that file."""

    symbols: set[str]
    type_names: set[str]
    doubts: set[Doubt]


class Sized(NamedTuple):
    """The bytes that a file adds to the input's, once packages are unpacked and as they lie on disk."""

    place: Place
    unpacked: int
    on_disk: int


class Occupied(NamedTuple):
    """The bytes of an image or a container that a search of the file's data found."""

    size: int


class WentTooDeep(NamedTuple):
    """Follows the problem of a node that lay too deep, so that the nodes around it can count those."""


Event = Begun | Unread | Digested[Any] | Problem | Seen | Listed | Mentioned | Sized | Occupied | WentTooDeep
